"""F0 tracking: peaks of a centred, normalised cross-correlation, joined by a Viterbi search."""

from functools import cache

import numpy as np
import soxr

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.dsp.fourier import fast_size, irfft, rfft
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.sampling import percentile, stretch_of, windows
from ivc_tools.dsp.viterbi import best_states

FRAME_SHIFT = 0.005  # seconds; frame t is centred at t * FRAME_SHIFT
WIDE_RANGE = (50.0, 700.0)  # Hz, from a bass to a child
_HIGHEST = 1100.0  # Hz: a scream

_RATE = 8000  # the tracker's own rate, so that the input's rate does not matter
_HOP = round(_RATE * FRAME_SHIFT)
_BLOCK = 512  # frames at a time: memory stays flat and in cache
_FEW = 40  # frames, of which one search is faster than two
_CANDIDATES = 5
_CORNER = 900.0  # Hz; higher harmonics lose their likeness when the pitch moves
_LOWEST_HARMONICS, _THIN = 220.0, 0.04  # Hz, and their share of the amplitude
# Strides of the search. The frames between are searched only where the others leave a doubt.
THOROUGH, QUICK = 1, 3
_PLAINLY_VOICED, _PLAINLY_UNVOICED = 0.2, -0.1  # by the best candidate's score
_SMOOTH = 0.07  # octaves: the most that such a candidate moves
_HOPELESS = 1.2  # a frame that needs this correlation to be voiced is not searched at all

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
    voiced = np.concatenate([[False], f0 > 0, [False]])
    return np.flatnonzero(voiced[1:] != voiced[:-1]).reshape(-1, 2)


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
    stride: int = QUICK,
    memory: Memory = ALONE,
) -> Floats:
    """F0 in Hz for each frame, and 0 where there is none.

    Above the speaker's usual range, it takes a clearer and louder period to be believed.
    """
    floor, ceiling = f0_range or WIDE_RANGE
    frames = count_frames(len(samples), rate)
    if len(samples) == 0 or not (scale := float(np.ptp(samples))):
        return np.zeros(frames, np.float32)

    longest = int(_RATE / floor) + 2
    width = max(longest, 2 * _HOP)
    size, lead = fast_size(width + 2 * longest), width // 2 + longest
    band = _voice_band((samples - samples.mean()) / scale, rate, floor)
    band = stretch_of(band, -lead, _HOP * (frames - 1) + size - lead)
    segments = windows(band, size, _HOP)
    powers = windows(_powers(band, width), 2 * longest + 1, _HOP)[:frames]

    energy = scale**2 * (powers[:, longest].astype(float) + 1e-16)
    level = 10 * np.log10(energy / _loud_level(memory.pooled("loudness", energy)) + 1e-12)
    unvoiced = _VOICING_THRESHOLD + _QUIET_COST * np.maximum(_QUIET_DB - level, 0)

    frequency = np.full((_CANDIDATES, frames), floor, np.float32)
    strength = np.full_like(frequency, -np.inf)

    def search(chosen: Bools) -> None:
        hopeful = np.flatnonzero(chosen & (unvoiced < _HOPELESS))
        for some in (hopeful[at : at + _BLOCK] for at in range(0, len(hopeful), _BLOCK)):
            correlation = _correlate(segments[some], powers[some], _taper(width))
            frequency[:, some], scores = _pick_peaks(correlation, level[some], floor, ceiling)
            strength[:, some] = scores - unvoiced[some]

    if frames <= _FEW:
        stride = THOROUGH
    search(coarse := np.arange(frames) % stride == 0)
    doubtful = _doubtful(frequency[0, coarse], strength[0, coarse]).repeat(stride)[:frames]
    search(doubtful & ~coarse)
    f0 = _track_through(np.flatnonzero(coarse | doubtful), frequency, strength)

    for first, last in voiced_runs(f0 * _unwavering(f0)).tolist():
        if level[first:last].max() < _BEHIND_DB:
            f0[first:last] = 0
    for first, last in voiced_runs(f0).tolist():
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
    """The low harmonics at the tracker's rate, without rumble."""
    low = soxr.resample(np.asarray(samples, np.float32), rate, _RATE, "LQ")
    size = fast_size(len(low) + _RATE // 10)
    hertz = np.arange(size // 2 + 1, dtype=np.float32) * (_RATE / size)
    rise = np.square(np.square(hertz / np.float32(0.9 * floor)))
    gain = rise / (1 + rise) / (1 + np.square(hertz / _CORNER))
    spectrum = rfft(stretch_of(low, 0, size)) * gain
    whole = np.linalg.norm(spectrum)
    # By telephone, a formant would pass for the pitch. Rectifying brings the fundamental back.
    if np.linalg.norm(spectrum[: hertz.searchsorted(_LOWEST_HARMONICS)]) < _THIN * whole:
        rectified = rfft(np.abs(irfft(spectrum))) * gain
        spectrum += rectified * (whole / np.linalg.norm(rectified))
    return irfft(spectrum)[: len(low)]


@cache
def _taper(width: int) -> Floats:
    return np.sqrt(np.hanning(width + 2)[1:-1]).astype(np.float32)


def _powers(band: Floats, width: int) -> Floats:
    """The power under the taper, from each sample on. BLAS does this faster than `correlate`."""
    tapers = _shifted_tapers(width)
    squares = np.square(stretch_of(band, 0, len(band) + len(tapers)))
    return np.ravel(np.ascontiguousarray(windows(squares, *tapers.shape)) @ tapers)


@cache
def _shifted_tapers(width: int, count: int = 96) -> Floats:
    return windows(np.pad(_taper(width), count - 1), count)[:, ::-1].copy()


def _correlate(segments: Floats, powers: Floats, taper: Floats) -> Floats:
    """Each segment's middle against what lies a lag before and after it, [frames, lags].

    `powers` are those under the taper, at each of its places in a segment.
    """
    size, longest = segments.shape[1], powers.shape[1] // 2
    middles = np.zeros_like(segments)
    np.multiply(segments[:, longest : longest + len(taper)], taper, out=middles[:, : len(taper)])
    products = rfft(middles).conj()
    products *= rfft(segments)
    np.maximum(powers, 1e-5 * powers.max(axis=1, keepdims=True) + 1e-16, out=powers)  # rounding
    powers *= powers[:, longest, None] / size
    likeness = irfft(products)[:, : powers.shape[1]] / np.sqrt(powers, out=powers)
    after, before = likeness[:, longest:].copy(), likeness[:, longest::-1].copy()
    # The mean centres the estimate; the better side keeps the first and last periods voiced.
    return np.asarray(0.3 * (after + before) + 0.4 * np.maximum(after, before))


def _pick_peaks(
    correlation: Floats, level: Floats, floor: float, ceiling: float
) -> tuple[Floats, Floats]:
    """The frequencies and scores of each frame's best peaks: (candidates, frames) twice."""
    flat, (frames, lags) = correlation.ravel(), correlation.shape
    peaks = np.zeros(correlation.shape, bool)
    peaks.ravel()[1:-1] = (flat[1:-1] > flat[:-2]) & (flat[1:-1] >= flat[2:]) & (flat[1:-1] > 0)
    peaks[:, 0] = peaks[:, -1] = False
    found = np.flatnonzero(peaks)
    rows = found // lags
    a, b, c = flat[found - 1], flat[found], flat[found + 1]
    offset = 0.5 * (a - c) / ((a - b) + (c - b))  # the vertex of a parabola
    hertz = _RATE / ((found - lags * rows).astype(np.float32) + offset)
    height = b - 0.25 * (a - c) * offset
    score = height + _OCTAVE_BONUS * np.log2(hertz / floor)
    doubt = np.maximum(1 - height, 0) + (_SOFTNESS * np.maximum(_BEHIND_DB - level, 0))[rows]
    score -= _STRAY_COST * np.maximum(np.log2(hertz / ceiling), 0) * doubt
    score[(hertz < floor) | (hertz > _HIGHEST)] = -np.inf

    # Peaks come by frame. Each goes into the next free column of its frame's row.
    place = np.arange(len(rows)) - rows.searchsorted(np.arange(frames))[rows]
    shape = frames, max(place.max(initial=0) + 1, _CANDIDATES)
    frequencies, scores = np.full(shape, floor, np.float32), np.full(shape, -np.inf, np.float32)
    frequencies[rows, place], scores[rows, place] = hertz, score
    best = np.argsort(-scores, axis=1)[:, :_CANDIDATES].T + shape[1] * np.arange(frames)
    return frequencies.take(best), scores.take(best)


def _doubtful(frequency: Floats, strength: Floats) -> Bools:
    """From each frame's best candidate: whether anything may happen before the next frame."""
    voiced, unvoiced = strength > _PLAINLY_VOICED, strength < _PLAINLY_UNVOICED
    smooth = voiced[:-1] & voiced[1:] & (abs(np.log2(frequency[1:] / frequency[:-1])) < _SMOOTH)
    return np.append(~(smooth | unvoiced[:-1] & unvoiced[1:]), True)


def _track_through(searched: Ints, frequency: Floats, strength: Floats) -> Floats:
    """F0 at every frame. One that was searched also stands for those beside it that were not."""
    steps = np.append(1, searched[1:] - searched[:-1])
    weights = (steps + np.append(steps[1:], 1)).astype(np.float32) / 2
    path = _best_path(frequency[:, searched], weights * strength[:, searched])
    f0 = np.interp(np.arange(frequency.shape[1]), searched, np.where(path > 0, path, np.nan))
    return np.fmax(f0, 0).astype(np.float32)


def _unwavering(f0: Floats) -> Bools:
    """The frames of a hum or a note."""
    reach = _STEADY_FRAMES - 1
    around = windows(stretch_of(f0, -reach, len(f0) + reach), len(f0) + reach)
    steady = np.ptp(around, axis=0) < _STEADY * around[0]
    return np.asarray(windows(steady, len(f0)).any(axis=0))


def _loud_level(energy: Floats) -> float:
    """The energy of loud speech, moved neither by a click nor by long silence."""
    shares = energy / energy.max()
    return float(energy.max() * percentile(shares[shares >= 1e-4], 90))


def _best_path(frequency: Floats, strength: Floats) -> Floats:
    """Viterbi search over the candidates and one last state, which has no pitch and scores 0."""
    candidates, frames = frequency.shape
    octaves, nothing = np.log2(frequency), np.zeros(frames, np.float32)
    jumps = abs(octaves[:, None, 1:] - octaves[:, :-1])
    gain = np.full((candidates + 1, candidates + 1, frames - 1), -_SWITCH_COST, np.float32)
    gain[:-1, :-1] = -_JUMP_COST * jumps
    gain[:-1] += strength[:, None, 1:]
    gain[-1, -1] = 0
    states = best_states(np.append(strength[:, 0], 0), gain)
    return np.asarray(np.vstack([frequency, nothing])[states, np.arange(frames)])
