"""Lay out a second test set, of LibriSpeech readers, in the shape of the first.

    python benchmarks/quality/second_set.py BACKGROUND OUT

Each reader's 25 utterances give 4 to `test`, and the rest in turn to `enrol-a` and `enrol-b`.
"""

import sys
from pathlib import Path

import soundfile

WOMEN = ("ls121", "ls1462", "ls1988", "ls237", "ls2412")
MEN = ("ls1089", "ls1272", "ls174", "ls2428", "ls260")
TEST_UTTERANCES = 4


def main(background: Path, out: Path) -> None:
    for speaker in WOMEN + MEN:
        files = sorted((background / speaker).iterdir())
        test = files[2::6][:TEST_UTTERANCES]
        rest = [path for path in files if path not in test]
        for part, paths in {"test": test, "enrol-a": rest[::2], "enrol-b": rest[1::2]}.items():
            folder = out / part / speaker
            folder.mkdir(parents=True, exist_ok=True)
            for path in paths:
                soundfile.write(folder / f"{path.stem}.flac", *soundfile.read(path))
    pairs = [
        f"{sources[k]} {targets[(k + step) % len(targets)]}\n"
        for sources, targets, step in (
            (WOMEN, WOMEN, 2), (WOMEN, MEN, 0), (MEN, WOMEN, 1), (MEN, MEN, 2)
        )
        for k in range(3)
    ]  # fmt: skip
    (out / "pairs").write_text("".join(pairs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
