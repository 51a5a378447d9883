"""A short-time Fourier transform that can be inverted exactly, alike at every sample rate."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from ivc_tools.arrays import Floats

HOP = 0.016  # seconds, to the nearest sample; a window is two hops long


def hop_length(rate: int) -> int:
    return round(HOP * rate)


def stft(samples: Floats, hop: int) -> NDArray[np.complex64]:
    """Frame t is centred on sample t · hop, [T, hop + 1]."""
    halves = np.pad(samples, (hop, hop + -len(samples) % hop)).reshape(-1, hop)
    return np.asarray(fft.rfft(np.hstack([halves[:-1], halves[1:]]) * _window(hop)), np.complex64)


def istft(spectra: NDArray[np.complex64], length: int) -> Floats:
    hop = spectra.shape[1] - 1
    frames = fft.irfft(spectra) * _window(hop)
    return np.asarray((frames[:-1, hop:] + frames[1:, :hop]).ravel()[:length])


def _window(hop: int) -> Floats:
    return np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
