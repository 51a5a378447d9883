"""How much of a speaker's audio is enough to describe them, and how much is too little."""

from collections.abc import Iterable

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.pieces import cut
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.errors import IvcError

MOST_SECONDS = 1200.0  # of a speaker's audio are read; more would change nothing audible
LEAST_VOICED_SECONDS = 0.4


def take_sample(
    streams: Iterable[tuple[Iterable[Floats], int]], seconds: float = MOST_SECONDS
) -> list[Recording]:
    """The first `seconds` of some recordings, each given as blocks and a rate, as utterances."""
    sample = []
    for blocks, rate in streams:
        for piece in cut(blocks, rate):
            if piece.own.any():
                sample.append((piece.own, rate))
                seconds -= len(piece.own) / rate
            if seconds <= 0:
                return sample
    return sample


def require_speech(pitch: PitchProfile) -> None:
    if (seconds := pitch.voiced_frames * FRAME_SHIFT) < LEAST_VOICED_SECONDS:
        raise IvcError(
            f"too little speech to describe a voice: {seconds:.2f} s of it is voiced, and "
            f"{LEAST_VOICED_SECONDS} s is the least; give a sentence or more"
        )
