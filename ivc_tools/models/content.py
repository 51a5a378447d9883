"""The content encoder: what is being said, frame by frame, with little of who says it.

It is a small network that has learnt to give what a speech recogniser's encoder gives. It was
never asked to keep enough to rebuild its input, so it has no reason to keep the speaker.
"""

import numpy as np
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.sampling import frames_at, hann, interpolation, smooth
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT, log_rms
from ivc_tools.models.built_in import built_in

PAIR = 2  # frames of `SHIFT` to one of content
INPUTS, UNITS = PAIR * len(GRID), 128

_SIZE = 512
_WINDOW = hann((np.arange(_SIZE) - _SIZE // 2) / (0.0125 * RATE))
_TRIANGLES = interpolation(GRID, fft.rfftfreq(_SIZE, 1 / RATE)).T
_TRIANGLES /= _TRIANGLES.sum(axis=0) * (_WINDOW @ _WINDOW)
_SYLLABLE = 10  # frames on each side: a click is too short to set the level
_LOUD = 2.5  # 22 dB: frames this near the loudest syllable give the recording's colour
_RANGE = 2e-6  # of power: 57 dB below that syllable, all levels are alike


def encode(normalised: Floats) -> Floats:
    """From `normalise`, an even number of frames, to [T / PAIR, UNITS]."""
    return built_in("content")(normalised.reshape(-1, INPUTS))


def log_mel(samples: Floats, frames: int) -> Floats:
    """Log amplitudes, from samples at `RATE` and a level of about 1, [frames, GRID]."""
    spectra = fft.rfft(frames_at(samples, np.arange(frames) * SHIFT * RATE, _SIZE) * _WINDOW)
    power = (np.square(spectra.real) + np.square(spectra.imag)) @ _TRIANGLES
    return np.asarray(0.5 * np.log(power + 1e-12))


def normalise(spectra: Floats) -> Floats:
    """One speaker's `log_mel`, less their level and their long-term spectrum."""
    energy = log_rms(spectra)
    loudest = smooth(energy, _SYLLABLE).max()
    levels = 0.5 * np.log(np.exp(2 * (spectra - loudest)) + _RANGE)
    return np.asarray((levels - levels[energy > loudest - _LOUD].mean(axis=0)) / 1.3, np.float32)
