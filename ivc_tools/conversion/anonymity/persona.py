"""A voice, as the anonymizer speaks with it."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.speaker import SpeakerEnvelopes
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import GRID
from ivc_tools.models.decoder import measure_timbre

_DEEPEST = -7.5  # 65 dB below the speech level


@dataclass(frozen=True, eq=False)
class Persona:
    pitch: PitchProfile
    timbre: Floats


def persona_of(pitch: PitchProfile, speaker: SpeakerEnvelopes) -> Persona:
    frames = speaker.frames(speaker.band)
    return Persona(pitch, measure_timbre(extended(frames.envelopes, speaker.band), frames.voiced))


def extended(envelopes: Floats, band: Band) -> Floats:
    """On the whole of `GRID`, with the band's edges held."""
    return np.asarray(np.maximum(envelopes @ interpolation(band.hertz, GRID), _DEEPEST))
