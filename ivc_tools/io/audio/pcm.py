"""Samples as 16-bit integers."""

import numpy as np
from numpy.typing import NDArray

from ivc_tools.arrays import Floats

_FULL_SCALE = 32768


def from_pcm(integers: NDArray[np.int16]) -> Floats:
    samples = integers.astype(np.float32)
    samples *= 1 / _FULL_SCALE
    return samples


def to_pcm(samples: Floats) -> NDArray[np.int16]:
    """They must lie within full scale."""
    return np.asarray(np.rint(samples * _FULL_SCALE).clip(max=_FULL_SCALE - 1), np.int16)
