"""Convert a test set by its protocol, into OUT/SOURCE-TARGET/<utterance>.wav.

SET holds `pairs`, and one folder a speaker in each of `enrol-a`, `enrol-b` and `test`.
"""

import argparse
import subprocess
from functools import cache
from pathlib import Path

import soundfile
import soxr

from ivc_tools import api
from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.methods import DEFAULT_METHOD, METHODS, refined
from ivc_tools.conversion.methods.refined import envelope_map, restoration
from ivc_tools.dsp.psola import change_pitch
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.models.restorer import Posterior, first_guess

IVC = Path(__file__).parents[2] / "bin/ivc"
PARTS = {  # what to replace, to leave each one out
    "restorer": (restoration, "restore", lambda _, x, f0: Posterior(first_guess(x), 0 * x, f0 > 0)),
    "source-detail": (restoration.Restored, "hidden", envelope_map.nothing_hidden()),
    "completion": (envelope_map, "_ENOUGH_TARGET", 0),
    "sharpening": (envelope_map, "sharpen", lambda frames, *_: frames),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--method", choices=[*METHODS, "no-prior", "pitch"], default=DEFAULT_METHOD)
    parser.add_argument("--sentences", type=int, help="enroll from the first few only")
    parser.add_argument(
        "--no-source", choices=["folder", "file"], help="the inputs enroll themselves"
    )
    parser.add_argument("--without", choices=PARTS, help="leave out a part of `refined`")
    parser.add_argument("--rate", type=int, help="resample all the audio to this rate first")
    args = parser.parse_args()
    if args.without:
        setattr(*PARTS[args.without])

    def read(path):
        samples, rate = read_audio(path)
        return (
            (soxr.resample(samples, rate, args.rate), args.rate) if args.rate else (samples, rate)
        )

    @cache
    def enroll(part, speaker):
        return api.enroll(
            map(read, sorted((args.set / part / speaker).iterdir())[: args.sentences])
        )

    for line in (args.set / "pairs").read_text().splitlines():
        source, target = line.split()
        folder = args.out / f"{source}-{target}"
        folder.mkdir(parents=True, exist_ok=True)
        if args.no_source == "folder":
            options = "--target", args.set / "enrol-b" / target, "--method", args.method
            subprocess.run(
                [IVC, "convert", *options, args.set / "test" / source, folder], check=True
            )
            continue
        convert = None
        for path in sorted((args.set / "test" / source).iterdir()):
            samples, rate = read(path)
            if args.no_source or not convert:
                voice = (
                    api.enroll([(samples, rate)]) if args.no_source else enroll("enrol-a", source)
                )
                convert = converter(voice, enroll("enrol-b", target), args.method)
            output = convert(samples, rate)
            soundfile.write(folder / f"{path.stem}.wav", output / max(abs(output).max(), 1), rate)


def converter(source: api.Voice, target: api.Voice, method: str):
    pitches = source.pitch, target.pitch
    if method == "pitch":
        return lambda *audio: change_pitch(*audio, *plan_pitch(*audio, *pitches, Controls()))
    if method == "no-prior":
        transform = refined.learn(source.speaker("refined"), target.speaker("refined"), None)
        mapping = api.Mapping("refined", *pitches, transform)
    else:
        mapping = api.learn(source, target, method)
    return lambda *audio: api.convert(*audio, mapping)


if __name__ == "__main__":
    main()
