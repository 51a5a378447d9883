"""The content encoder: what is being said, frame by frame, with little of who says it.

It is a small network that has learnt to give what a speech recogniser's encoder gives. It was
never asked to rebuild its input, so it keeps of the speaker only what helps with the words.
"""

import numpy as np

from ivc_tools.arrays import Bools, Floats
from ivc_tools.dsp.fourier import power_of, rfft
from ivc_tools.dsp.sampling import frames_at, hann, interpolation, smooth
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT, log_rms
from ivc_tools.models.built_in import built_in

PAIR = 2  # frames of `SHIFT` to one of content
INPUTS, UNITS = PAIR * len(GRID), 128

_SIZE = 512
_WINDOW = hann((np.arange(_SIZE) - _SIZE // 2) / (0.0125 * RATE))
_TRIANGLES = interpolation(GRID, np.fft.rfftfreq(_SIZE, 1 / RATE)).T
_TRIANGLES = _TRIANGLES / (_TRIANGLES.sum(axis=0) * np.square(_WINDOW).mean())
_SYLLABLE = 10  # frames on each side: a click is too short to set the level
_LOUD = 2.5  # 22 dB: frames this near the loudest syllable give the recording's colour
_FAINTEST = 2.0  # 17 dB: a speaker who stays further below another is more likely a pause
# The mean of one word is its vowel, which must stay. So it is drawn to that of all speech.
_USUAL_COLOUR = np.interp(
    GRID, (0, 150, 450, 1000, 2500, 5000, 8000), (-2.6, -0.4, -0.7, -2.5, -3.1, -4.6, -5.4)
)
_PRIOR_FRAMES = 30
_RANGE = 2e-6  # of power: 57 dB below that syllable, all levels are alike


def encode(normalised: Floats) -> Floats:
    """From `normalise`, an even number of frames, to [T / PAIR, UNITS]."""
    return built_in("content")(normalised.reshape(-1, INPUTS))


def log_mel(samples: Floats, frames: int) -> Floats:
    """Log amplitudes, from samples at `RATE` and a level of about 1, [frames, GRID]."""
    spectra = rfft(frames_at(samples, np.arange(frames) * SHIFT * RATE, _SIZE) * _WINDOW)
    return np.asarray(0.5 * np.log(power_of(spectra) @ _TRIANGLES + 1e-12))


def normalise(spectra: Floats, own: Bools | slice = slice(None)) -> Floats:
    """One speaker's rows of `log_mel`, less their level and their long-term spectrum."""
    energy = log_rms(spectra)
    syllables = smooth(energy, _SYLLABLE)
    loudest = max(syllables[own].max(), syllables.max() - _FAINTEST)
    levels = 0.5 * np.log(np.exp(2 * (spectra[own] - loudest)) + _RANGE)
    loud = levels[energy[own] > loudest - _LOUD]
    colour = (loud.sum(axis=0) + _PRIOR_FRAMES * _USUAL_COLOUR) / (len(loud) + _PRIOR_FRAMES)
    return np.asarray((levels - colour) / 1.3, np.float32)
