"""A mapping for a speaker who is not known yet, which is learnt again as more of them is heard."""

from collections import deque
from dataclasses import dataclass, field

from ivc_tools.arrays import Floats
from ivc_tools.conversion.mapping import Mapping, learn
from ivc_tools.conversion.speech import Speech, find_speech
from ivc_tools.conversion.voice import Voice, enroll_speech
from ivc_tools.models.model import Model

# In seconds of speech.
_KEPT = 60.0  # the latest, so that a new speaker or microphone takes over
_LEAST_NEW, _MOST_NEW = 1.0, 30.0  # between two mappings; within these, half of what is kept


@dataclass(eq=False)
class LiveEnrollment:
    target: Voice
    method: str
    model: Model
    rate: int
    speech: deque[Speech] = field(default_factory=deque)
    due: float = _LEAST_NEW  # seconds of speech until the next mapping

    def mapping(self) -> Mapping:
        """With no speech yet, it is from the model's average voice."""
        source = enroll_speech(self.speech, self.model, [self.method])
        return learn(source, self.target, self.method, self.model)

    def hear(self, samples: Floats) -> Mapping | None:
        if (heard := find_speech(samples, self.rate)).seconds:
            self.speech.append(heard)
            self.due -= heard.seconds
        while (kept := sum(each.seconds for each in self.speech)) > _KEPT:
            self.speech.popleft()
        if self.due > 0:
            return None
        self.due = min(max(kept / 2, _LEAST_NEW), _MOST_NEW)
        return self.mapping()
