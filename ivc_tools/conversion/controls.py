"""What a user may vary from one conversion to the next, and the pitch that follows from it."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.prosody import OUTPUT_RANGE, PitchProfile, describe_pitch, map_pitch
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.errors import IvcError

_LIMITS = {
    "amount": (0, 1, ""),
    "pitch_shift": (-24, 24, " semitones"),
    "formant_shift": (-12, 12, " semitones"),
    "pitch_range": (0, 4, ", as a factor"),
    "tempo": (0.25, 4, ", as a factor"),
}


@dataclass(frozen=True)
class Controls:
    amount: float = 1.0  # from 0, the input, to 1, the target
    keep_pitch: bool = False
    # These come on top of the conversion, and work without one.
    pitch_shift: float = 0.0  # semitones
    formant_shift: float = 0.0  # semitones
    pitch_range: float = 1.0  # times the deviation of log F0
    tempo: float = 1.0  # times the speed

    def __post_init__(self) -> None:
        for name, (least, most, unit) in _LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                words = name.replace("_", " ")
                raise IvcError(f"the {words} is {value}; it must be from {least} to {most}{unit}")


def plan_pitch(
    f0: Floats,
    speakers: tuple[PitchProfile, PitchProfile] | None,
    controls: Controls,
    memory: Memory = ALONE,
) -> Floats:
    """The track that the output is to have. A source that is not known yet is taken as heard."""
    voiced, new_f0 = f0 > 0, f0.copy()
    if speakers and not controls.keep_pitch:
        source, target = speakers
        if not source.voiced_frames:
            source = describe_pitch(memory.pooled("source F0", f0))
        new_f0[voiced] *= (map_pitch(f0[voiced], source, target) / f0[voiced]) ** controls.amount
    if controls.pitch_range != 1:
        centre = np.exp(describe_pitch(memory.pooled("planned F0", new_f0)).mean)
        stretched = centre * (new_f0[voiced] / centre) ** controls.pitch_range
        new_f0[voiced] = stretched.clip(*OUTPUT_RANGE)
    return new_f0 * np.float32(2 ** (controls.pitch_shift / 12))
