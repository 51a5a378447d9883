"""Who speaks when."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.errors import IvcError


class Turn(NamedTuple):
    start: float  # seconds
    end: float
    speaker: str


def turns_within(turns: Sequence[Turn], start: float, end: float) -> list[Turn]:
    """Those that reach into a stretch, or else the nearest, timed from its start."""
    inside = [turn for turn in turns if turn.end > start and turn.start < end]
    inside = inside or [min(turns, key=lambda turn: max(start - turn.end, turn.start - end))]
    return [Turn(turn.start - start, turn.end - start, turn.speaker) for turn in inside]


class Timeline:
    """Every instant has one speaker: of an overlap the last to begin, and of a gap the nearest."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        ordered = sorted(turns, key=lambda turn: (turn.start, -turn.end, turn.speaker))
        if bad := next((turn for turn in ordered if not turn.start < turn.end), None):
            raise IvcError(f"a turn runs from {bad.start} to {bad.end} s; it must end later")
        self.speakers: Sequence[str] = [*dict.fromkeys(turn.speaker for turn in ordered)]
        numbers = {speaker: number for number, speaker in enumerate(self.speakers)}
        edges = np.unique([turn[:2] for turn in ordered])
        owners = np.full(len(edges) - 1, -1)
        for start, end, speaker in ordered:
            owners[edges.searchsorted(start) : edges.searchsorted(end)] = numbers[speaker]
        taken = np.flatnonzero(owners >= 0)
        self._owners = owners[taken]
        self._changes = (edges[taken[:-1] + 1] + edges[taken[1:]]) / 2

    def at(self, seconds: Floats) -> Ints:
        """Indices into `speakers`."""
        return np.asarray(self._owners[self._changes.searchsorted(seconds, "right")])
