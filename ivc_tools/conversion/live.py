"""Conversion of a stream, which cannot wait for a pause."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from threadpoolctl import ThreadpoolController

from ivc_tools.arrays import Floats
from ivc_tools.conversion.converter import Converter
from ivc_tools.conversion.segments import LIVE, Cutter, Joiner, Segment
from ivc_tools.dsp.memory import StreamMemory


class LiveConverter:
    """Output trails input by `LIVE.after`, and by up to `LIVE.longest` more."""

    def __init__(self, converter: Converter, rate: int) -> None:
        self.converter, self.rate = converter, rate
        self._cutter, self._joiner = Cutter(rate, LIVE), Joiner(rate, LIVE)
        self._memory, self._thread_pools = StreamMemory(), ThreadpoolController()
        converter.convert_block(np.zeros(rate // 10, np.float32), rate)  # loads the detector now

    @property
    def needed(self) -> int:
        return self._cutter.needed

    def push(self, block: Floats) -> Floats:
        """As much more of the output as is now known."""
        return self._joined(self._cutter.push(block))

    def finish(self) -> Floats:
        """The rest, which brings the output to the input's length."""
        return self._joined(self._cutter.finish())

    def _joined(self, segments: Iterable[Segment]) -> Floats:
        cores = (self._joiner.join(replace(x, samples=self._convert(x))) for x in segments)
        return np.concatenate([np.zeros(0, np.float32), *cores])

    def _convert(self, segment: Segment) -> Floats:
        core = segment.before / self.rate, (len(segment.samples) - segment.after) / self.rate
        memory = replace(self._memory, start=segment.start / self.rate, core=core)
        with self._thread_pools.limit(limits=1, user_api="blas"):
            return self.converter.convert_block(segment.samples, self.rate, memory)
