"""The object that converts a stream, for `ivc stream` and for the Python API."""

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ivc_tools.arrays import Floats
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.converter import Converter
from ivc_tools.conversion.live import LiveConverter
from ivc_tools.conversion.live_enrollment import LiveEnrollment
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import as_block, check_rate
from ivc_tools.pipelines.streaming.learner import TURN, Learner


class Stream:
    """Takes blocks of any size. What it gives, end to end, does not depend on their sizes."""

    def __init__(self, converter: Converter, rate: int, learner: Learner | None = None) -> None:
        with blaming("the stream"):
            check_rate(rate)
        self._live, self._learner = LiveConverter(converter, rate), learner
        self._heard: list[Floats] = []  # in this turn of the learner
        self._turn = self._left = round(TURN * rate)
        self._open = True

    @property
    def needed(self) -> int:
        """Samples until `push` next gives any. To wait for that many adds no delay."""
        return self._live.needed

    def push(self, samples: ArrayLike) -> Floats:
        """As much more of the output as is now known, which may be none."""
        self._require_open()
        block, outputs = as_block(samples, self._live.rate), []
        while self._learner and len(block) >= self._left:
            outputs.append(self._live.push(last := block[: self._left]))
            if mapping := self._learner.exchange(np.concatenate([*self._heard, last])):
                self._live.converter.mapping = mapping
            block, self._heard, self._left = block[self._left :], [], self._turn
        if self._learner:
            self._heard.append(block)
            self._left -= len(block)
        return np.concatenate([*outputs, self._live.push(block)])

    def finish(self) -> Floats:
        """The rest of the output, which brings it to the input's length."""
        self._require_open()
        self.close()
        return self._live.finish()

    def close(self) -> None:
        self._open = False
        if self._learner:
            self._learner.close()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if not self._open:
            raise IvcError("the stream has ended; make a new one")


def learning_stream(enrollment: LiveEnrollment, controls: Controls) -> Stream:
    """One that learns its speaker as they talk."""
    learner = Learner(enrollment)
    with threadpool_limits(1, "blas"):
        converter = Converter(enrollment.mapping(), controls, lambda: enrollment.model)
    return Stream(converter, enrollment.rate, learner)
