"""Choosing a voice for each speaker, and speaking with it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.invention import distances, invent, voice_code
from ivc_tools.conversion.anonymity.persona import Persona, persona_of
from ivc_tools.conversion.anonymity.resynthesis import resynthesise
from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.conversion.anonymity.turns import Timeline, Turn
from ivc_tools.conversion.voice import Voice
from ivc_tools.errors import IvcError

MOST_SPEAKERS = 1000  # in one recording
_CANDIDATES = 6  # for each further voice of a conversation


class Anonymizer:
    """Everyone gets `target`; or with a lasting secret, their name's voice; or else a fresh one."""

    def __init__(self, secret: Secret, target: Voice | None = None) -> None:
        self.secret, self._keyed = secret, lru_cache(MOST_SPEAKERS)(self._invent_for)
        if target and "refined" not in target.parts:
            raise IvcError("the target was not enrolled for 'refined'; enroll its audio again")
        self._target = target and persona_of(target.pitch, target.parts["refined"])

    def anonymize(
        self, blocks: Iterable[Floats], rate: int, who: str | Sequence[Turn], threads: int = 1
    ) -> Iterator[Floats]:
        """`who` is the one speaker's name, or the turns of a conversation."""
        timeline = Timeline([Turn(0, math.inf, who)] if isinstance(who, str) else who)
        personas = self._cast(timeline.speakers)
        return resynthesise(blocks, rate, timeline, personas, self.secret, threads)

    def _cast(self, speakers: Sequence[str]) -> list[Persona]:
        if len(speakers) > MOST_SPEAKERS:
            raise IvcError(f"has over {MOST_SPEAKERS} speakers; check the column of their labels")
        if self._target:
            return [self._target] * len(speakers)
        if self.secret.lasting:
            return [*map(self._keyed, speakers)]
        return distinct_personas(len(speakers), np.random.default_rng())

    def _invent_for(self, speaker: str) -> Persona:
        return invent(self.secret.generator("voice", speaker)).persona


def distinct_personas(count: int, rng: np.random.Generator) -> list[Persona]:
    """Each is the one of a few draws that lies furthest from those before it."""
    chosen = [invent(rng).persona]
    codes = [voice_code(chosen[0])]
    while len(chosen) < count:
        drawn = [invent(rng).persona for _ in range(_CANDIDATES)]
        chosen.append(max(drawn, key=lambda each: distances(each, np.array(codes)).min()))
        codes.append(voice_code(chosen[-1]))
    return chosen
