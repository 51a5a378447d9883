"""Convert a test set by its protocol, into OUT/SOURCE-TARGET/<utterance>.wav.

SET holds `pairs`, and one folder a speaker in each of `enrol-a`, `enrol-b` and `test`.
"""

import argparse
from functools import cache
from pathlib import Path

import soundfile
import soxr

from ivc_tools import api
from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.methods import DEFAULT_METHOD, METHODS, refined
from ivc_tools.dsp.psola import change_pitch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--method", choices=[*METHODS, "no-prior", "pitch"], default=DEFAULT_METHOD)
    parser.add_argument("--sentences", type=int, help="enroll from the first few only")
    parser.add_argument("--no-source", action="store_true", help="each input enrolls itself")
    parser.add_argument("--rate", type=int, help="resample all the audio to this rate first")
    args = parser.parse_args()

    def read(path):
        samples, rate = soundfile.read(path, dtype="float32")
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
