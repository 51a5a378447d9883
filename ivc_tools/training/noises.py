"""Made-up sounds that are not speech, at the analysis rate and any level, to train on."""

import numpy as np
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import RATE

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 2, 4, 7, 9))  # semitones
_TABLE = 2048  # samples in one cycle of a note


def wander(length: int, points: int | np.integer, rng: np.random.Generator) -> Floats:
    """A curve through so many random values, of deviation 1."""
    return np.interp(np.linspace(0, points - 1, length), range(points), rng.normal(size=points))


def colour(samples: Floats, tilt: float, ripple: float, rng: np.random.Generator) -> Floats:
    """Filter by the power `tilt` of frequency, and by a random curve of `ripple` nepers."""
    octaves = np.log2(1 + fft.rfftfreq(len(samples), 1 / RATE) / 50)
    points = rng.integers(3, 20)
    curve = np.interp(octaves, np.linspace(0, octaves[-1], points), rng.normal(0, ripple, points))
    gain = np.exp(curve + tilt * np.log(2) * octaves).astype(np.float32)
    return np.asarray(fft.irfft(fft.rfft(samples) * gain, len(samples)), np.float32)


def room_tone(length: int, rng: np.random.Generator) -> Floats:
    """From hiss to rumble; now and then it swells, as wind and traffic do."""
    noise = colour(rng.standard_normal(length, np.float32), rng.uniform(-1.3, 0.2), 0.5, rng)
    swell = wander(length, 2 + length * rng.integers(1, 5) // RATE, rng)
    return np.asarray(noise * np.exp(rng.choice([0, 0, 0.2, 0.7]) * swell), np.float32)


def hum(length: int, rng: np.random.Generator) -> Floats:
    """The mains and its harmonics, or a motor's at any pitch."""
    f0 = rng.choice([50, 60, 100, 120, rng.uniform(40, 400), rng.uniform(400, 3000)])
    return _tone(f0 * np.exp(0.001 * wander(length, 4, rng)), _timbre(rng))


def clatter(length: int, rng: np.random.Generator) -> Floats:
    """Knocks, clicks and clinks."""
    sound = np.zeros(length, np.float32)
    for start in rng.integers(length, size=1 + length * rng.integers(1, 5) // RATE):
        _add(sound, start, _strike(rng) * np.exp(rng.normal(0, 0.7)))
    return sound


def music(length: int, rng: np.random.Generator) -> Floats:
    """One to five instruments that share a scale and a beat, and perhaps drums."""
    beat = round(rng.uniform(0.1, 0.4) * RATE)
    scale = np.add.outer(12 * np.arange(7), _SCALES[rng.integers(len(_SCALES))]).ravel()
    pitches = rng.uniform(40, 80) * 2 ** (scale / 12)
    sound = np.zeros(length, np.float32)
    for _ in range(rng.choice([1, 1, 2, 3, 4, 5])):
        sound += _melody(length, beat, pitches[pitches < 2500], rng) * np.exp(rng.normal(0, 0.5))
    if rng.random() < 0.35:  # as a section plays: many at once, none quite in tune or in time
        clock = np.arange(length)
        lags = (30 * wander(length, 12, rng) + rng.integers(400) for _ in range(4))
        sound += sum(np.interp(clock - lag, clock, sound) for lag in lags)
    sound *= np.exp(rng.choice([0, 0.5, 1.2]) * wander(length, 5, rng))
    for _ in range(rng.choice([0, 0, 1, 3])):
        drum = _strike(rng) * sound.std() * 2 * np.exp(rng.normal(0, 0.7))
        for start in range(beat * rng.integers(4), length, beat * rng.choice([1, 2, 4])):
            _add(sound, start, drum)
    return sound


def _melody(length: int, beat: int, pitches: Floats, rng: np.random.Generator) -> Floats:
    timbre, sound = _timbre(rng), np.zeros(length, np.float32)
    attack, release = np.exp(rng.uniform(np.log(0.002), np.log([0.15, 0.4])))  # seconds
    decay = rng.choice([0, rng.uniform(0.5, 10)])  # nepers a second
    vibrato, unsteady = rng.choice([0, 0, 0.005, 0.015]), rng.choice([0, 0, 0.002])
    start, step = 0, rng.integers(len(pitches))
    pace, rests = rng.choice([1, 1, 2, 4]), rng.choice([0, 0.1, 0.4])
    while start < length:
        held = beat * pace * rng.choice([1, 1, 2, 3])
        times = np.arange(round(held * rng.uniform(0.7, 1) + release * RATE)) / RATE
        step = np.clip(step + rng.integers(-3, 4), 0, len(pitches) - 1)
        bend = vibrato * np.sin(2 * np.pi * rng.uniform(4.5, 7) * times)
        f0 = pitches[step] * (1 + bend + unsteady * wander(len(times), 8, rng))
        shape = np.minimum(times / attack, 1) * np.minimum(times[::-1] / release, 1) ** 2
        dull = np.exp(-2 * decay * times)  # a struck note loses its high partials first
        note = dull * _tone(f0, timbre) + (1 - dull) * _tone(f0, timbre / range(1, len(timbre) + 1))
        _add(sound, start, note * shape * np.exp(-decay * times) * (rng.random() > rests))
        start += held
    return sound


def _timbre(rng: np.random.Generator) -> Floats:
    """The amplitudes of some harmonics."""
    harmonics = np.arange(1, 1 + rng.choice([1, 3, 5, 8, 15, 40, 100]))
    amplitudes = harmonics ** -rng.uniform(0, 2)
    amplitudes *= np.exp(rng.choice([0, 0.3, 1]) * rng.normal(size=len(harmonics)))
    amplitudes[1::2] *= rng.choice([1, 1, 0.1])
    return np.asarray(amplitudes / np.linalg.norm(amplitudes))


def _tone(f0: Floats, timbre: Floats) -> Floats:
    audible = timbre[: int(RATE / 2 / f0.max())]
    cycle = fft.irfft(np.append(0, 1j * audible), _TABLE) * _TABLE / 2
    phase = np.cumsum(f0) * (_TABLE / RATE) % _TABLE
    return np.asarray(np.interp(phase, range(_TABLE + 1), np.append(cycle, cycle[0])), np.float32)


def _strike(rng: np.random.Generator) -> Floats:
    """Noise or a few stray partials, which die away."""
    times = np.arange(RATE // 2, dtype=np.float32) / RATE
    if rng.random() < 0.6:
        sound = colour(rng.standard_normal(len(times), np.float32), rng.uniform(-2, 1), 1, rng)
    else:
        partials = np.exp(rng.uniform(np.log(60), np.log(7000), (rng.integers(1, 7), 1)))
        sound = np.sin(2 * np.pi * partials * times).sum(axis=0)
    return np.asarray(sound / sound.std() * np.exp(-times * 6 * 35 ** rng.random()), np.float32)


def _add(sound: Floats, start: int, part: Floats) -> None:
    place = sound[start : start + len(part)]
    place += part[: len(place)]
