"""Long recordings, cut at pauses so that memory stays flat, and joined again without a seam."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.parallel import parallel_map

LONGEST = 30.0  # seconds; each cut is made in the second half of that
PAUSE = 0.1  # seconds: a cut lies in the middle of the quietest stretch this long
CONTEXT = 0.25  # seconds that a segment shares with its neighbour, on each side of a cut
FADE = 0.02  # seconds over which one segment gives way to the next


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


def cut_at_pauses(blocks: Iterable[Floats], rate: int) -> Iterator[Segment]:
    """The cuts depend on the audio alone, and not on how it comes in blocks."""
    longest, context = round(LONGEST * rate), round(CONTEXT * rate)
    held: list[Floats] = []
    length = start = before = 0
    for block in blocks:
        held.append(block)
        length += len(block)
        while length > longest:
            samples = np.concatenate(held) if len(held) > 1 else held[0]
            at = longest // 2 + _quietest(samples[longest // 2 : longest - context], rate)
            yield Segment(samples[: at + context], start, before, context)
            start += at - context
            held, length, before = [samples[at - context :]], length - at + context, context
    if length:
        yield Segment(np.concatenate(held), start, before, 0)


def _quietest(samples: Floats, rate: int) -> int:
    step = round(PAUSE * rate / 5)
    power = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1)
    return round((np.convolve(power, np.ones(5), "valid").argmin() + 2.5) * step)


def in_segments(
    process: Callable[[Segment], Floats], blocks: Iterable[Floats], rate: int, threads: int = 1
) -> Iterator[Floats]:
    """Apply `process`, which keeps the length of a segment, to a recording of any length."""
    rise = np.linspace(0, 1, round(FADE * rate), dtype=np.float32)
    tail = rise[:0]
    segments = cut_at_pauses(blocks, rate)
    done = parallel_map(lambda x: replace(x, samples=process(x)), segments, threads)
    for segment in done:
        core = segment.core.copy()
        if segment.before:
            core[: len(rise)] = tail + rise * (core[: len(rise)] - tail)
        tail = segment.samples[len(segment.samples) - segment.after :][: len(rise)]
        yield core
