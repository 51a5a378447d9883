"""F0 tracking: peaks of a centred, normalised cross-correlation, joined by a Viterbi search."""

from functools import reduce

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ivc_tools.arrays import Bools, Floats, Ints

FRAME_SHIFT = 0.005  # seconds; frame t is centred at t * FRAME_SHIFT
WIDE_RANGE = (50.0, 700.0)  # Hz, from a bass to a child
_HIGHEST = 1100.0  # Hz: a scream

_RATE = 8000  # the tracker's own rate, so that the input's rate does not matter
_HOP = round(_RATE * FRAME_SHIFT)
_BLOCK = 512  # frames at a time: memory stays flat and in cache
_CANDIDATES = 5
_CORNER = 900.0  # Hz; higher harmonics lose their likeness when the pitch moves
_LOWEST_HARMONICS, _THIN = 220.0, 0.04  # Hz, and their share of the amplitude

# Scores of the search, in units of correlation.
_VOICING_THRESHOLD = 0.5
_OCTAVE_BONUS = 0.03  # an octave: a periodic wave correlates at twice its period too
_STRAY_COST = 0.4  # an octave above the usual range, times the share that is not periodic
_BEHIND_DB = -12.0  # below the loud frames: a shout is louder, and a background is not
_SOFTNESS = 0.05  # adds to that share, for each decibel further down
_JUMP_COST = 1.2  # an octave between neighbouring frames
_SWITCH_COST = 0.5  # between voiced and unvoiced
_QUIET_DB = -28.0  # below the loud frames: from here down, voicing needs ever more evidence
_QUIET_COST = 0.04  # a decibel
_SHORTEST_RUN = 4  # frames
_STEADY_FRAMES, _STEADY = 13, 0.004  # no voice keeps its pitch so close for so long


def count_frames(length: int, rate: int) -> int:
    """The number of frames of a recording of `length` samples."""
    return int(length / (rate * FRAME_SHIFT)) + 1


def voiced_runs(f0: Floats) -> Ints:
    """The first and one-past-last frame of each stretch that has a pitch: (runs, 2)."""
    return np.flatnonzero(np.diff(f0 > 0, prepend=False, append=False)).reshape(-1, 2)


def bridged(f0: Floats) -> Floats:
    """ln F0, drawn straight across the frames that have none. It is 0 if none has any."""
    voiced = np.flatnonzero(f0)
    if len(voiced) == 0:
        return np.zeros(len(f0))
    return np.asarray(np.interp(np.arange(len(f0)), voiced, np.log(f0[voiced])))


def track_pitch(
    samples: Floats,
    rate: int,
    f0_range: tuple[float, float] | None = None,
    *,
    loud_only: bool = False,
) -> Floats:
    """F0 in Hz for each frame, and 0 where there is none.

    Above the speaker's usual range, it takes a clearer and louder period to be believed.
    """
    floor, ceiling = f0_range or WIDE_RANGE
    frames = count_frames(len(samples), rate)
    if len(samples) == 0 or np.ptp(samples) == 0:
        return np.zeros(frames, np.float32)

    longest = int(_RATE / floor) + 2
    width = max(longest, 2 * _HOP)
    span = width + 2 * longest
    band = np.pad(_voice_band(samples, rate, floor), (span // 2, span + _HOP))
    taper = np.sqrt(np.hanning(width + 2)[1:-1]).astype(np.float32)
    segments = sliding_window_view(band, span)[::_HOP][:frames]
    powers = np.correlate(np.square(band), taper)
    powers = sliding_window_view(powers, 2 * longest + 1)[::_HOP][:frames]

    energy = powers[:, longest] + 1e-16
    level = 10 * np.log10(energy / _loud_level(energy) + 1e-12)

    blocks = []
    for start in range(0, frames, _BLOCK):
        some = slice(start, start + _BLOCK)
        correlation = _correlate(segments[some], powers[some], taper)
        blocks.append(_pick_peaks(correlation, level[some], floor, ceiling))
    frequency, strength = (np.concatenate(part) for part in zip(*blocks, strict=True))

    unvoiced = _VOICING_THRESHOLD + _QUIET_COST * np.maximum(_QUIET_DB - level, 0)
    f0 = _best_path(frequency, strength, unvoiced)
    for first, last in voiced_runs(f0 * _unwavering(f0)):
        if level[first:last].max() < _BEHIND_DB:
            f0[first:last] = 0
    for first, last in voiced_runs(f0):
        if last - first < _SHORTEST_RUN:
            f0[first:last] = 0
    return np.where(level > _BEHIND_DB, f0, 0) if loud_only else f0


def find_range(f0: Floats) -> tuple[float, float]:
    """The range in which to search a speaker's F0, from the loud frames of a wide search.

    Quartiles shrug off the octave errors of that first pass, and no hum or bass line is that loud.
    """
    voiced = f0[f0 > 0]
    if len(voiced) == 0:
        return WIDE_RANGE
    lower, median, upper = map(float, np.percentile(voiced, [25, 50, 75]))
    return max(0.57 * lower, 0.42 * median, 0.8 * WIDE_RANGE[0]), 1.85 * upper


def _voice_band(samples: Floats, rate: int, floor: float) -> Floats:
    """The low harmonics at the tracker's rate and a fixed level, without rumble or offset."""
    centred = (samples - samples.mean()) / np.ptp(samples)
    low = soxr.resample(centred.astype(np.float32), rate, _RATE, "LQ")
    size = fft.next_fast_len(len(low) + _RATE // 10, real=True)
    hertz = fft.rfftfreq(size, 1 / _RATE).astype(np.float32)
    rise = np.square(np.square(hertz / np.float32(0.9 * floor)))
    gain = rise / (1 + rise) / (1 + np.square(hertz / _CORNER))
    spectrum = fft.rfft(low, size) * gain
    whole = np.linalg.norm(spectrum)
    # By telephone, a formant would pass for the pitch. Rectifying brings the fundamental back.
    if np.linalg.norm(spectrum[hertz < _LOWEST_HARMONICS]) < _THIN * whole:
        rectified = fft.rfft(np.abs(fft.irfft(spectrum, size))) * gain
        spectrum += rectified * (whole / np.linalg.norm(rectified))
    return np.asarray(fft.irfft(spectrum, size)[: len(low)], np.float32)


def _correlate(segments: Floats, powers: Floats, taper: Floats) -> Floats:
    """Each segment's middle against what lies a lag before and after it, [frames, lags].

    `powers` are those under the taper, at each of its places in a segment.
    """
    size, longest = fft.next_fast_len(segments.shape[1], real=True), powers.shape[1] // 2
    middles = fft.rfft(segments[:, longest : longest + len(taper)] * taper, size)
    cross = fft.irfft(middles.conj() * fft.rfft(segments, size), size)[:, : powers.shape[1]]
    powers = np.maximum(powers, 1e-5 * powers.max(axis=1, keepdims=True) + 1e-16)  # FFT rounding
    likeness = cross / np.sqrt(powers * powers[:, longest, None])
    after, before = likeness[:, longest:], likeness[:, longest::-1]
    # The mean centres the estimate; the better side keeps the first and last periods voiced.
    return np.asarray(0.3 * (after + before) + 0.4 * np.maximum(after, before))


def _pick_peaks(
    correlation: Floats, level: Floats, floor: float, ceiling: float
) -> tuple[Floats, Floats]:
    """The frequencies and scores of each frame's best peaks: (frames, candidates) twice."""
    left, middle, right = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    rows, columns = np.nonzero((middle > left) & (middle >= right) & (middle > 0))
    a, b, c = left[rows, columns], middle[rows, columns], right[rows, columns]
    offset = 0.5 * (a - c) / ((a - b) + (c - b))  # the vertex of a parabola
    hertz = _RATE / (columns + 1 + offset)
    height = b - 0.25 * (a - c) * offset
    score = height + _OCTAVE_BONUS * np.log2(hertz / floor)
    doubt = np.maximum(1 - height, 0) + _SOFTNESS * np.maximum(_BEHIND_DB - level[rows], 0)
    score -= _STRAY_COST * np.maximum(np.log2(hertz / ceiling), 0) * doubt
    score[(hertz < floor) | (hertz > _HIGHEST)] = -np.inf

    # Peaks come by frame. Each goes into the next free column of its frame's row.
    place = np.arange(len(rows)) - np.searchsorted(rows, rows)
    shape = len(correlation), max(place.max(initial=0) + 1, _CANDIDATES)
    frequencies, scores = np.full(shape, floor, np.float32), np.full(shape, -np.inf, np.float32)
    frequencies[rows, place], scores[rows, place] = hertz, score
    best = np.argsort(-scores, axis=1)[:, :_CANDIDATES]
    return np.take_along_axis(frequencies, best, 1), np.take_along_axis(scores, best, 1)


def _unwavering(f0: Floats) -> Bools:
    """The frames of a hum or a note."""
    around = sliding_window_view(np.pad(f0, _STEADY_FRAMES - 1), _STEADY_FRAMES)
    steady = np.ptp(around, axis=1) < _STEADY * around[:, 0]
    return np.asarray(sliding_window_view(steady, _STEADY_FRAMES).any(axis=1))


def _loud_level(energy: Floats) -> float:
    """The energy of loud speech, moved neither by a click nor by long silence."""
    audible = energy[energy >= 1e-4 * energy.max()]
    return float(np.percentile(audible, 90))


def _best_path(frequency: Floats, strength: Floats, unvoiced: Floats) -> Floats:
    """Viterbi search over the candidates and one last state, which has no pitch."""
    frames, candidates = frequency.shape
    octaves = np.log2(frequency)
    # gain[t, j, i]: the score of state j at frame t + 1, reached from state i
    gain = np.full((frames - 1, candidates + 1, candidates + 1), -_SWITCH_COST, np.float32)
    gain[:, :-1, :-1] = -_JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    gain[:, -1, -1] = 0
    local = np.column_stack([strength - unvoiced[:, None], np.zeros(frames, np.float32)])
    gain += local[1:, :, None]

    total = _running_best(local[0], gain)
    back = (gain + total[:-1, None, :]).argmax(axis=2).tolist()
    path = [int(total[-1].argmax())]
    for choices in reversed(back):
        path.append(choices[path[-1]])
    states = np.column_stack([frequency, np.zeros(frames, np.float32)])
    return np.asarray(states[np.arange(frames), path[::-1]], np.float32)


def _running_best(start: Floats, gain: Floats) -> Floats:
    """The best score of each state at each frame, [frames, states].

    Two steps make one, by a max-plus product. So every other frame's scores come from a search of
    half the length, and the frames between them follow all at once.
    """
    total = np.empty((len(gain) + 1, len(start)))
    total[0] = start
    first, second = gain[::2], gain[1::2]
    if len(second):
        paths = (second[:, :, k, None] + first[: len(second), None, k] for k in range(len(start)))
        total[::2] = _running_best(start, reduce(np.maximum, paths))
    total[1::2] = reduce(np.maximum, (first + total[:-1:2, None]).transpose(2, 0, 1))
    return total
