"""Pitch change by pitch-synchronous overlap-add, done on the spectra of the grains.

Three things set it apart from the textbook's. Grains are cut and placed between samples, so
rounding adds no jitter. A new cycle is a blend of the two old ones around it, so none is repeated
or dropped. And a grain's spectrum may be warped on the way, which moves the formants together with
their phase. Sound that has no pitch is left as it is, sample for sample.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Floats, Ints, Spectra
from ivc_tools.dsp.fourier import fast_size, irfft, rfft
from ivc_tools.dsp.marks import Trains, cycles_from, place_marks
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.runs import Runs
from ivc_tools.dsp.sampling import add_frames, frames_at, hann, like_sized, windows

Unwarp = Callable[[Floats], Floats]
"""For each frequency of the output, the frequency of the input that it comes from."""

_RATIO_REACH = 2  # cycles on each side over which the pitch ratio is smoothed
_BLOCK = 192  # new cycles at a time
_ROOM = 2.2  # of the longest periods in a transform: a grain takes two, and a warp spreads it
_FRACTIONS = 64  # of a sample, to which a grain is placed


class _Cycles(NamedTuple):
    """The old cycles of all voiced runs, and the new ones. Times are in samples."""

    marks: Floats  # [old]
    periods: Floats  # [old, 2]
    new_marks: Floats  # [new]
    sources: Ints  # the old cycle before each
    weights: Floats  # of that one and the next, [new, 2]


def change_pitch(
    samples: Floats,
    rate: int,
    f0: Floats,
    new_f0: Floats,
    *,
    guide: Floats | None = None,
    unwarp: Unwarp | None = None,
    memory: Memory = ALONE,
) -> Floats:
    """Give `samples` the pitch `new_f0`, and keep their timing.

    The marks are placed on `guide`, when `samples` is a residual of that speech.
    """
    voiced = np.flatnonzero((f0 > 0) & (new_f0 > 0))
    old_mark, new_mark = memory.instant("old mark", rate), memory.instant("new mark", rate)
    trains = place_marks(samples if guide is None else guide, rate, f0, old_mark)
    if len(trains.marks) == 0 or len(voiced) == 0:
        return np.array(samples, np.float32)
    ratios = voiced * (FRAME_SHIFT * rate), new_f0[voiced] / f0[voiced].astype(float)
    cycles = _respace(trains, ratios, new_mark)
    memory.hand_on("old mark", cycles.marks, rate)
    memory.hand_on("new mark", cycles.new_marks, rate)
    output = _outside(trains.runs, cycles, len(samples))
    output *= samples
    longest = trains.runs.spread(np.maximum.reduceat(cycles.periods[:, 1], trains.runs.firsts))
    for some in like_sized(longest[cycles.sources], _BLOCK):
        _add_cycles(output, samples, rate, cycles, some, unwarp)
    return output


def _respace(trains: Trains, ratios: tuple[Floats, Floats], given: float | None) -> _Cycles:
    """Place the new marks. A run's first and last stay, and one falls at `given` if it can.

    `ratios` are instants, and the ratio of the new pitch to the old at each.
    """
    (marks, runs), periods = trains, trains.periods()
    ratio, inner = np.ones(len(marks)), runs.steps < runs.spread(runs.lengths - 1)
    middles = (marks + periods[:, 1] / 2)[inner]
    ratio[inner] = Runs(runs.lengths - 1).smooth(np.interp(middles, *ratios), _RATIO_REACH)
    phase = ratio.cumsum() - ratio  # in new cycles, at each old mark
    firsts, lasts = phase[runs.firsts], phase[runs.lasts]
    starts = firsts + trains.miss(phase - runs.spread(firsts), given)
    new = Runs(np.maximum(np.rint(lasts - starts), 1).astype(np.intp) + 1)
    wholes = new.spread(starts) + new.steps
    wholes[new.firsts], wholes[new.lasts] = firsts, lasts

    places = np.interp(wholes, phase, np.arange(len(marks)))
    sources = np.minimum(places, new.spread(runs.lasts - 1)).astype(np.intp)
    shares = places - sources
    weights = np.stack([1 - shares, shares]) / np.sqrt(ratio[sources])  # which keeps the power
    new_marks = marks[sources] + shares * periods[sources, 1]
    return _Cycles(marks, periods, new_marks, sources, weights.T.astype(np.float32))


def _outside(runs: Runs, cycles: _Cycles, length: int) -> Floats:
    """The share of each sample that is in no grain: none within a run, and a slope at each end."""
    shares, ends = np.ones(length, np.float32), np.column_stack([runs.firsts, runs.lasts])
    for first, last in np.ceil(cycles.marks[ends]).clip(0).astype(np.intp).tolist():
        shares[first:last] -= 1
    marks, periods = cycles.marks[ends.ravel()], cycles.periods[ends.ravel()]
    away = cycles_from(marks, periods, 2 * (int(periods.max()) + 2))
    beyond = (away < 0) == np.resize([True, False], (len(marks), 1))
    add_frames(shares, marks, -hann(away) * beyond)
    return shares


def _add_cycles(
    output: Floats, samples: Floats, rate: int, cycles: _Cycles, some: Ints, unwarp: Unwarp | None
) -> None:
    sources, new_marks = cycles.sources[some], cycles.new_marks[some]
    # The old cycles on each side of these. `np.union1d` is slower.
    old = sources[0] + np.flatnonzero(np.bincount(np.append(sources, sources + 1) - sources[0]))
    spectra = _grain_spectra(samples, cycles.marks[old], cycles.periods[old])
    if unwarp:
        below, share = _warp(spectra.shape[1], rate, unwarp)
        lower = spectra.take(below, axis=1)
        spectra = lower + share * (spectra.take(below + 1, axis=1) - lower)
    pairs = windows(spectra.view(np.float32), 2)[old.searchsorted(sources)]
    blend = np.einsum("nk,nkb->nb", cycles.weights[some], pairs).view(np.complex64)
    blend *= _delays(blend.shape[1], new_marks - np.rint(new_marks))
    add_frames(output, new_marks, irfft(blend))


def _grain_spectra(samples: Floats, marks: Floats, periods: Floats) -> Spectra:
    """The two windowed cycles around each mark, with the mark at time zero, [marks, bins]."""
    span = int(periods.max()) + 2
    grains = np.zeros((len(marks), size := fast_size(_ROOM * span)), np.float32)
    window = hann(cycles_from(marks, periods, 2 * span))
    middle = slice(size // 2 - span, size // 2 + span)
    np.multiply(frames_at(samples, marks, 2 * span), window, out=grains[:, middle])
    spectra = rfft(grains)
    spectra *= _delays(spectra.shape[1], np.rint(marks) - marks)
    return spectra


def _delays(bins: int, samples: Floats) -> Spectra:
    """Spectra that delay by those fractions of a sample, and by half a frame."""
    return _delay_table(bins)[np.rint(samples * _FRACTIONS).astype(np.intp) + _FRACTIONS // 2]


@cache
def _delay_table(bins: int) -> Spectra:
    omega = np.linspace(0, np.pi, bins)
    delays = np.linspace(-0.5, 0.5, _FRACTIONS + 1)[:, None] * (omega < np.pi)  # that bin is real
    return np.asarray(np.exp(-1j * omega * (delays + bins - 1)), np.complex64)


@lru_cache(64)
def _warp(bins: int, rate: int, unwarp: Unwarp) -> tuple[Ints, Spectra]:
    """The bin below each one's origin, and the share of the bin above."""
    origin = np.minimum(unwarp(np.linspace(0, rate / 2, bins)) * (2 * (bins - 1) / rate), bins - 1)
    below = np.minimum(origin.astype(np.intp), bins - 2)
    return below, (origin - below).astype(np.complex64)
