"""Pitch change by pitch-synchronous overlap-add, done on the spectra of the grains.

Three things set it apart from the textbook's. Grains are cut and placed between samples, so
rounding adds no jitter. A new cycle is a blend of the two old ones around it, so none is repeated
or dropped. And a grain's spectrum may be warped on the way, which moves the formants together with
their phase. Sound that has no pitch is left as it is, sample for sample.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.marks import place_marks
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import add_frames, frames_at, hann, smooth

Unwarp = Callable[[Floats], Floats]
"""For each frequency of the output, the frequency of the input that it comes from."""

_RATIO_REACH = 2  # cycles on each side over which the pitch ratio is smoothed
_BLOCK = 128  # new cycles at a time


def change_pitch(
    samples: Floats,
    rate: int,
    f0: Floats,
    new_f0: Floats,
    *,
    guide: Floats | None = None,
    unwarp: Unwarp | None = None,
) -> Floats:
    """Give `samples` the pitch `new_f0`, and keep their timing.

    The marks are placed on `guide`, when `samples` is a residual of that speech.
    """
    voiced = np.flatnonzero((f0 > 0) & (new_f0 > 0))
    if len(voiced) == 0:
        return np.array(samples, np.float32)
    instants, ratios = voiced * (FRAME_SHIFT * rate), new_f0[voiced] / f0[voiced].astype(float)
    rebuilt, untouched = np.zeros(len(samples), np.float32), np.ones(len(samples), np.float32)
    for train in place_marks(samples if guide is None else guide, rate, f0):
        marks = train * rate
        ratio = smooth(np.interp((marks[:-1] + marks[1:]) / 2, instants, ratios), _RATIO_REACH)
        _add_cycles(rebuilt, samples, rate, marks, ratio, unwarp)
        _take_windows(untouched, marks)
    return rebuilt + untouched * samples


def _respace(ratio: Floats) -> Floats:
    """Where the new marks fall, counted in old cycles. The first and the last mark stay."""
    phase = np.concatenate([[0], np.cumsum(ratio)])
    steps = np.append(np.arange(max(round(phase[-1]), 1)), phase[-1])
    return np.asarray(np.interp(steps, phase, np.arange(len(phase))))


def _add_cycles(
    output: Floats, samples: Floats, rate: int, marks: Floats, ratio: Floats, unwarp: Unwarp | None
) -> None:
    """Add one voiced run at its new pitch. `ratio` has one value for each old cycle."""
    periods = np.pad(np.diff(marks), 1, "edge")  # mark k lies between periods k and k + 1
    places = _respace(ratio)
    for start in range(0, len(places), _BLOCK):
        place = places[start : start + _BLOCK]
        before = np.minimum(place.astype(np.intp), len(ratio) - 1)
        first, last = before[0], before[-1] + 2
        spectra = _grain_spectra(samples, marks[first:last], periods[first : last + 1])
        if unwarp:
            spectra = _warp(spectra, rate, unwarp)
        share = (place - before).astype(np.float32)[:, None]
        blend = (1 - share) * spectra[before - first] + share * spectra[before - first + 1]
        blend *= (ratio[before, None] ** -0.5).astype(np.float32)  # keeps the power
        new_marks = marks[before] + (place - before) * periods[before + 1]
        grains = fft.irfft(_delay(blend, new_marks - np.rint(new_marks)))
        add_frames(output, new_marks, fft.fftshift(grains, axes=1))


def _grain_spectra(samples: Floats, marks: Floats, periods: Floats) -> NDArray[np.complex64]:
    """The two windowed cycles around each mark, with the mark at time zero, [marks, bins]."""
    half = fft.next_fast_len(int(2 * periods.max()) + 2, real=True)  # twice the room, to warp in
    early = (np.rint(marks) - marks).astype(np.float32)
    span = min(int(periods.max()) + 2, half)
    offsets = np.arange(-span, span, dtype=np.float32) + early[:, None]
    reach = periods.astype(np.float32)[:, None]
    window = hann(offsets / np.where(offsets < 0, reach[:-1], reach[1:]))
    grains = np.zeros((len(marks), 2 * half), np.float32)
    grains[:, -span:], grains[:, :span] = np.hsplit(frames_at(samples, marks, 2 * span) * window, 2)
    return _delay(fft.rfft(grains), early)


def _delay(spectra: NDArray[np.complex64], samples: Floats) -> NDArray[np.complex64]:
    """Delay each row by a fraction of a sample. The Nyquist bin, which is real, stays."""
    omega = np.linspace(0, -np.pi, spectra.shape[1], dtype=np.float32)
    omega[-1] = 0
    angle = samples.astype(np.float32)[:, None] * omega
    turn = np.empty_like(spectra)
    turn.real, turn.imag = np.cos(angle), np.sin(angle)
    return spectra * turn


def _warp(spectra: NDArray[np.complex64], rate: int, unwarp: Unwarp) -> NDArray[np.complex64]:
    top = spectra.shape[1] - 1
    origin = unwarp(np.linspace(0, rate / 2, top + 1)) * (2 * top / rate)
    below = np.minimum(origin.astype(np.intp), top - 1)
    share = (origin - below).astype(np.float32)
    return np.asarray((1 - share) * spectra[:, below] + share * spectra[:, below + 1])


def _take_windows(untouched: Floats, marks: Floats) -> None:
    """Subtract the sum of a run's windows: one between the marks, and a slope at each end."""
    rise, fall = marks[1] - marks[0], marks[-1] - marks[-2]
    times = np.arange(max(int(marks[0] - rise), 0), min(int(marks[-1] + fall) + 1, len(untouched)))
    outside = np.maximum((marks[0] - times) / rise, (times - marks[-1]) / fall)
    untouched[times] -= hann(np.maximum(outside, 0))
