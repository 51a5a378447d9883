"""The mapping from one voice to another, by any method."""

from dataclasses import dataclass
from typing import Any

from ivc_tools.conversion.methods import find_method
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.conversion.voice import Voice
from ivc_tools.models.identity import UNKNOWN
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
