"""Kaldi's `segments`: utterances cut from longer recordings."""

import math
from typing import NamedTuple

from ivc_tools.errors import IvcError


class SegmentTimes(NamedTuple):
    recording: str
    start: float
    end: float  # -1 is the recording's end
    channel: int | None


def parse_segment(value: str, where: str) -> SegmentTimes:
    """What follows the key on a line of `segments`."""
    try:
        recording, *fields = value.split()
        channel = int(fields.pop()) if len(fields) == 3 and fields[2].isdecimal() else None
        start, end = map(float, fields)
    except ValueError:
        raise IvcError(
            f"{where}: write four columns: utterance, recording, start and end (such as 1.25), "
            "and perhaps a channel (from 0)"
        ) from None
    if not (0 <= start < math.inf and (end == -1 or start < end < math.inf)):
        raise IvcError(
            f"{where}: runs from {start} to {end} s; it must end after it starts, from 0"
        )
    return SegmentTimes(recording, start, end, channel)
