"""The mapping from one voice to another, by any method, and its use on audio."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ivc_tools.arrays import Floats
from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.conversion.methods import find_method
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.conversion.segments import Segment, in_segments
from ivc_tools.conversion.speech import find_speech
from ivc_tools.conversion.voice import Voice
from ivc_tools.dsp.limiter import as_loud_as, limit
from ivc_tools.models.identity import UNKNOWN, require_same_model
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class Mapping:
    method: str
    source_pitch: PitchProfile
    target_pitch: PitchProfile
    transform: Any  # that method's `Method.transform`
    model_id: str = UNKNOWN  # if conversion needs the model


def learn(source: Voice, target: Voice, method: str, model: Model) -> Mapping:
    """Both voices must fit the method and the model: see `Voice.require_fit`."""
    steps = find_method(method)
    transform = steps.learn(source.speaker(method), target.speaker(method), model)
    model_id = model.id if steps.converts_with_model else UNKNOWN
    return Mapping(method, source.pitch, target.pitch, transform, model_id)


class Converter:
    """A mapping, ready for recordings of any length. `model` is called only if it is needed."""

    def __init__(
        self,
        mapping: Mapping,
        controls: Controls,
        model: Callable[[], Model],
        name: str = "the mapping",
    ) -> None:
        if mapping.model_id != UNKNOWN:
            require_same_model("model", {name: mapping.model_id, "this run": model().id})
        self.mapping, self._controls, self._model = mapping, controls, model

    def convert(self, blocks: Iterable[Floats], rate: int, threads: int = 1) -> Iterator[Floats]:
        mapping, controls, method = self.mapping, self._controls, find_method(self.mapping.method)

        def convert_segment(segment: Segment) -> Floats:
            speech = find_speech(samples := segment.samples, rate)
            if not speech.seconds:
                return limit(samples, rate)
            voice = speech.voice
            pitch = plan_pitch(voice, rate, mapping.source_pitch, mapping.target_pitch, controls)
            source = SourceSpeech(voice, rate, *pitch, controls.amount, self._model)
            converted = as_loud_as(voice, method.convert(source, mapping.transform), rate)
            change = converted - voice - controls.amount * speech.mingled
            return limit(samples + speech.in_place(change), rate)

        return in_segments(convert_segment, blocks, rate, threads)
