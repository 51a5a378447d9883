"""A speaker's enrollment audio: how much is enough, and the analyses that methods share."""

from collections.abc import Iterable, Sequence

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.prosody import PitchProfile, analyse_pitch
from ivc_tools.conversion.segments import cut_at_pauses
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.errors import IvcError
from ivc_tools.models.model import Model

MOST_SECONDS = 1200.0  # of a speaker's audio are read; more would change nothing audible
LEAST_VOICED_SECONDS = 0.4


class Enrollment:
    """One speaker's utterances, with their pitch."""

    def __init__(self, utterances: Sequence[Recording], model: Model) -> None:
        self.utterances, self.model = utterances, model
        self.pitch, self.f0_tracks = analyse_pitch(utterances)
        self._latent: Floats | None = None  # before Python 3.12, `cached_property` blocks threads

    def latent(self) -> Floats:
        """ŷ, by steps 2a and 2b."""
        if self._latent is None:
            mfccs = (extract_mfcc(*each, self.model.front_end) for each in self.utterances)
            self._latent = self.model.latent([x for x in map(speech_frames, mfccs) if len(x)])
        return self._latent


def first_utterances(
    streams: Iterable[tuple[Iterable[Floats], int]], seconds: float = MOST_SECONDS
) -> list[Recording]:
    """The first `seconds` of some recordings, each given as blocks and a rate, cut at pauses."""
    utterances = []
    for blocks, rate in streams:
        for segment in cut_at_pauses(blocks, rate):
            if segment.core.any():
                utterances.append((segment.core, rate))
                seconds -= len(segment.core) / rate
            if seconds <= 0:
                return utterances
    return utterances


def require_speech(pitch: PitchProfile) -> None:
    if (seconds := pitch.voiced_frames * FRAME_SHIFT) < LEAST_VOICED_SECONDS:
        raise IvcError(
            f"too little speech to enroll: {seconds:.2f} s of it is voiced, and "
            f"{LEAST_VOICED_SECONDS} s is the least; give a sentence or more"
        )
