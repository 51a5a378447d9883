"""Envelopes with their pitch, as every step of the method sees speech."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.sampling import between
from ivc_tools.errors import IvcError

FLOOR = -11.0  # 96 dB below the speech level: digital silence is held here
REACH = 3  # frames: how far a frame's context lies, on each side


@dataclass(frozen=True, eq=False)
class EnvelopeFrames:
    """Consecutive frames of speech; or, with `motion`, frames in no order."""

    envelopes: Floats  # [T, points], relative to the speech level
    f0: Floats  # [T]
    motion: Floats | None = None  # [T, 2, points]: the change to `REACH` frames before, and after
    step: float = 1.0  # without it: from one row to the next, in frames of 10 ms

    def __len__(self) -> int:
        return len(self.f0)

    def __getitem__(self, rows: slice | Ints | Bools) -> "EnvelopeFrames":
        motion = None if self.motion is None else self.motion[rows]
        return EnvelopeFrames(self.envelopes[rows], self.f0[rows], motion, self.step)

    def with_envelopes(self, envelopes: Floats) -> "EnvelopeFrames":
        return replace(self, envelopes=envelopes)

    def transformed(self, linear: Callable[[Floats], Floats]) -> "EnvelopeFrames":
        motion = None if self.motion is None else linear(self.motion)
        return EnvelopeFrames(linear(self.envelopes), self.f0, motion, self.step)

    def in_context(self, basis: Floats, offsets: Sequence[int]) -> Floats:
        """The frames that lie so many times 10 ms later, on a basis, [offsets, T, n]."""
        now = self.envelopes @ basis
        if self.motion is None:
            places = np.add.outer(np.divide(offsets, self.step), np.arange(len(now)))
            context = between(now, places.clip(0, len(now) - 1).ravel())
            return context.reshape(len(offsets), *now.shape)
        motion = self.motion @ basis
        return np.stack([now + abs(steps) / REACH * motion[:, int(steps > 0)] for steps in offsets])

    @property
    def voiced(self) -> Bools:
        return self.f0 > 0

    def log_pitch(self, centre: float) -> Floats:
        """ln F0 less `centre`, and 0 where there is no pitch, [T]."""
        return np.where(self.voiced, np.log(np.maximum(self.f0, 1)) - np.float32(centre), 0)


def join(parts: Sequence[EnvelopeFrames]) -> EnvelopeFrames:
    motions = [part.motion for part in parts if part.motion is not None]
    return EnvelopeFrames(
        np.concatenate([part.envelopes for part in parts]),
        np.concatenate([part.f0 for part in parts]),
        np.concatenate(motions) if motions else None,
    )


def subsample(frames: EnvelopeFrames, most: int) -> EnvelopeFrames:
    """At most `most` frames, evenly spread: in runs, if they need those for their context."""
    if len(frames) <= most:
        return frames
    run = min(100, most) if frames.motion is None else 1
    starts = np.linspace(0, len(frames) - run, most // run).astype(np.intp)
    return frames[(starts[:, None] + np.arange(run)).ravel()]


def require_envelopes(envelopes: Floats) -> None:
    """Refuse what no speech gives, and only a damaged file can."""
    if np.abs(envelopes).max(initial=0) > 1 - FLOOR:
        raise IvcError("is damaged: its envelopes are out of range; make or copy it again")


def speech_level(energy: Floats, voiced: Bools, memory: Memory = ALONE) -> float:
    """The log RMS amplitude of the voiced frames, or of all if hardly any sound is voiced."""
    power = np.exp(2 * energy.astype(float))
    sums = np.array([[power[voiced].sum(), voiced.sum(), power.sum(), len(power)]])
    own, count, whole, frames = memory.pooled("speech level", sums).sum(axis=0)
    return float(0.5 * np.log(own / count if own > 0.1 * whole else whole / frames))
