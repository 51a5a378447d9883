"""A run of envelopes with their pitch, as every step of the method sees speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Bools, Floats, Ints

FLOOR = -11.0  # 96 dB below the speech level: digital silence is held here


@dataclass(frozen=True, eq=False)
class EnvelopeFrames:
    envelopes: Floats  # [T, points], relative to the speech level
    f0: Floats  # [T]

    def __len__(self) -> int:
        return len(self.f0)

    def __getitem__(self, rows: slice | Ints | Bools) -> "EnvelopeFrames":
        return EnvelopeFrames(self.envelopes[rows], self.f0[rows])

    @property
    def voiced(self) -> Bools:
        return self.f0 > 0

    def log_pitch(self, centre: float) -> Floats:
        """ln F0 less `centre`, and 0 where there is no pitch, [T]."""
        return np.where(self.voiced, np.log(np.maximum(self.f0, 1)) - np.float32(centre), 0)


def join(parts: Sequence[EnvelopeFrames]) -> EnvelopeFrames:
    return EnvelopeFrames(
        np.concatenate([part.envelopes for part in parts]),
        np.concatenate([part.f0 for part in parts]),
    )


def subsample(frames: EnvelopeFrames, most: int) -> EnvelopeFrames:
    """At most `most` frames, as evenly spread runs long enough to keep their context."""
    if len(frames) <= most:
        return frames
    run = min(100, most)
    starts = np.linspace(0, len(frames) - run, most // run).astype(np.intp)
    return frames[(starts[:, None] + np.arange(run)).ravel()]


def shifted(rows: Floats, steps: int) -> Floats:
    """What lies `steps` frames later, with the ends held."""
    return rows[np.clip(np.arange(len(rows)) + steps, 0, len(rows) - 1)]


def speech_level(energy: Floats, voiced: Bools) -> float:
    """The log RMS amplitude of the voiced frames, or of all if hardly any sound is voiced."""
    power = np.exp(2 * energy.astype(float))
    mostly_noise = power[voiced].sum() <= 0.1 * power.sum()
    return float(0.5 * np.log(np.mean(power if mostly_noise else power[voiced])))
