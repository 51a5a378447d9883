"""The speech detector: which frames of a recording hold speech, and what share of each band.

It is a network over the short-time spectrum. The bands resolve harmonics up to 1.7 kHz, so it can
tell a voice from a hum or a tune beside it. It sees only levels relative to the loudest sound
nearby, so a recording's gain does not matter.
"""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.sampling import around, interpolation
from ivc_tools.dsp.spectra import RATE
from ivc_tools.dsp.stft import hop_length
from ivc_tools.models.built_in import built_in

HOP = hop_length(RATE)
_BINS = np.linspace(0, RATE / 2, HOP + 1)
BANDS = np.append(_BINS[:55], np.geomspace(_BINS[55], RATE / 2, 41))  # Hz
INPUTS, OUTPUTS = 2 * len(BANDS), len(BANDS) + 1

_POOL = 6  # frames, over which the power is averaged before its extremes are sought
_FLOOR_REACH, _PEAK_REACH = 10, 16  # pools on each side: 1 s and 1.5 s
_RANGE = 1e-8  # 80 dB below the peak, all levels are alike


def detect(power: Floats, memory: Memory = ALONE) -> tuple[Floats, Floats]:
    """From `band_power`: the probability of speech, [T], and its share of each band, [T, BANDS]."""
    network = built_in("detector")

    def past(block: int, hidden: Floats) -> Floats:
        return memory.preceded(f"detector {block}", hidden, HOP / RATE, network.dilations[block])

    longer = memory.preceded("detector", power, HOP / RATE, _POOL * _PEAK_REACH)
    outputs = sigmoid(network(features(longer, len(longer) - len(power)), past))
    return outputs[:, 0], outputs[:, 1:]


def band_power(power: Floats, step: float = _BINS[1]) -> Floats:
    """From a power spectrogram whose bins lie `step` Hz apart, [T, BANDS]."""
    return np.asarray(power @ interpolation(BANDS, step * np.arange(power.shape[1])).T)


def features(power: Floats, first: int = 0) -> Floats:
    """Each band's level, and the floor that it returns to, from frame `first` on, [T, INPUTS]."""
    pooled = np.add.reduceat(power, np.arange(0, len(power), _POOL)) / _POOL
    pooled[-1] = power[-_POOL:].mean(axis=0)
    peak = around(pooled.sum(axis=1, keepdims=True), _PEAK_REACH).max(axis=0) + 1e-30
    floor = around(pooled, _FLOOR_REACH).min(axis=0)
    pool, power = np.arange(first, len(power)) // _POOL, power[first:]
    level, floor = np.log(power / peak[pool] + _RANGE), np.log(floor / peak + _RANGE)[pool]
    return np.hstack([(level + 10) / 4, (level - floor - 3) / 3])  # of about unit size


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))
