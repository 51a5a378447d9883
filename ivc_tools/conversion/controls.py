"""What a user may vary from one conversion to the next, and the pitch that follows from it."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.prosody import PitchProfile, map_pitch
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.errors import IvcError

LARGEST_PITCH_SHIFT = 24  # semitones


@dataclass(frozen=True)
class Controls:
    amount: float = 1.0  # from 0, the input, to 1, the target
    keep_pitch: bool = False
    pitch_shift: float = 0.0  # semitones, on top of the rest

    def __post_init__(self) -> None:
        if not 0 <= self.amount <= 1:
            raise IvcError(f"the amount is {self.amount}; it must be from 0 to 1")
        if not abs(self.pitch_shift) <= LARGEST_PITCH_SHIFT:
            raise IvcError(
                f"the pitch shift is {self.pitch_shift}; "
                f"it must be within ±{LARGEST_PITCH_SHIFT} semitones"
            )


def plan_pitch(
    samples: Floats, rate: int, source: PitchProfile, target: PitchProfile, controls: Controls
) -> tuple[Floats, Floats]:
    """The F0 track that the audio has, and the one that it is to have."""
    f0 = track_pitch(samples, rate, (source.floor, source.ceiling))
    ratios = np.divide(map_pitch(f0, source, target), f0, out=np.ones_like(f0), where=f0 > 0)
    share = 0 if controls.keep_pitch else controls.amount
    return f0, f0 * ratios**share * np.float32(2 ** (controls.pitch_shift / 12))
