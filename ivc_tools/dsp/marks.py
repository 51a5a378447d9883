"""Pitch marks: one instant in each glottal cycle, at the same point of every cycle.

Integrating F0 gives marks with the right spacing on average. Matching each cycle's waveform to
the next makes the spacing exact, to a fraction of a sample. A slow drift then slides the whole
train onto the cycles' bursts of energy.
"""

from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import as_strided

from ivc_tools.arrays import Floats, Ints
from ivc_tools.dsp.pitch import FRAME_SHIFT, voiced_runs
from ivc_tools.dsp.runs import Runs
from ivc_tools.dsp.sampling import frames_at, hann, like_sized

_RATE = 8000  # the harmonics that are worth aligning lie below 4 kHz
_SEARCH = 0.12  # of a period: how far a cycle's length may differ from the tracked one
_STRAY_COST = 0.3  # in correlation, at the edge of that search
_TRUST = (0.3, 0.6)  # a poorer match than this keeps the tracked period
_FASTEST_DRIFT = 0.02  # of a cycle in each cycle, so that sliding does not bend the pitch
_DRIFT_CYCLES = 8  # on each side, over which the place of the burst is averaged
_BLOCK = 256  # cycles at a time


class Trains(NamedTuple):
    """The marks of voiced stretches, at least two to each."""

    marks: Floats  # in samples
    runs: Runs

    def periods(self) -> Floats:
        """From each mark to the one before and the one after, [marks, 2]. An end has only one."""
        periods = np.empty((len(self.marks), 2), np.float32)
        periods[1:, 0] = periods[:-1, 1] = self.marks[1:] - self.marks[:-1]
        periods[self.runs.firsts, 0] = periods[self.runs.firsts, 1]
        periods[self.runs.lasts, 1] = periods[self.runs.lasts, 0]
        return periods

    def miss(self, phase: Floats, instant: float | None) -> Floats:
        """For the run that holds `instant`, how far its phase there is from whole. Others get 0."""
        misses, (marks, runs) = np.zeros(len(self.runs.lengths)), self
        if instant is not None:
            for run in np.flatnonzero(
                (marks[runs.firsts] < instant) & (instant < marks[runs.lasts])
            ):
                own = slice(runs.firsts[run], runs.lasts[run] + 1)
                misses[run] = (np.interp(instant, marks[own], phase[own]) + 0.5) % 1 - 0.5
        return misses


def cycles_from(marks: Floats, periods: Floats, size: int) -> Floats:
    """For each sample of `frames_at` those marks, how many cycles it lies from its own."""
    offsets = np.arange(-size // 2, size // 2, dtype=np.float32).reshape(2, -1)
    offsets = offsets + (np.rint(marks) - marks).astype(np.float32)[:, None, None]
    offsets /= periods[:, :, None]
    return offsets.reshape(len(marks), size)


def place_marks(samples: Floats, rate: int, f0: Floats, given: float | None = None) -> Trains:
    """A stretch that holds the sample `given` has a mark there."""
    rough, periods, runs = _integrate(f0)
    if len(rough) == 0:
        return Trains(rough, runs)
    low = soxr.resample(samples, rate, _RATE, "LQ")
    low /= max(np.abs(low).max(), 1e-20)
    blocks = like_sized(periods, _BLOCK)
    for some in blocks:
        periods[some] = _matched(low, np.rint(rough[some]), periods[some])
    trains = Trains(runs.spread(rough[runs.firsts]) + runs.sums_before(periods), runs)
    phase = runs.steps - _drift_to_bursts(np.square(low), trains, blocks)
    if given is not None:
        phase -= _detour(trains, phase, given * _RATE / rate)

    starts = np.ceil(phase[runs.firsts])
    counts = (np.ceil(phase[runs.lasts]) - starts).astype(np.intp)
    apart = 2 * runs.firsts  # so that the phase rises from run to run
    kept = Runs(counts[counts > 1])
    wholes = kept.spread((starts + apart)[counts > 1]) + kept.steps
    marks = np.interp(wholes, phase + runs.spread(apart), trains.marks)
    return Trains(marks * (rate / _RATE), kept)


def _integrate(f0: Floats) -> tuple[Floats, Floats, Runs]:
    """Marks one tracked period apart which cover each run, in samples, and those periods."""
    cycles = np.append(0, np.where(f0 > 0, f0.astype(float) * FRAME_SHIFT, 1).cumsum())
    edges = voiced_runs(f0)
    counts = (cycles[edges[:, 1]] - cycles[edges[:, 0]]).astype(np.intp) + 2
    (firsts, ends), runs = edges[counts > 2].T, Runs(counts[counts > 2])
    frames = np.interp(runs.spread(cycles[firsts]) + runs.steps, cycles, np.arange(len(cycles)))
    marks = (frames - 0.5) * (FRAME_SHIFT * _RATE)
    periods = np.roll(marks, -1) - marks
    periods[runs.lasts - 1] = periods[runs.lasts] = _RATE / f0[ends - 1]
    return marks, periods, runs


def _matched(signal: Floats, here: Floats, periods: Floats) -> Floats:
    """The lag at which the cycle around each mark is most like the next."""
    step, scale = np.rint(periods), periods.astype(np.float32)[:, None]
    half, reach = int(periods.max()) + 1, int(_SEARCH * periods.max()) + 2
    lags, window = np.arange(-reach, reach + 1), hann(np.arange(-half, half, dtype="f") / scale)
    this = frames_at(signal, here, 2 * half)
    following = frames_at(signal, here + step, 2 * (half + reach))

    def at_lags(weights: Floats, rows: Floats) -> Floats:
        shifted = as_strided(rows, (len(rows), len(lags), 2 * half), (*rows.strides, rows.itemsize))
        return np.asarray(np.vecdot(shifted, weights[:, None]))

    power, windowed = at_lags(window, np.square(following)), this * window
    power += 1e-4 * power.max(axis=1, keepdims=True)
    power *= np.vecdot(windowed, this)[:, None]
    likeness = at_lags(windowed, following) / np.sqrt(power + 1e-20)  # (cycles, lags)

    stray = (lags[1:-1] + (step - periods)[:, None]) / (_SEARCH * scale)
    scores = np.where(abs(stray) <= 1, likeness[:, 1:-1] - _STRAY_COST * stray**2, -np.inf)
    best = 1 + scores.argmax(axis=1)
    a, b, c = likeness[np.arange(len(best)), best + np.arange(-1, 2)[:, None]]
    vertex = (0.5 * (a - c) / np.minimum(a - 2 * b + c, -1e-9)).clip(-0.5, 0.5)
    trust = np.interp(b, _TRUST, (0, 1))
    return np.asarray(periods + trust * (step + lags[best] + vertex - periods))


def _drift_to_bursts(energy: Floats, trains: Trains, blocks: list[Ints]) -> Floats:
    """The cycles from each mark to the circular mean of the energy in those around it."""
    (marks, runs), periods = trains, trains.periods()
    limits = np.full((2, len(marks), 1), np.float32(0.5))  # of each one's part, before and after
    limits[0, runs.firsts] = limits[1, runs.lasts] = 0
    bursts = np.empty(len(marks), complex)
    for some in blocks:
        size = 2 * (int(periods[some].max()) // 2 + 2)
        cycles, weights = (
            cycles_from(marks[some], periods[some], size),
            frames_at(energy, marks[some], size),
        )
        weights *= (-limits[0, some] <= cycles) & (cycles < limits[1, some])
        cycles *= np.float32(2 * np.pi)
        bursts[some] = np.vecdot(weights, np.cos(cycles)) + 1j * np.vecdot(weights, np.sin(cycles))
        bursts[some] /= np.sqrt(weights.sum(axis=1) + 1e-20)
    bursts = runs.smooth(bursts, _DRIFT_CYCLES)
    turns = np.angle(np.roll(bursts, -1) * bursts.conj()) / (2 * np.pi)
    drift = runs.sums_before(turns.clip(-_FASTEST_DRIFT, _FASTEST_DRIFT))
    left = np.add.reduceat(bursts * np.exp(-2j * np.pi * drift), runs.firsts)
    return np.asarray(drift + runs.spread(np.angle(left) / (2 * np.pi)))


def _detour(trains: Trains, phase: Floats, instant: float) -> Floats:
    """What to take from the phase so that it is whole at `instant`. It dies away after that."""
    miss = trains.runs.spread(trains.miss(phase, instant))
    room = _FASTEST_DRIFT * trains.runs.sums_before(1.0 * (trains.marks > instant))
    return np.asarray(miss - miss.clip(-room, room))
