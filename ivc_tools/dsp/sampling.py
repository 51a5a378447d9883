"""Frames cut at any instants and added back, and curves read between their points."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ivc_tools.arrays import Floats

Item = TypeVar("Item")


def frames_at(samples: Floats, centres: Floats, size: int) -> Floats:
    """Frames whose sample `size // 2` is the one nearest each centre, [centres, size].

    The signal is taken to be silent beyond its ends.
    """
    starts = np.rint(centres).astype(np.intp) - size // 2
    first, last = int(starts.min()), int(starts.max()) + size
    stretch = np.zeros(last - first, np.float32)
    inside = samples[max(first, 0) : max(last, 0)]
    stretch[max(-first, 0) :][: len(inside)] = inside
    return sliding_window_view(stretch, size)[starts - first]


def add_frames(samples: Floats, centres: Floats, frames: Floats) -> None:
    """Add frames into `samples`, where `frames_at` would have cut them."""
    size = frames.shape[1]
    starts = np.rint(centres).astype(np.intp) - size // 2
    for start, frame in zip(starts.tolist(), frames, strict=True):
        place = samples[max(start, 0) : max(start + size, 0)]
        place += frame[max(-start, 0) :][: len(place)]


def hann(distance: Floats) -> Floats:
    """A Hann window that is 1 at distance 0, and 0 from ±1 outward."""
    angle = np.clip(distance, -1, 1).astype(np.float32, copy=False) * np.float32(np.pi)
    return np.asarray(0.5 + 0.5 * np.cos(angle))


def smooth(values: Floats, reach: int) -> Floats:
    """A Hann-weighted mean over `reach` rows on each side, with the end rows held."""
    weights = hann(np.arange(-reach, reach + 1) / (reach + 1))
    held = values[np.clip(np.arange(-reach, len(values) + reach), 0, len(values) - 1)]
    total = np.zeros_like(values)
    for k, weight in enumerate(weights / weights.sum()):
        total += weight * held[k : k + len(values)]
    return total


def interpolation(known: Floats, wanted: Floats) -> Floats:
    """The matrix that interpolates linearly, holding the end values, [known, wanted]."""
    place = np.interp(wanted, known, np.arange(len(known)))
    distance = np.abs(place - np.arange(len(known))[:, None])
    return np.asarray(np.maximum(1 - distance, 0), np.float32)


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    """No more than `most`, evenly from first to last."""
    return [items[n] for n in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
