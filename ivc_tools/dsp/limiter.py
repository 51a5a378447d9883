"""Levels: audio as loud as it was, and within full scale by a look-ahead limiter."""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.sampling import smooth, windows

CEILING = 0.99
_STEP = 0.001  # seconds from one gain to the next
_ATTACK = 3  # steps on each side of a peak, over which the gain moves
_HOLD = 7  # steps on each side for which it stays down: two cycles of a low voice share one gain
_MOST_MAKE_UP = 1.4  # 3 dB: more would only squash the speech
_ROUNDS = 4


def as_loud_as(original: Floats, samples: Floats, rate: int, memory: Memory = ALONE) -> Floats:
    """`samples` at the RMS level of `original`, and within full scale."""
    return limit(samples * matching_gain(original, samples, memory), rate, _MOST_MAKE_UP)


def matching_gain(original: Floats, samples: Floats, memory: Memory) -> float:
    centred = (each - each.mean() for each in (original, samples))
    energies = np.array([[each @ each for each in centred]], float)
    wanted, found = memory.pooled("energies", energies).sum(axis=0)
    return float(np.sqrt(wanted / found)) if found else 1


def without_offset(samples: Floats, memory: Memory) -> Floats:
    return np.asarray(samples - memory.pooled("offset", samples.mean(keepdims=True)).mean())


def limit(samples: Floats, rate: int, most_make_up: float = 1.0) -> Floats:
    """Audio that stays below `CEILING` comes back as it is.

    The gain is down only within 10 ms of a peak. That is too quick to be heard as pumping, and too
    slow to distort a cycle. One steady gain may make up the energy that the peaks lose.
    """
    magnitudes = np.abs(samples)
    if magnitudes.max(initial=0) <= CEILING:
        return samples
    step = round(_STEP * rate)
    starts = np.arange(0, len(samples), step)
    energies = np.add.reduceat(np.square(samples, dtype=float), starts)
    peaks = np.pad(np.maximum.reduceat(magnitudes, starts), _HOLD)
    held = windows(peaks, 2 * _HOLD + 1).max(axis=1).astype(float)
    make_up = 1.0
    for _ in range(_ROUNDS):
        gains = smooth(CEILING / np.maximum(held, CEILING / make_up), _ATTACK)
        make_up = min(make_up * np.sqrt(energies.sum() / (energies @ gains**2)), most_make_up)
    curve = np.interp(np.arange(len(samples)), starts + step / 2, gains)
    return np.asarray(samples * curve, np.float32)
