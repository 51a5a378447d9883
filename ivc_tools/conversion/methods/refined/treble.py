"""The band above the envelopes' own, from 7.3 kHz up, where a recording holds it.

It has no formants that carry words. So it is converted by a mean: how its level lies against the
top of the envelopes' band, for unvoiced sound and for voiced.
"""

from collections.abc import Iterable

import numpy as np

from ivc_tools.arrays import Bools, Floats, Recording
from ivc_tools.dsp.fourier import power_of
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.spectra import ROLL_OFF
from ivc_tools.dsp.stft import hop_length, stft
from ivc_tools.errors import IvcError

ANCHOR = (5500.0, 7300.0)  # Hz
_EDGES = np.append(ANCHOR, np.arange(8000, 21000, 1000))
CENTRES = (_EDGES[1:-1] + _EDGES[2:]) / 2
_CLIFF = 1.7  # 15 dB from one band to the next is a codec's or a resampler's doing
_AUDIBLE = 1e-3  # of the anchor's mean power
_LARGEST_GAIN = 1.7
_FURTHEST = 40.0  # from the anchor: only a damaged file has a level beyond it


def measure_treble(recordings: Iterable[tuple[Recording, Floats]]) -> Floats:
    """From recordings with their F0: [2, n], for the first n of `CENTRES`, which all hold."""
    parts = [_levels(*recording, f0) for recording, f0 in recordings]
    if not parts:
        return np.zeros((2, 0), np.float32)
    held = min(levels.shape[1] for levels, _ in parts)
    levels = np.concatenate([levels[:, :held] for levels, _ in parts])
    voiced = np.concatenate([voiced for _, voiced in parts])
    sums = np.stack([levels[voiced == each].sum(axis=0) for each in (False, True)])
    counts = np.bincount(voiced, minlength=2)[:, None]
    return np.asarray((sums + levels.mean(axis=0)) / (counts + 1), np.float32)


def treble_gains(source: Floats, target: Floats) -> Floats:
    held = min(source.shape[1], target.shape[1])
    return np.clip(target[:, :held] - source[:, :held], -_LARGEST_GAIN, _LARGEST_GAIN)


def require_treble(levels: Floats) -> None:
    fits = levels.ndim == 2 and len(levels) == 2 and levels.shape[1] <= len(CENTRES)
    if not fits or np.abs(levels).max(initial=0) > _FURTHEST:
        raise IvcError("is damaged: its treble is out of range; make or copy it again")


def top_of(treble: Floats) -> float:
    """Where the measured bands end, in Hz."""
    return float(_EDGES[1 + treble.shape[1]])


def _levels(samples: Floats, rate: int, f0: Floats) -> tuple[Floats, Bools]:
    """Each audible frame's log amplitudes less its anchor's, and whether it is voiced."""
    edges = _EDGES[ROLL_OFF * rate / 2 >= _EDGES]
    if len(edges) < 3:
        return np.zeros((1, 0)), np.zeros(1, bool)
    hop = hop_length(rate)
    power = power_of(stft(samples / np.abs(samples).max(), hop))
    bins = np.rint(edges * 2 * (power.shape[1] - 1) / rate).astype(np.intp)
    power = np.add.reduceat(power, bins, axis=1)[:, :-1] / np.diff(bins) + 1e-20
    audible = np.flatnonzero(power[:, 0] >= _AUDIBLE * power[:, 0].mean())
    falls = -np.diff(0.5 * np.log(power.mean(axis=0)))
    held = np.argmax(np.append(falls, np.inf) > _CLIFF)
    pitch = f0.take(np.rint(audible * hop / rate / FRAME_SHIFT).astype(np.intp), mode="clip")
    return 0.5 * np.log(power[audible, 1 : 1 + held] / power[audible, :1]), pitch > 0
