"""A speaker's enrollment audio: how much is enough, and the analyses that methods share."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from operator import itemgetter
from typing import TypeAlias

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.prosody import PitchProfile, analyse_pitch
from ivc_tools.conversion.segments import cut_at_pauses
from ivc_tools.conversion.speech import Speech
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.errors import IvcError
from ivc_tools.models.model import Model

Streams: TypeAlias = Iterable[tuple[Iterable[Floats], int]]
"""Recordings, each as blocks and a rate."""

MOST_SECONDS = 1200.0  # of a speaker's audio are used; more would change nothing audible
LEAST_VOICED_SECONDS = 0.4
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Enrollment:
    """One speaker's utterances, less their long pauses and their background, with their pitch."""

    def __init__(self, speech: Sequence[Speech], model: Model) -> None:
        self.speech, self.model = speech, model
        self.utterances = [(each.voice, each.rate) for each in speech]
        self.pitch, self.f0_tracks = analyse_pitch(self.utterances)
        self._latent: Floats | None = None  # before Python 3.12, `cached_property` blocks threads

    def latent(self) -> Floats:
        """ŷ, by steps 2a and 2b."""
        if self._latent is None:
            mfccs = (extract_mfcc(*each, self.model.front_end) for each in self.utterances)
            self._latent = self.model.latent([x for x in map(speech_frames, mfccs) if len(x)])
        return self._latent


def cut_speech(streams: Streams) -> Iterator[Recording]:
    """All of some recordings, cut at pauses, without digital silence."""
    for blocks, rate in streams:
        yield from ((x.core, rate) for x in cut_at_pauses(blocks, rate) if x.core.any())


def sample_speech(streams: Streams, seconds: float = MOST_SECONDS) -> list[Recording]:
    """About `seconds` of `cut_speech`, spread evenly over the whole of it, and in its order.

    Segment n is ranked by the fraction of n times the golden ratio. Those of the lowest ranks are
    evenly spread however many there turn out to be, so one pass in flat memory is enough.
    """
    kept: list[tuple[float, int, Recording]] = []  # a heap, with the highest rank on top
    for number, (samples, rate) in enumerate(cut_speech(streams)):
        heappush(kept, (-(number * _GOLDEN_RATIO % 1), number, (samples, rate)))
        seconds -= len(samples) / rate
        while seconds + (spare := len(kept[0][2][0]) / kept[0][2][1]) <= 0:
            heappop(kept)
            seconds += spare
    return [recording for _, _, recording in sorted(kept, key=itemgetter(1))]


def require_speech(pitch: PitchProfile) -> None:
    if (seconds := pitch.voiced_frames * FRAME_SHIFT) < LEAST_VOICED_SECONDS:
        raise IvcError(
            f"too little speech to enroll: {seconds:.2f} s of it is voiced, and "
            f"{LEAST_VOICED_SECONDS} s is the least; give a sentence or more"
        )
