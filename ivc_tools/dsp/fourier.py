"""Real FFTs of float32 rows, by NumPy, since SciPy takes 0.3 s to import.

NumPy is as fast only if it scales the result and does not pad. So both ways are orthonormal.
"""

import numpy as np

from ivc_tools.arrays import Floats, Spectra


def rfft(rows: Floats) -> Spectra:
    return np.fft.rfft(rows, norm="ortho")


def irfft(spectra: Spectra) -> Floats:
    return np.fft.irfft(spectra, norm="ortho")


def power_of(spectra: Spectra) -> Floats:
    power = np.abs(spectra)
    return np.square(power, out=power)


def fast_size(least: float) -> int:
    """An even size of small factors. They are few, so tables for each are worth keeping."""
    return min(base << max(int(least / base).bit_length(), 1) for base in (4, 5, 6, 15))


def dct_basis(size: int) -> Floats:
    """The orthonormal cosines of the DCT-II, as columns."""
    order = np.arange(size)
    cosines = np.cos(np.pi / size * np.outer(order + 0.5, order))
    return np.asarray(np.sqrt(np.where(order, 2, 1) / size) * cosines)
