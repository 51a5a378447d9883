"""Frames cut at any instants and added back, and curves read between their points."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np

from ivc_tools.arrays import Floats, Ints

Item = TypeVar("Item")


def windows(rows: Floats, size: int, step: int = 1) -> Floats:
    """A view of every `step`th run of `size` rows, [runs, size, ...].

    It is NumPy's `sliding_window_view`, less the checks that take most of a short block's time.
    """
    rows = np.ascontiguousarray(rows)
    shape = (len(rows) - size) // step + 1, size, *rows.shape[1:]
    stride = rows.itemsize * math.prod(rows.shape[1:])
    return np.ndarray(shape, rows.dtype, rows, 0, (step * stride, stride, *rows.strides[1:]))


def stretch_of(samples: Floats, first: int, last: int) -> Floats:
    """`samples[first:last]`, with silence beyond their ends. It may be a view."""
    if 0 <= first <= last <= len(samples):
        return np.ascontiguousarray(samples[first:last], np.float32)
    stretch = np.zeros(last - first, np.float32)
    inside = samples[max(first, 0) : max(last, 0)]
    stretch[max(-first, 0) :][: len(inside)] = inside
    return stretch


def frames_at(samples: Floats, centres: Floats, size: int) -> Floats:
    """Frames whose sample `size // 2` is the one nearest each centre, [centres, size]."""
    starts = np.rint(centres).astype(np.intp) - size // 2
    first = int(starts.min())
    return windows(stretch_of(samples, first, int(starts.max()) + size), size)[starts - first]


def add_frames(samples: Floats, centres: Floats, frames: Floats) -> None:
    """Add frames into `samples`, where `frames_at` would have cut them."""
    size = frames.shape[1]
    starts = np.rint(centres).astype(np.intp) - size // 2
    if (starts[1:] < starts[:-1]).any():
        starts, frames = np.sort(starts), frames[starts.argsort()]
    first, last = int(starts[0]), int(starts[-1]) + size
    stretch = stretch_of(samples, first, last)
    places, rows = windows(stretch, size), starts - first
    depth = (starts.searchsorted(starts + size) - np.arange(len(starts))).max()
    for layer in range(depth):  # frames so far apart do not overlap, and so are added at once
        places[rows[layer::depth]] += frames[layer::depth]
    inside = samples[max(first, 0) : max(last, 0)]
    inside[:] = stretch[max(-first, 0) :][: len(inside)]


def like_sized(sizes: Floats, most: int) -> list[Ints]:
    """Blocks of at most `most` frames, which lose little by all being as long as their longest."""
    order = sizes.argsort(kind="stable")
    return [np.sort(order[start : start + most]) for start in range(0, len(order), most)]


def hann(distance: Floats) -> Floats:
    """A Hann window that is 1 at distance 0, and 0 from ±1 outward."""
    angle = np.abs(distance, dtype=np.float32)
    angle.clip(0, 1, out=angle)  # several times as fast as `minimum`
    angle *= np.float32(np.pi / 2)
    return np.asarray(np.square(np.cos(angle, out=angle), out=angle))


def around(rows: Floats, reach: int) -> Floats:
    """The rows at each offset, with the ends held, [2 reach + 1, *rows.shape]."""
    return windows(rows.take(np.arange(-reach, len(rows) + reach), axis=0, mode="clip"), len(rows))


def smooth(values: Floats, reach: int) -> Floats:
    """A Hann-weighted mean over `reach` rows on each side, with the end rows held."""
    return np.asarray(np.einsum("kt...,k->t...", around(values, reach), smoothing_weights(reach)))


@cache
def smoothing_weights(reach: int) -> Floats:
    weights = hann(np.arange(-reach, reach + 1) / (reach + 1))
    return np.asarray(weights / weights.sum())


def percentile(rows: Floats, percent: float) -> Floats:
    """Of each column, as `np.percentile` gives it, but in a fifth of the time on a few rows."""
    place = np.array([percent / 100 * (len(rows) - 1)])
    return np.asarray(between(np.sort(rows, axis=0), place)[0])


def interpolation(known: Floats, wanted: Floats) -> Floats:
    """The matrix that interpolates linearly, holding the end values, [known, wanted]."""
    return _interpolation(*(np.asarray(each, float).tobytes() for each in (known, wanted)))


@lru_cache(64)
def _interpolation(known: bytes, wanted: bytes) -> Floats:
    order = np.arange(len(points := np.frombuffer(known)))
    distance = np.abs(np.interp(np.frombuffer(wanted), points, order) - order[:, None])
    matrix = np.maximum(1 - distance, 0).astype(np.float32)
    matrix.flags.writeable = False
    return np.asarray(matrix)


def ramp(values: Floats, ends: tuple[float, float]) -> Floats:
    """From 0 at the first end to 1 at the second, and level beyond them."""
    return np.asarray((values - ends[0]) / (ends[1] - ends[0]), np.float32).clip(0, 1)


def between(rows: Floats, places: Floats) -> Floats:
    """Rows at fractional places, from 0 to the last."""
    first = places.astype(np.intp)
    before, after = rows[first], rows.take(first + 1, axis=0, mode="clip")
    return np.asarray(
        before + ((after - before).T * (places - first).astype(np.float32)).T, np.float32
    )


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    """No more than `most`, evenly from first to last."""
    return [items[n] for n in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]
