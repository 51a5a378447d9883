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
from ivc_tools.dsp.marks import place_marks
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import add_frames, frames_at, hann, smooth, windows

Unwarp = Callable[[Floats], Floats]
"""For each frequency of the output, the frequency of the input that it comes from."""

_RATIO_REACH = 2  # cycles on each side over which the pitch ratio is smoothed
_BLOCK = 96  # new cycles at a time
_ROOM = 2.8  # of the longest periods in a transform: a grain takes two, and a warp spreads it
_FRACTIONS = 64  # of a sample, to which a grain is placed


class _Cycles(NamedTuple):
    """The old cycles of all voiced runs, and the new ones. Times are in samples."""

    marks: Floats  # [old]
    reaches: Floats  # to the marks before and after, [old, 2]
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
    trains = place_marks(samples if guide is None else guide, rate, f0, memory.instant("old mark"))
    output = np.array(samples, np.float32)
    if not trains or len(voiced) == 0:
        return output
    ratios = voiced * FRAME_SHIFT, new_f0[voiced] / f0[voiced].astype(float)
    cycles = _plan(trains, rate, ratios, memory.instant("new mark"))
    memory.hand_on("old mark", cycles.marks / rate)
    memory.hand_on("new mark", cycles.new_marks / rate)
    for train in trains:
        _take_out(output, samples, train * rate)
    for start in range(0, len(cycles.sources), _BLOCK):
        _add_cycles(output, samples, rate, cycles, slice(start, start + _BLOCK), unwarp)
    return output


def _plan(
    trains: list[Floats], rate: int, ratios: tuple[Floats, Floats], given: float | None
) -> _Cycles:
    """`ratios` are instants, and the pitch ratio at each. A new mark falls at `given`, if it can."""
    places, gains, reaches, count = [], [], [], 0
    for train in trains:
        ratio = smooth(np.interp((train[:-1] + train[1:]) / 2, *ratios), _RATIO_REACH)
        place = _respace(train, ratio, given)
        before = np.minimum(place.astype(np.intp), len(ratio) - 1)
        places.append((count + before, place - before))
        gains.append(ratio[before] ** -0.5)  # keeps the power
        periods = train[1:] - train[:-1]
        reaches.append(np.concatenate([periods[:1], periods.repeat(2), periods[-1:]]))
        count += len(train)
    marks, reach = rate * np.concatenate(trains), rate * np.concatenate(reaches).reshape(-1, 2)
    sources, shares = map(np.concatenate, zip(*places, strict=True))
    weights = np.column_stack([1 - shares, shares]) * np.concatenate(gains)[:, None]
    new_marks = marks[sources] + shares * reach[sources, 1]
    return _Cycles(marks, reach.astype(np.float32), new_marks, sources, weights.astype(np.float32))


def _respace(train: Floats, ratio: Floats, given: float | None) -> Floats:
    """Where the new marks fall, counted in old cycles. The first and the last mark stay."""
    phase = np.zeros(len(train))
    phase[1:] = ratio.cumsum()
    miss = 0.0
    if given is not None and train[0] < given < train[-1]:
        miss = (float(np.interp(given, train, phase)) + 0.5) % 1 - 0.5
    steps = miss + np.arange(max(round(phase[-1] - miss), 1) + 1)
    steps[0], steps[-1] = 0, phase[-1]
    return np.asarray(np.interp(steps, phase, np.arange(len(phase))))


def _take_out(output: Floats, samples: Floats, marks: Floats) -> None:
    """Subtract what a run's windows hold: all between the marks, and a slope at each end."""
    rise, fall = marks[1] - marks[0], marks[-1] - marks[-2]
    edges = np.ceil([marks[0] - rise, marks[0], marks[-1], marks[-1] + fall])
    start, first, last, stop = edges.clip(0, len(samples)).astype(np.intp).tolist()
    share = np.ones(stop - start, np.float32)
    share[: first - start] = hann((np.arange(start, first) - marks[0]) / rise)
    share[last - start :] = hann((np.arange(last, stop) - marks[-1]) / fall)
    output[start:stop] -= share * samples[start:stop]


def _add_cycles(
    output: Floats, samples: Floats, rate: int, cycles: _Cycles, some: slice, unwarp: Unwarp | None
) -> None:
    sources, new_marks = cycles.sources[some], cycles.new_marks[some]
    old = slice(sources[0], sources[-1] + 2)
    spectra = _grain_spectra(samples, cycles.marks[old], cycles.reaches[old])
    if unwarp:
        below, share = _warp(spectra.shape[1], rate, unwarp)
        lower = spectra.take(below, axis=1)
        spectra = lower + share * (spectra.take(below + 1, axis=1) - lower)
    pairs = windows(spectra.view(np.float32), 2)[sources - sources[0]]
    blend = np.einsum("nk,nkb->nb", cycles.weights[some], pairs).view(np.complex64)
    blend *= _delays(blend.shape[1], new_marks - np.rint(new_marks))
    add_frames(output, new_marks, irfft(blend))


def _grain_spectra(samples: Floats, marks: Floats, reaches: Floats) -> Spectra:
    """The two windowed cycles around each mark, with the mark at time zero, [marks, bins]."""
    span, size = int(reaches.max()) + 2, fast_size(_ROOM * (reaches.max() + 2))
    early = (np.rint(marks) - marks).astype(np.float32)
    offsets = np.arange(-span, span, dtype=np.float32).reshape(2, span) + early[:, None, None]
    offsets /= reaches[:, :, None]
    grains = np.zeros((len(marks), size), np.float32)
    middle = grains[:, size // 2 - span : size // 2 + span]
    np.multiply(
        frames_at(samples, marks, 2 * span), hann(offsets).reshape(middle.shape), out=middle
    )
    spectra = rfft(grains)
    spectra *= _delays(spectra.shape[1], early)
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
