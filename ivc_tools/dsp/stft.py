"""A short-time Fourier transform that can be inverted exactly, alike at every sample rate."""

from functools import cache

import numpy as np

from ivc_tools.arrays import Floats, Spectra
from ivc_tools.dsp.fourier import irfft, rfft
from ivc_tools.dsp.sampling import stretch_of, windows

HOP = 0.016  # seconds, to the nearest sample; a window is two hops long


def hop_length(rate: int) -> int:
    return round(HOP * rate)


def stft(samples: Floats, hop: int) -> Spectra:
    """Frame t is centred on sample t · hop, [T, hop + 1]."""
    padded = stretch_of(samples, -hop, len(samples) + hop + -len(samples) % hop)
    return rfft(windows(padded, 2 * hop, hop) * _window(hop, 0.5))


def istft(spectra: Spectra, length: int) -> Floats:
    hop = spectra.shape[1] - 1
    frames = irfft(spectra)
    frames *= _window(hop, -0.5)
    return np.asarray((frames[:-1, hop:] + frames[1:, :hop]).ravel()[:length])


@cache
def _window(hop: int, exponent: float) -> Floats:
    """Times a power of its length, so that the spectra are plain sums."""
    phase = np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)
    return np.asarray(np.sin(phase) * (2 * hop) ** exponent, np.float32)
