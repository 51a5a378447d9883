"""Lay out six pairs of a test set, with the target's audio damaged in one more way.

python benchmarks/quality/damaged_set.py SET OUT {codec,clipping,music}
"""

import sys
from pathlib import Path

import av
import numpy as np
import soundfile

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from spoilers import below, tune


def write(path: Path, samples: np.ndarray, rate: int, kind: str, seed: int) -> None:
    if kind == "codec":  # Opus at 12 kbit/s, as in a poor call
        with av.open(path.with_suffix(".opus"), "w") as file:
            stream = file.add_stream("libopus", rate, layout="mono", bit_rate=12000)
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.sample_rate = rate
            file.mux([*stream.encode(frame), *stream.encode()])
        return
    if kind == "clipping":  # 12 dB too loud
        samples = np.clip(4 * samples / abs(samples).max(), -1, 1)
    else:
        samples = samples + below(samples, tune(len(samples), seed), 15)
    soundfile.write(path.with_suffix(".wav"), 0.9 * samples / abs(samples).max(), rate)


def main(clean: Path, out: Path, kind: str) -> None:
    out.mkdir(parents=True)
    (out / "pairs").write_text("".join((clean / "pairs").read_text().splitlines(True)[::2]))
    for part in ("enrol-a", "test"):
        (out / part).symlink_to((clean / part).resolve())
    for seed, path in enumerate(sorted(clean.glob("enrol-b/*/*"))):
        damaged = out / path.relative_to(clean)
        damaged.parent.mkdir(parents=True, exist_ok=True)
        write(damaged, *soundfile.read(path, dtype="float32"), kind, seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
