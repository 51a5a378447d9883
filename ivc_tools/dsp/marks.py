"""Pitch marks: one instant in each glottal cycle, at the same point of every cycle.

Integrating F0 gives marks with the right spacing on average. Matching each cycle's waveform to
the next makes the spacing exact, to a fraction of a sample. A slow drift then slides the whole
train onto the cycles' bursts of energy.
"""

import numpy as np
import soxr

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import fast_size, irfft, rfft
from ivc_tools.dsp.pitch import FRAME_SHIFT, voiced_runs
from ivc_tools.dsp.sampling import frames_at, hann, smooth, windows

_RATE = 8000  # the harmonics that are worth aligning lie below 4 kHz
_SEARCH = 0.12  # of a period: how far a cycle's length may differ from the tracked one
_STRAY_COST = 0.3  # in correlation, at the edge of that search
_TRUST = (0.3, 0.6)  # a poorer match than this keeps the tracked period
_FASTEST_DRIFT = 0.02  # of a cycle in each cycle, so that sliding does not bend the pitch
_DRIFT_CYCLES = 8  # on each side, over which the place of the burst is averaged
_BLOCK = 128  # cycles at a time


def place_marks(samples: Floats, rate: int, f0: Floats, given: float | None = None) -> list[Floats]:
    """The marks of each voiced stretch, in seconds. Every stretch has at least two.

    A stretch that holds the instant `given` has a mark there.
    """
    trains = [train for run in voiced_runs(f0).tolist() if len(train := _integrate(f0, *run)) > 2]
    if not trains:
        return []
    low = soxr.resample(samples, rate, _RATE, "LQ")
    low /= max(np.abs(low).max(), 1e-20)
    here = np.rint(np.concatenate([train[:-1] for train in trains]))
    periods = np.concatenate([train[1:] - train[:-1] for train in trains])
    for start in range(0, len(here), _BLOCK):
        some = slice(start, start + _BLOCK)
        periods[some] = _matched_periods(low, here[some], periods[some])
    energy, taken, marks = np.square(low), 0, []
    for train in trains:
        train[1:] = train[0] + periods[taken : (taken := taken + len(train) - 1)].cumsum()
        drift = _drift_to_bursts(energy, train)
        phase = np.arange(len(train)) - drift
        if given is not None and train[0] < given * _RATE < train[-1]:
            phase -= _detour(train, phase, given * _RATE)
        marks.append(np.interp(np.arange(np.ceil(phase[0]), phase[-1]), phase, train) / _RATE)
    return [train for train in marks if len(train) > 1]


def _integrate(f0: Floats, first: int, last: int) -> Floats:
    """Marks one tracked period apart which cover a run, in samples."""
    cycles = np.zeros(last - first + 1)
    cycles[1:] = f0[first:last].cumsum(dtype=float) * FRAME_SHIFT
    frames = np.interp(np.arange(int(cycles[-1]) + 2), cycles, np.arange(first - 0.5, last))
    marks = frames * (FRAME_SHIFT * _RATE)
    marks[-1] = marks[-2] + _RATE / f0[last - 1]
    return marks


def _matched_periods(signal: Floats, here: Floats, periods: Floats) -> Floats:
    """The lag at which the cycle around each mark is most like the next."""
    step, scale = np.rint(periods), periods.astype(np.float32)[:, None]
    reach = int(_SEARCH * periods.max()) + 2
    size = fast_size(2 * (periods.max() + reach))
    # The cycle lies `reach` early in its frame, so that the lags count from zero.
    window = hann(np.arange(reach - size // 2, reach + size // 2, dtype=np.float32) / scale)
    frames, following = frames_at(signal, here + reach, size), frames_at(signal, here + step, size)
    this, lags = frames * window, np.arange(-reach, reach + 1)
    cross = irfft(rfft(this).conj() * rfft(following))[:, : len(lags)]
    power = irfft(rfft(window).conj() * rfft(np.square(following)))
    power = power[:, : len(lags)] + 1e-4 * power.max(axis=1, keepdims=True)
    own = np.vecdot(this, frames)[:, None] / size**0.5
    likeness = cross / np.sqrt(power * own + 1e-20)  # (cycles, lags)

    stray = (lags[1:-1] + (step - periods)[:, None]) / (_SEARCH * scale)
    scores = np.where(abs(stray) <= 1, likeness[:, 1:-1] - _STRAY_COST * stray**2, -np.inf)
    best = scores.argmax(axis=1)
    a, b, c = windows(likeness.ravel(), 3)[best + len(lags) * np.arange(len(best))].T
    vertex = np.clip(0.5 * (a - c) / np.minimum(a - 2 * b + c, -1e-9), -0.5, 0.5)
    return periods + np.interp(b, _TRUST, (0, 1)) * (step + lags[best + 1] + vertex - periods)


def _drift_to_bursts(energy: Floats, train: Floats) -> Floats:
    """The cycles from each mark to the circular mean of the energy in those around it."""
    first, last = max(int(train[0]), 0), min(int(train[-1]), len(energy))
    cycles = np.interp(np.arange(first, last, dtype=float), train, np.arange(len(train)))
    nearest = np.rint(cycles)
    angle, weight = (cycles - nearest).astype(np.float32) * (2 * np.pi), energy[first:last]
    parts = np.zeros((3, len(cycles) + 1), np.float32)
    parts[:, :-1] = weight * np.cos(angle), weight * np.sin(angle), weight
    starts = nearest.searchsorted(np.arange(len(train)))
    real, imaginary, total = np.add.reduceat(parts, starts, axis=1)
    bursts = smooth((real + 1j * imaginary) / np.sqrt(total + 1e-20), _DRIFT_CYCLES)
    turns = np.angle(bursts[1:] * bursts[:-1].conj()) / (2 * np.pi)
    drift = np.zeros(len(train))
    drift[1:] = turns.clip(-_FASTEST_DRIFT, _FASTEST_DRIFT).cumsum()
    return np.asarray(drift + np.angle(bursts @ np.exp(-2j * np.pi * drift)) / (2 * np.pi))


def _detour(train: Floats, phase: Floats, instant: float) -> Floats:
    """What to take from the phase so that it is whole at `instant`. It dies away after that."""
    miss = (np.interp(instant, train, phase) + 0.5) % 1 - 0.5
    room = _FASTEST_DRIFT * np.maximum(np.arange(len(train)) - train.searchsorted(instant), 0)
    return np.asarray(miss - np.clip(miss, -room, room))
