"""Converting a test set, into OUT/SOURCE-TARGET/."""

import subprocess
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sets import ROOT, TestSet

from ivc_tools import api
from ivc_tools.conversion.methods.refined import envelope_map, restoration
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.models.restorer import Posterior, first_guess
from ivc_tools.parallel import available_threads, parallel_map

IVC = ROOT / "bin/ivc"
PARTS = {  # of `refined`, and what to replace to leave each one out
    "restorer": (restoration, "restore", lambda _, x, f0: Posterior(first_guess(x), 0 * x, f0 > 0)),
    "source-detail": (restoration.Restored, "hidden", envelope_map.nothing_hidden()),
    "completion": (envelope_map, "_ENOUGH_TARGET", 0),
    "sharpening": (envelope_map, "sharpen", lambda frames, *_: frames),
}


def enroll_folder(folder: Path) -> api.Voice:
    return api.enroll(map(read_audio, sorted(folder.iterdir())))


def convert(test: TestSet, out: Path, method: str = "refined", without: str | None = None) -> Path:
    enroll = cache(enroll_folder)

    def convert_pair(pair):
        source, target = pair
        mapping = api.learn(enroll(test.source / source), enroll(test.target / target), method)
        for path in (test.input / source).iterdir():
            samples, rate = read_audio(path)
            output = api.convert(samples, rate, mapping)
            write_converted(out / "-".join(pair) / f"{path.stem}.wav", [output], rate)

    with patch.object(*PARTS[without]) if without else nullcontext():
        list(parallel_map(convert_pair, test.pairs, available_threads()))
    return out


def convert_with_no_source(test: TestSet, out: Path, each_file: bool) -> Path:
    def ivc(*args):
        subprocess.run([IVC, *args], check=True, capture_output=True)

    def convert_pair(pair):
        source, target = pair
        folder, voice = out / "-".join(pair), out / f"{'-'.join(pair)}.voice"
        ivc("enroll", test.target / target, voice)
        files = {path: folder / f"{path.stem}.wav" for path in (test.input / source).iterdir()}
        for paths in (files if each_file else {test.input / source: folder}).items():
            ivc("convert", "--num-threads=1", "--target", voice, *paths)

    list(parallel_map(convert_pair, test.pairs, available_threads()))
    return out


def stream(test: TestSet, out: Path, learning: bool) -> Path:
    """Each sentence as a stream of its own; or, if `learning`, all as one with no source."""
    enroll = cache(enroll_folder)
    for source, target in test.pairs:
        paths, voice = sorted((test.input / source).iterdir()), enroll(test.target / target)
        mapping = None if learning else api.learn(enroll(test.source / source), voice)
        for some in [paths] if learning else [[path] for path in paths]:
            sentences, (rate, *_) = zip(*map(read_audio, some), strict=True)
            live = api.stream(rate, mapping, target=voice if learning else None)
            output = np.concatenate([*map(live.push, sentences), live.finish()])
            parts = np.split(output, np.cumsum([*map(len, sentences)])[:-1])
            for path, part in zip(some, parts, strict=True):
                write_converted(out / f"{source}-{target}" / f"{path.stem}.wav", [part], rate)
    return out
