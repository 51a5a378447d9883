"""From several channels to one, and from floats on any scale to full scale."""

from collections.abc import Iterable

import numpy as np

from ivc_tools.arrays import Floats

_EMPTY = 1e-12  # of the loudest channel's power: a constant, but for rounding
_QUIET = 0.01  # of that power
_OTHER_SCALE = 4.0  # a recorder may pass full scale by 12 dB; more is another unit, such as 16 bits


def mixing_weights(blocks: Iterable[Floats], channels: int) -> Floats:
    """The mean of the channels, [channels], each in the polarity of the loudest.

    A quiet one may be the far side of a call or a dead input. It is added, but not counted, so that
    it is not lost and does not lower the level.
    """
    frames, total, products = 0, np.zeros(channels), np.zeros((channels, channels))
    for block in blocks:
        samples = block.astype(np.float64)
        frames += len(samples)
        total += samples.sum(axis=0)
        products += samples.T @ samples
    covariance = products - np.outer(total, total) / max(frames, 1)
    power = np.maximum(covariance.diagonal(), 0)
    inverted = covariance[power.argmax()] < -0.5 * np.sqrt(power * power.max())
    signs = np.where(inverted, -1, 1) * (power >= _EMPTY * power.max())
    return np.asarray(signs / np.sum(power >= _QUIET * power.max()), np.float32)


def full_scale_gain(blocks: Iterable[Floats]) -> float:
    peak = max((float(np.abs(block).max(initial=0)) for block in blocks), default=0)
    return 1 / peak if peak > _OTHER_SCALE else 1.0
