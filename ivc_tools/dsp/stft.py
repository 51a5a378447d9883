"""A short-time Fourier transform that can be inverted exactly, alike at every sample rate."""

from functools import cache

import numpy as np

from ivc_tools.arrays import Floats, Spectra
from ivc_tools.dsp.fourier import fast_size, irfft, rfft
from ivc_tools.dsp.sampling import stretch_of, windows

HOP = 0.016  # seconds, to the nearest sample; a window is two hops long


def hop_length(rate: int) -> int:
    return round(HOP * rate)


def stft(samples: Floats, hop: int) -> Spectra:
    """Frame t is centred on sample t · hop, and padded to a fast size: [T, bins]."""
    padded = stretch_of(samples, -hop, len(samples) + hop + -len(samples) % hop)
    cut, window = windows(padded, 2 * hop, hop), _window(hop)
    frames = np.empty((len(cut), size := fast_size(2 * hop - 1)), np.float32)
    frames[:, 2 * hop :] = 0
    np.multiply(cut, window * size**0.5, out=frames[:, : 2 * hop])  # so the spectra are plain sums
    return rfft(frames)


def istft(spectra: Spectra, hop: int, length: int) -> Floats:
    frames = irfft(spectra)
    window = _window(hop) / frames.shape[1] ** 0.5
    samples = frames[:-1, hop : 2 * hop] * window[hop:]
    samples += frames[1:, :hop] * window[:hop]
    return np.asarray(samples.ravel()[:length])


@cache
def _window(hop: int) -> Floats:
    return np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
