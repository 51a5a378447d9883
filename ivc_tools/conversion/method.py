"""What a conversion method provides, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ivc_tools.arrays import Floats
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.pitch import THOROUGH
from ivc_tools.dsp.psola import Unwarp, change_pitch
from ivc_tools.models.model import Model

Part = TypeVar("Part")
Transform = TypeVar("Transform")


@dataclass(frozen=True, eq=False)
class Speaker(Generic[Part]):
    """A voice, as one method sees it."""

    pitch: PitchProfile
    part: Part


@dataclass(frozen=True, eq=False)
class SourceSpeech:
    """One block of the input, and how far to convert it. A stream's blocks are very short."""

    samples: Floats
    rate: int
    f0: Floats
    new_f0: Floats  # what the output is to have
    amount: float  # of the change in spectrum, from 0 to 1
    model: Callable[[], Model]  # for a method that `converts_with_model`
    memory: Memory = ALONE

    def at_new_pitch(self, unwarp: Unwarp | None = None) -> Floats:
        pitch = self.f0, self.new_f0
        return change_pitch(self.samples, self.rate, *pitch, unwarp=unwarp, memory=self.memory)


@dataclass(frozen=True)
class Method(Generic[Part, Transform]):
    """Three steps, and the dataclasses that the first two give. Their fields are a file format."""

    part: type[Part]  # what it needs to know of a speaker
    transform: type[Transform]  # what it learns of a pair
    enroll: Callable[[Enrollment], Part]
    learn: Callable[[Speaker[Part], Speaker[Part], Model], Transform]
    convert: Callable[[SourceSpeech, Transform], Floats]  # keeps the rate and the length
    converts_with_model: bool = False  # if so, a mapping works only with the model that learnt it
    pitch_stride: int = THOROUGH
    label: str = ""  # in figures, if not its name
