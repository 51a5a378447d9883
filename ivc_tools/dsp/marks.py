"""Pitch marks: one instant in each glottal cycle, at the same point of every cycle.

Integrating F0 gives marks with the right spacing on average. Matching each cycle's waveform to
the next makes the spacing exact, to a fraction of a sample. A slow drift then slides the whole
train onto the cycles' bursts of energy.
"""

import numpy as np
import soxr
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.pitch import FRAME_SHIFT, voiced_runs
from ivc_tools.dsp.sampling import frames_at, hann, smooth

_RATE = 8000  # the harmonics that are worth aligning lie below 4 kHz
_SEARCH = 0.12  # of a period: how far a cycle's length may differ from the tracked one
_STRAY_COST = 0.3  # in correlation, at the edge of that search
_TRUST = (0.3, 0.6)  # a poorer match than this keeps the tracked period
_FASTEST_DRIFT = 0.02  # of a cycle in each cycle, so that sliding does not bend the pitch
_DRIFT_CYCLES = 8  # on each side, over which the place of the burst is averaged


def place_marks(samples: Floats, rate: int, f0: Floats) -> list[Floats]:
    """The marks of each voiced stretch, in seconds. Every stretch has at least two."""
    trains = [train for run in voiced_runs(f0) if len(train := _integrate(f0, *run)) > 2]
    if not trains:
        return []
    low = soxr.resample(samples / max(np.abs(samples).max(), 1e-20), rate, _RATE, "LQ")
    trains = _match_cycles(low, trains)
    energy = np.square(low)
    trains = [_slide_to_bursts(energy, train) / _RATE for train in trains]
    return [train for train in trains if len(train) > 1]


def _integrate(f0: Floats, first: int, last: int) -> Floats:
    """Marks one tracked period apart which cover a run, in samples."""
    edges = (np.arange(first, last + 1) - 0.5) * FRAME_SHIFT * _RATE
    cycles = np.concatenate([[0], np.cumsum(f0[first:last], dtype=float) * FRAME_SHIFT])
    marks = np.interp(np.arange(int(cycles[-1]) + 1), cycles, edges)
    return np.append(marks, marks[-1] + _RATE / f0[last - 1])


def _match_cycles(signal: Floats, trains: list[Floats]) -> list[Floats]:
    """Respace the marks by the lag at which each cycle is most like the next."""
    here = np.rint(np.concatenate([train[:-1] for train in trains]))
    periods = np.concatenate([np.diff(train) for train in trains])
    step = np.rint(periods)
    reach = int(_SEARCH * periods.max()) + 2
    size = fft.next_fast_len(2 * int(periods.max()) + 2 * reach, real=True)
    offsets = (np.arange(size) - size // 2).astype(np.float32)
    scale = periods.astype(np.float32)[:, None]
    window = hann(offsets / scale)
    this, following = frames_at(signal, here, size) * window, frames_at(signal, here + step, size)
    cross = fft.irfft(fft.rfft(this).conj() * fft.rfft(following), size)
    power = fft.irfft(fft.rfft(window).conj() * fft.rfft(np.square(following)), size)
    lags = np.arange(-reach, reach + 1)
    power = np.maximum(power[:, lags], 1e-4 * power.max(axis=1, keepdims=True))
    own = np.einsum("nk,nk->n", this, frames_at(signal, here, size))[:, None]
    likeness = cross[:, lags] / np.sqrt(power * own + 1e-20)  # (cycles, lags)

    stray = (lags[1:-1] + (step - periods)[:, None]) / (_SEARCH * scale)
    scores = np.where(abs(stray) <= 1, likeness[:, 1:-1] - _STRAY_COST * stray**2, -np.inf)
    best = 1 + scores.argmax(axis=1)
    a, b, c = (likeness[np.arange(len(best)), best + k] for k in (-1, 0, 1))
    vertex = np.clip(0.5 * (a - c) / np.minimum(a - 2 * b + c, -1e-9), -0.5, 0.5)
    periods += np.interp(b, _TRUST, (0, 1)) * (step + lags[best] + vertex - periods)

    pieces = np.split(periods, np.cumsum([len(train) - 1 for train in trains])[:-1])
    return [
        train[0] + np.concatenate([[0], np.cumsum(piece)])
        for train, piece in zip(trains, pieces, strict=True)
    ]


def _slide_to_bursts(energy: Floats, train: Floats) -> Floats:
    """Move the marks to the circular mean of the energy within the cycles around them."""
    times = np.arange(max(int(train[0]), 0), min(int(train[-1]), len(energy)))
    index = np.arange(len(train))
    cycles = np.interp(times, train, index)
    nearest = np.rint(cycles).astype(np.intp)
    angle = (2 * np.pi * (cycles - nearest)).astype(np.float32)
    weight = energy[times]
    real, imaginary, total = (
        np.bincount(nearest, part, len(train))
        for part in (weight * np.cos(angle), weight * np.sin(angle), weight)
    )
    bursts = (real + 1j * imaginary) / np.sqrt(total + 1e-20)
    bursts = smooth(bursts, _DRIFT_CYCLES)
    turns = np.unwrap(np.angle(bursts)) / (2 * np.pi)
    drift = np.concatenate(
        [[0], np.cumsum(np.clip(np.diff(turns), -_FASTEST_DRIFT, _FASTEST_DRIFT))]
    )
    drift += np.angle(np.sum(bursts * np.exp(-2j * np.pi * drift))) / (2 * np.pi)
    phase = index - drift
    return np.asarray(np.interp(np.arange(np.ceil(phase[0]), phase[-1]), phase, train))
