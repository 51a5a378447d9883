"""Enrolment: all that any method needs to know of a speaker, and none of their audio."""

from collections.abc import Sequence
from dataclasses import dataclass

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion import refined
from ivc_tools.conversion.prosody import PitchProfile, analyse_pitch
from ivc_tools.conversion.sample import require_speech
from ivc_tools.dsp.ltas import long_term_spectrum
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class Voice:
    pitch: PitchProfile
    spectrum: Floats  # the long-term spectrum, for `vtln`
    latent: Floats  # ŷ, for `ivector` and as the prior of `refined`
    timbre: refined.Timbre
    model_id: str
    seconds: float  # of audio


def enrol(utterances: Sequence[Recording], model: Model, *, strict: bool = True) -> Voice:
    """Steps 2a and 2b. Unless `strict`, any scrap of sound will do, and the prior fills in."""
    pitch, tracks = analyse_pitch(utterances)
    if strict:
        require_speech(pitch)
    frames = [speech_frames(extract_mfcc(*each, model.front_end)) for each in utterances]
    return Voice(
        pitch=pitch,
        spectrum=long_term_spectrum(utterances),
        latent=model.latent([each for each in frames if len(each)]),
        timbre=refined.describe(utterances, tracks),
        model_id=model.id,
        seconds=sum(len(samples) / rate for samples, rate in utterances),
    )
