"""What a block of audio knows of the blocks before it.

A file's blocks are long and are cut at pauses, so each stands alone. A stream's are a fraction of a
second, and overlap. They go through the same code, which asks its `Memory` for whatever needs more
than that: a level, the sound that came before, or the phase of the last pitch cycle.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ivc_tools.arrays import Floats

_POOLED_BLOCKS = 200  # about ten seconds of speech


class Memory:
    """Of a block that stands alone."""

    live = False

    def pooled(self, name: str, rows: Floats) -> Floats:
        """The rows, after those that recent blocks gave. Each block gives about as many."""
        return rows

    def preceded(self, name: str, frames: Floats, shift: float, count: int) -> Floats:
        """Frames `shift` seconds apart, after `count` that came before. Zeros came before all."""
        return frames

    def instant(self, name: str, rate: int) -> float | None:
        """The instant that the block before handed on, in samples from this one's start."""
        return None

    def hand_on(self, name: str, instants: Floats, rate: int) -> None:
        """Keep the one of these that is nearest to where the next block takes over."""

    def apart(self, name: str) -> "Memory":
        """For a second pass over the block, which uses the same names."""
        return self


ALONE = Memory()


@dataclass(frozen=True, eq=False)
class StreamMemory(Memory):
    start: float = 0.0  # of the block in the stream, in seconds
    core: tuple[float, float] = (0.0, 0.0)  # the part that is heard, from the block's start
    scope: str = ""
    _kept: dict[str, Floats] = field(default_factory=dict)

    live = True

    def pooled(self, name: str, rows: Floats) -> Floats:
        earlier = self._kept.get(self.scope + name, rows[:0])[-_POOLED_BLOCKS * len(rows) :]
        self._kept[self.scope + name] = pooled = np.concatenate([earlier, rows])
        return pooled

    def preceded(self, name: str, frames: Floats, shift: float, count: int) -> Floats:
        first, last = (round(seconds / shift) for seconds in self.core)
        earlier = self._kept.get(self.scope + name)
        if earlier is None:
            earlier = np.zeros((count + len(frames), *frames.shape[1:]), frames.dtype)
        # The block's own frames count from its core on, since its first ones were cut short.
        joined = np.concatenate([earlier, frames[first:]])
        self._kept[self.scope + name] = joined[: len(earlier) + last - first][-len(earlier) :]
        return joined[-count - len(frames) :]

    def instant(self, name: str, rate: int) -> float | None:
        kept = self._kept.get(self.scope + name)
        return None if kept is None else float(kept[0] - self.start) * rate

    def hand_on(self, name: str, instants: Floats, rate: int) -> None:
        nearest = abs(instants - self.core[1] * rate).argmin()
        self._kept[self.scope + name] = self.start + instants[[nearest]] / rate

    def apart(self, name: str) -> Memory:
        return replace(self, scope=f"{self.scope}{name}: ")
