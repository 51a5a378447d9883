"""Audio cut into overlapping segments, so that memory stays flat, and joined without a seam.

A file can be looked far ahead in, and is cut at its pauses. A stream is cut as it comes.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.parallel import parallel_map

_PAUSE = 0.1  # seconds: a cut lies in the middle of the quietest stretch this long


class Pace(NamedTuple):
    """In seconds."""

    shortest: float  # from one cut to the next
    longest: float
    before: float  # of context, which a segment shares with its neighbours
    after: float
    fade: float  # over which one segment gives way to the next


FILE = Pace(shortest=15, longest=29.75, before=0.25, after=0.25, fade=0.02)
# In whole frames of the STFT, so that neighbours agree. A step's cost hardly depends on its length,
# so most of the delay is spent on a long step, and little on looking ahead.
LIVE = Pace(shortest=0.048, longest=0.048, before=0.048, after=0.032, fade=0.01)


@dataclass(frozen=True, eq=False)
class Segment:
    samples: Floats
    start: int  # of those samples, in the recording
    before: int  # samples of context at the start
    after: int  # and at the end

    @property
    def core(self) -> Floats:
        """The samples without their context."""
        return self.samples[self.before : len(self.samples) - self.after]


class Cutter:
    """The cuts depend on the audio alone, and not on how it comes in blocks."""

    def __init__(self, rate: int, pace: Pace) -> None:
        self._rate, self._pace = rate, [round(seconds * rate) for seconds in pace]
        self._held: list[Floats] = []
        self._length = self._start = self._before = 0

    @property
    def needed(self) -> int:
        """Samples until the next segment."""
        _, longest, _, after, _ = self._pace
        return self._before + longest + after - self._length

    def push(self, block: Floats) -> Iterator[Segment]:
        """The segments that this block completes."""
        shortest, longest, before, after, _ = self._pace
        self._held.append(block)
        self._length += len(block)
        while self.needed <= 0:
            samples = np.concatenate(self._held) if len(self._held) > 1 else self._held[0]
            at = self._before + shortest
            at += _quietest(samples[at : self._before + longest], self._rate)
            segment = Segment(samples[: at + after], self._start, self._before, after)
            self._before = min(before, at)
            self._start += at - self._before
            self._held = [samples[at - self._before :]]
            self._length = len(self._held[0])
            yield segment

    def finish(self) -> Iterator[Segment]:
        if self._length:
            yield Segment(np.concatenate(self._held), self._start, self._before, 0)


class Joiner:
    def __init__(self, rate: int, pace: Pace) -> None:
        self._rise = np.linspace(0, 1, round(pace.fade * rate), dtype=np.float32)
        self._tail = self._rise[:0]

    def join(self, segment: Segment) -> Floats:
        """Its core, faded in from the segment before."""
        core, tail = segment.core.copy(), self._tail
        core[: len(tail)] = tail + self._rise[: len(tail)] * (core[: len(tail)] - tail)
        self._tail = segment.samples[len(segment.samples) - segment.after :][: len(self._rise)]
        return core


def cut_at_pauses(blocks: Iterable[Floats], rate: int) -> Iterator[Segment]:
    cutter = Cutter(rate, FILE)
    for block in blocks:
        yield from cutter.push(block)
    yield from cutter.finish()


def in_segments(
    process: Callable[[Segment], Floats], blocks: Iterable[Floats], rate: int, threads: int = 1
) -> Iterator[Floats]:
    """Apply `process`, which keeps the length of a segment, to a recording of any length."""
    segments = cut_at_pauses(blocks, rate)
    done = parallel_map(lambda x: replace(x, samples=process(x)), segments, threads)
    return map(Joiner(rate, FILE).join, done)


def _quietest(samples: Floats, rate: int) -> int:
    if len(samples) < _PAUSE * rate:
        return 0
    step = int(_PAUSE * rate / 5)
    power = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1)
    return round((np.convolve(power, np.ones(5), "valid").argmin() + 2.5) * step)
