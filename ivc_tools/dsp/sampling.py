"""Frames cut at any instants and added back, and curves read between their points."""

from collections.abc import Sequence
from functools import cache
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
    first, last = int(starts.min()), int(starts.max()) + size
    stretch = np.zeros(last - first, np.float32)
    for start, frame in zip((starts - first).tolist(), frames, strict=True):
        stretch[start : start + size] += frame
    inside = samples[max(first, 0) : max(last, 0)]
    inside += stretch[max(-first, 0) :][: len(inside)]


def hann(distance: Floats) -> Floats:
    """A Hann window that is 1 at distance 0, and 0 from ±1 outward."""
    angle = np.abs(distance, dtype=np.float32)
    window = np.cos(np.minimum(angle, 1, out=angle) * np.float32(np.pi / 2))
    return np.asarray(np.square(window, out=window))


def smooth(values: Floats, reach: int) -> Floats:
    """A Hann-weighted mean over `reach` rows on each side, with the end rows held."""
    weights = _smoothing_weights(reach)
    held = values.take(np.arange(-reach, len(values) + reach), axis=0, mode="clip")
    return np.asarray(
        np.einsum("t...k,k->t...", sliding_window_view(held, len(weights), 0), weights)
    )


@cache
def _smoothing_weights(reach: int) -> Floats:
    weights = hann(np.arange(-reach, reach + 1) / (reach + 1))
    return np.asarray(weights / weights.sum())


def interpolation(known: Floats, wanted: Floats) -> Floats:
    """The matrix that interpolates linearly, holding the end values, [known, wanted]."""
    place = np.interp(wanted, known, np.arange(len(known)))
    distance = np.abs(place - np.arange(len(known))[:, None])
    return np.asarray(np.maximum(1 - distance, 0), np.float32)


def between(rows: Floats, places: Floats) -> Floats:
    """Rows at fractional places, from 0 to the last."""
    first = places.astype(np.intp)
    before, after = rows[first], rows.take(first + 1, axis=0, mode="clip")
    return np.asarray(before + ((after - before).T * (places - first)).T, np.float32)


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    """No more than `most`, evenly from first to last."""
    return [items[n] for n in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
