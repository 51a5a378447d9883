"""Changing the pitch and the formants by given amounts, with no target."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.dsp.sampling import interpolation, smooth
from ivc_tools.dsp.spectra import GRID, RATE, ROLL_OFF
from ivc_tools.dsp.spectrogram import Spectrogram

_KNEE = 0.8  # of the band's top, above which all stays where it is
_GAIN_LIMITS = (-4.0, 3.0)  # -35 to +26 dB


@dataclass(frozen=True)
class _Scaling:
    """Frequencies are multiplied by `ratio` up to a knee, and from there return to their places."""

    ratio: float
    top: float

    def __call__(self, hertz: Floats) -> Floats:
        knee = _KNEE * self.top / max(self.ratio, 1)
        moved = np.interp(hertz, (0, self.ratio * knee, self.top), (0, knee, self.top))
        return np.where(hertz < self.top, moved, hertz)


def edit(speech: SourceSpeech, formant_shift: float) -> Floats:
    """Voiced cycles are warped with their phase. A filter does the rest, and the consonants."""
    if not formant_shift:
        return speech.samples if np.array_equal(speech.f0, speech.new_f0) else speech.at_new_pitch()
    unwarp = _Scaling(2 ** (formant_shift / 12), ROLL_OFF * min(speech.rate, RATE) / 2)
    before = Spectrogram(speech.samples, speech.rate)
    after = Spectrogram(speech.at_new_pitch(unwarp), speech.rate)
    wanted = before.envelopes(before.at_frames(speech.f0)) @ interpolation(GRID, unwarp(GRID))
    error = wanted - after.envelopes(after.at_frames(speech.new_f0))
    gains = smooth(error.clip(*_GAIN_LIMITS), 1) * (unwarp.top > GRID)
    return after.filtered(np.exp(gains), GRID)
