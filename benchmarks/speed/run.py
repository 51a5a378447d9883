"""Time the toolkit, beside Kaldi where it does the same job. `make bench` runs this."""

import argparse
import os
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import against_kaldi
import against_praat
import commands
import corpus
import lengths
import live
import scale

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("background", type=Path, help="speech, one folder a speaker")
    parser.add_argument("work", type=Path, help="a folder for about 12 GB of files")
    parser.add_argument("--parallel", type=Path, help="VCC 2016; by default, beside the background")
    parser.add_argument("--only", nargs="+", metavar="PART", help="such as train-400 or paper")
    parser.add_argument(
        "--short",
        action="store_true",
        help="at R = 800, time a fifth of the slowest iterations",
    )
    args = parser.parse_args()
    background = args.background.resolve()
    parallel = (args.parallel or background.parent / "vcc2016").resolve()
    parts = {
        "front-end": against_kaldi.front_end,
        "train-400": partial(against_kaldi.training, 400, False),
        "extract-400": partial(against_kaldi.extraction, 400),
        "release": against_kaldi.first_release,
        "train-800": partial(against_kaldi.training, 800, args.short),
        "extract-800": partial(against_kaldi.extraction, 800),
        "plda": against_kaldi.back_end,
        "praat": partial(against_praat.conversion, parallel),
        "live": partial(live.streams, parallel),
        "lengths": partial(lengths.table, parallel),
        "conversion": partial(commands.conversion, parallel),
        "commands": partial(commands.every_command, parallel),
        "cores": scale.cores,
        "growth": scale.growth,
        "paper": partial(scale.paper, args.short),
    }
    if unknown := set(args.only or ()) - set(parts):
        parser.error(f"no part {unknown.pop()}; choose from {', '.join(parts)}")
    paths = [str(ROOT / "bin"), os.environ["PATH"], os.environ.get("KALDI_BIN", "")]
    os.environ["PATH"] = os.pathsep.join(filter(None, paths))
    args.work.mkdir(parents=True, exist_ok=True)
    os.chdir(args.work)
    corpus.prepare(background, 2000)
    for name in args.only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
