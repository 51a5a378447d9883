"""What a decoder gives, and which of its channels a user wants."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ivc_tools.arrays import Floats

MIN_RATE, MAX_RATE = 8000, 192000
BLOCK_FRAMES = 1 << 16
MAX_FRAMES = 6 * 3600 * 96000  # what a WAV file can hold


class Track(NamedTuple):
    """One audio track of an open file."""

    coding: str
    rate: int
    channels: int
    floating: bool  # whether it is uncompressed floats, which may lie on any scale
    seconds: float | None  # if the file states them
    comment: str
    blocks: Iterator["Floats"]  # [frames, channels]
    first_channel: int = 0  # a file's channels are counted through its tracks


class Channel(NamedTuple):
    number: int | None = None  # from 0; None is a mix of all
    or_mono: bool = False  # whether a mono file will do, whatever the number

    def __str__(self) -> str:
        return "all channels mixed" if self.number is None else f"channel {self.number}"


MIXED = Channel()
