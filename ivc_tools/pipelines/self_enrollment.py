"""Conversion from unknown sources: the inputs enroll their own speakers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.converter import Converter
from ivc_tools.conversion.enrollment import sample_speech
from ivc_tools.conversion.mapping import learn
from ivc_tools.conversion.speakers import embed, pool
from ivc_tools.conversion.speech import find_speech
from ivc_tools.conversion.voice import Voice, enroll
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.dsp.spectra import RATE, to_analysis_rate
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import AudioStream
from ivc_tools.models.model import Model
from ivc_tools.parallel import batched, parallel_map
from ivc_tools.pipelines.batch import outcomes

SELF_ENROLLMENT_SECONDS = 60.0
_SAMPLE_SECONDS = 20.0  # of a recording tell whose it is
_MOST_POOLED = 2000  # recordings at a time: clustering takes their square in memory
_MOST_OPENED = 100  # of a pool's recordings, for its enrollment
_POOLS_A_THREAD = 4
_NOTHING = np.zeros(0, np.float32)

Opener = Callable[[], AudioStream]


@dataclass(frozen=True, eq=False)
class SelfEnrollingConverter:
    target: Voice
    method: str
    controls: Controls
    model: Model

    def adapted_to(
        self, inputs: Sequence[Opener], threads: int
    ) -> Iterator[tuple[int, Converter | IvcError]]:
        """Each input's number and converter. Those that are one speaker's share theirs."""
        for numbers in batched(range(len(inputs)), _MOST_POOLED):
            pools = self._pools([inputs[n] for n in numbers], threads)
            for some in batched(
                ([numbers[k] for k in x] for x in pools), _POOLS_A_THREAD * threads
            ):
                # All of these are learnt before the caller's threads take their turn.
                learnt = list(parallel_map(partial(self._learn, inputs), some, threads))
                for members, converter in zip(some, learnt, strict=True):
                    yield from ((number, converter) for number in members)

    def _learn(self, inputs: Sequence[Opener], members: list[int]) -> Converter | IvcError:
        streams = (inputs[number]() for number in evenly_spaced(members, _MOST_OPENED))
        try:
            speech = sample_speech(streams, SELF_ENROLLMENT_SECONDS)
            source = enroll(speech, self.model, [self.method], strict=False)
            mapping = learn(source, self.target, self.method, self.model)
        except IvcError as error:
            return error
        return Converter(mapping, self.controls, lambda: self.model)

    def _pools(self, inputs: Sequence[Opener], threads: int) -> list[list[int]]:
        """A recording that cannot be read stands alone, so that its error costs no other."""
        if len(inputs) == 1:
            return [[0]]
        found = outcomes(self._embed, inputs, threads)
        nobody = embed(_NOTHING, self.model), 0.0
        return pool(*zip(*(nobody if isinstance(x, IvcError) else x for x in found), strict=True))

    def _embed(self, opener: Opener) -> tuple[Floats, float]:
        speech = [find_speech(*each) for each in sample_speech([opener()], _SAMPLE_SECONDS)]
        heard = np.concatenate([_NOTHING, *(to_analysis_rate(x.heard, x.rate) for x in speech)])
        return embed(heard, self.model), len(heard) / RATE
