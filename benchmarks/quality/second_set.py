"""Lay out a test set of LibriSpeech readers, in the shape of the first.

    python benchmarks/quality/second_set.py BACKGROUND OUT [second | held-back]

Each reader's 25 utterances give 4 to `test`, and the rest in turn to `enrol-a` and `enrol-b`.
"""

import sys
from pathlib import Path

import soundfile

READERS = {  # women, and men
    "second": ("ls121 ls1462 ls1988 ls237 ls2412", "ls1089 ls1272 ls174 ls2428 ls260"),
    "held-back": ("ls1867 ls226 ls6313 ls700 ls7859", "ls1255 ls3170 ls3752 ls4572 ls5639"),
}
TEST_UTTERANCES = 4


def main(background: Path, out: Path, name: str = "second") -> None:
    women, men = map(str.split, READERS[name])
    for speaker in women + men:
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
            (women, women, 2), (women, men, 0), (men, women, 1), (men, men, 2)
        )
        for k in range(3)
    ]  # fmt: skip
    (out / "pairs").write_text("".join(pairs))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
