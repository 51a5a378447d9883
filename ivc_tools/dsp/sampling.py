"""Reading a signal between its samples, and cutting it into frames."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

_TAPS = 16
_PHASES = 128  # positions are rounded to this fraction of a sample
_BLOCK = 8192  # positions at a time, to stay in cache


def cut_frames(samples: Floats, centres: NDArray[np.floating], size: int) -> Floats:
    """Frames whose sample `size // 2` is the one nearest each centre: (centres, size).

    The signal is taken to be silent beyond its ends.
    """
    if len(centres) == 0:
        return np.zeros((0, size), np.float32)
    starts = np.rint(centres).astype(np.intp) - size // 2
    first, last = int(starts.min()), int(starts.max()) + size
    stretch = np.zeros(last - first, np.float32)
    inside = samples[max(first, 0) : max(last, 0)]
    stretch[max(-first, 0) :][: len(inside)] = inside
    return sliding_window_view(stretch, size)[starts - first]


def read_at(samples: Floats, positions: Doubles) -> Floats:
    """The band-limited signal at fractional sample positions; exact at whole ones."""
    values = np.empty(len(positions), np.float32)
    for start in range(0, len(positions), _BLOCK):
        steps = np.rint(positions[start : start + _BLOCK] * _PHASES).astype(np.intp)
        around = cut_frames(samples, steps // _PHASES + 1.0, _TAPS)
        kernels = _kernels().take(steps % _PHASES, axis=0)
        values[start : start + _BLOCK] = np.einsum("nk,nk->n", around, kernels)
    return values


@functools.cache
def _kernels() -> Floats:
    """Hann-windowed sincs: (phases, taps)."""
    distance = np.arange(1 - _TAPS // 2, 1 + _TAPS // 2) - np.arange(_PHASES)[:, None] / _PHASES
    kernels = np.sinc(distance) * np.cos(np.pi * distance / _TAPS) ** 2
    return np.asarray(kernels / kernels.sum(axis=1, keepdims=True), np.float32)
