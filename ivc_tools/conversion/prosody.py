"""A speaker's pitch statistics, and the paper's affine map of log F0 between two speakers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.dsp.pitch import WIDE_RANGE, find_range, track_pitch

# What is assumed of a speaker who has no voiced frame at all.
_TYPICAL_F0 = 160.0
_TYPICAL_DEVIATION = 0.18
# A monotone sample must not blow its jitter up into a melody, nor flatten the other speaker's.
_LARGEST_STRETCH = 3.0
_OUTLYING = 2.0  # interquartile ranges from the median
OUTPUT_RANGE = (40.0, 1000.0)  # Hz


@dataclass(frozen=True)
class PitchProfile:
    """The mean and deviation of ln F0, and the range in Hz in which to search for it."""

    mean: float
    deviation: float
    floor: float
    ceiling: float
    voiced_frames: int = 0

    @property
    def range(self) -> tuple[float, float]:
        return self.floor, self.ceiling


def analyse_pitch(recordings: Iterable[Recording]) -> tuple[PitchProfile, list[Floats]]:
    """Go through one speaker's recordings twice: to find the range, and then to track within it."""
    nothing = np.zeros(0, np.float32)
    loud = (track_pitch(*each, loud_only=True) for each in recordings)
    f0_range = find_range(np.concatenate([nothing, *loud]))
    tracks = [track_pitch(samples, rate, f0_range) for samples, rate in recordings]
    return describe_pitch(np.concatenate([nothing, *tracks]), f0_range), tracks


def describe_pitch(f0: Floats, f0_range: tuple[float, float] = WIDE_RANGE) -> PitchProfile:
    """Of the usual voice: not of a stray shout, an octave error, or a bass line behind it."""
    log_f0 = np.log(f0[f0 > 0], dtype=float)
    if len(log_f0) == 0:
        return PitchProfile(float(np.log(_TYPICAL_F0)), _TYPICAL_DEVIATION, *WIDE_RANGE)
    lower, median, upper = np.percentile(log_f0, [25, 50, 75], method="nearest")
    usual = log_f0[abs(log_f0 - median) <= _OUTLYING * (upper - lower)]
    return PitchProfile(float(usual.mean()), float(usual.std()), *f0_range, len(log_f0))


def map_pitch(f0: Floats, source: PitchProfile, target: PitchProfile) -> Floats:
    """Give log F0 the target's mean and deviation. Frames without a pitch stay so."""
    stretch = target.deviation / max(source.deviation, 1e-6)
    stretch = min(max(stretch, 1 / _LARGEST_STRETCH), _LARGEST_STRETCH)
    voiced = f0 > 0
    new_f0 = np.zeros(len(f0), np.float32)
    mapped = np.exp(target.mean + stretch * (np.log(f0[voiced]) - source.mean))
    new_f0[voiced] = np.clip(mapped, *OUTPUT_RANGE)
    return new_f0
