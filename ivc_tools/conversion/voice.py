"""What the methods need to know of a speaker, and none of their audio."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ivc_tools.arrays import Recording
from ivc_tools.conversion.enrollment import Enrollment, require_speech
from ivc_tools.conversion.method import Speaker
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.conversion.speakers import main_speaker
from ivc_tools.conversion.speech import Speech, find_speech
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class Voice:
    pitch: PitchProfile
    parts: dict[str, Any]  # each method's `Method.part`, by its name
    model_id: str
    seconds: float  # of audio
    speech_seconds: float | None = None  # of this speaker's speech in it; format 1 does not say
    other_seconds: float = 0.0  # of other people's, which was left out
    noise: float | None = None  # the background's power, as a share of the speech's

    def require_fit(self, model: Model, methods: Iterable[str], name: str) -> None:
        """Refuse a voice from another model, or from before one of the methods was added."""
        require_same_model("model", {name: self.model_id, "this run": model.id})
        for method in methods:
            if method not in self.parts:
                raise IvcError(f"{name}: was not enrolled for '{method}'; enroll its audio again")

    def speaker(self, method: str) -> Speaker[Any]:
        return Speaker(self.pitch, self.parts[method])


def enroll(
    utterances: Sequence[Recording],
    model: Model,
    methods: Iterable[str] = METHODS,
    *,
    strict: bool = True,
) -> Voice:
    """A voice for some methods, of whoever speaks most.

    Unless `strict`, all the speech counts, any amount will do, and the prior fills in.
    """
    found = [each for x in utterances if (each := find_speech(*x)).seconds]
    speech = main_speaker(found, model) if strict else found
    voice = enroll_speech(speech, model, methods)
    if strict:
        require_speech(voice.pitch)
    return replace(
        voice,
        seconds=sum(len(samples) / rate for samples, rate in utterances),
        other_seconds=sum(each.seconds for each in found) - voice.seconds,
    )


def enroll_speech(speech: Sequence[Speech], model: Model, methods: Iterable[str]) -> Voice:
    """From speech that has been found already, and is all one speaker's."""
    enrollment, seconds = Enrollment(speech, model), sum(each.seconds for each in speech)
    return Voice(
        pitch=enrollment.pitch,
        parts={name: find_method(name).enroll(enrollment) for name in methods},
        model_id=model.id,
        seconds=seconds,
        speech_seconds=seconds,
        noise=sum(each.noise * each.seconds / seconds for each in speech),
    )
