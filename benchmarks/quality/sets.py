"""Test sets: speaker pairs, and the speech that each method learns from and converts."""

import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import av
import numpy as np
import soundfile

from ivc_tools.dsp.spectra import RATE, to_analysis_rate
from ivc_tools.io.audio.decoding import read_audio

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))
from spoilers import below, by_telephone, in_a_room, room_tone, tune  # noqa: E402

HELD_BACK = "ls1867 ls226 ls6313 ls700 ls7859", "ls1255 ls3170 ls3752 ls4572 ls5639"
TALKERS = 12


@dataclass(frozen=True)
class TestSet:
    """Each path has one folder a speaker."""

    pairs: list[tuple[str, str]]
    source: Path
    target: Path
    input: Path
    clean: Path  # speech of everyone that no target was learnt from, to score against


def laid_out(folder: Path, pairs: list[tuple[str, str]]) -> TestSet:
    return TestSet(pairs, *(folder / part for part in ("enrol-a", "enrol-b", "test", "enrol-a")))


def vcc2016(corpora: Path) -> TestSet:
    lines = (corpora / "vcc2016/pairs").read_text().splitlines()
    return laid_out(corpora / "vcc2016", [tuple(line.split()) for line in lines])


def held_back(corpora: Path, out: Path) -> TestSet:
    """Each reader's 25 utterances give 4 to `test`, and the rest in turn to the two others."""
    first, second = map(str.split, HELD_BACK)
    for speaker in first + second:
        files = sorted((corpora / "background" / speaker).iterdir())
        test = files[2::6]
        rest = [path for path in files if path not in test]
        for part, paths in {"test": test, "enrol-a": rest[::2], "enrol-b": rest[1::2]}.items():
            for path in paths:
                write(out / part / speaker / path.stem, read(path))
    rounds = (first, first, 2), (first, second, 0), (second, first, 1), (second, second, 2)
    return laid_out(out, [(a[k], b[(k + step) % 5]) for a, b, step in rounds for k in range(3)])


def damaged(clean: TestSet, parts: list[str], damage: str, out: Path) -> TestSet:
    """Every other pair, with that damage to the audio of those parts."""
    pairs = clean.pairs[::2]
    for part in parts:
        for speaker in {pair[part == "target"] for pair in pairs}:
            paths = sorted((getattr(clean, part) / speaker).iterdir())
            folder = out / part / speaker
            if damage == "short":
                write(folder / "short", np.concatenate([*map(read, paths[1:])])[: 5 * RATE])
                continue
            for seed, path in enumerate(paths):
                if damage == "opus":
                    write_opus(folder / path.stem, read(path))
                else:
                    write(folder / path.stem, DAMAGE[damage](read(path), seed))
    return replace(clean, pairs=pairs, **{part: out / part for part in parts})


def in_babble(samples: np.ndarray, seed: int) -> np.ndarray:
    """The demo's voices, all talking at once, and as much room tone."""
    speech, rng = demo_speech(), np.random.default_rng(seed)
    starts = rng.integers(len(speech) - len(samples), size=TALKERS)
    babble = sum(speech[start : start + len(samples)] for start in starts)
    return samples + below(samples, babble + below(babble, room_tone(len(samples), seed), 0), 15)


@cache
def demo_speech() -> np.ndarray:
    return np.concatenate([x / x.std() for x in map(read, sorted(ROOT.glob("demo/speech/*/*/*")))])


DAMAGE = {
    "noise": in_babble,
    "room": lambda x, _: in_a_room(x),
    "phone": lambda x, _: by_telephone(x),
    "clipping": lambda x, _: np.clip(4 * x / abs(x).max(), -1, 1),
    "music": lambda x, seed: x + below(x, tune(len(x), seed), 15),
}


def read(path: Path) -> np.ndarray:
    return to_analysis_rate(*read_audio(path))


def write(stem: Path, samples: np.ndarray) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(f"{stem}.wav", samples / max(1, 1.01 * abs(samples).max()), RATE)


def write_opus(stem: Path, samples: np.ndarray) -> None:
    """At 12 kbit/s, as in a poor call."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"{stem}.opus", "w") as file:
        stream = file.add_stream("libopus", RATE, layout="mono", bit_rate=12000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode()])
