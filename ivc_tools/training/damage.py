"""What rooms, microphones and lines do to sound, drawn at random, at the analysis rate."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import RATE
from ivc_tools.dsp.stft import hop_length, istft, stft
from ivc_tools.training import noises

_SHARES = (0.24, 0.2, 0.35, 0.14, 0.07)  # of room tone, babble, music, hum and clatter
_HOP = hop_length(RATE)
_SLOWEST_FALL = 10 ** (-19.5 / 10)  # of power, in 32 ms
_KEPT = 7000  # sounds
_LEAST_RANGE = 10 ** (33 / 10)  # of power, from a clean utterance's pauses to its loud frames


def clean_enough(samples: Floats) -> bool:
    """Whether an utterance can stand for undamaged speech."""
    if len(samples) < RATE:
        return False
    quiet, loud = np.percentile(
        samples[: len(samples) // 400 * 400].reshape(-1, 400).var(1), [8, 90]
    )
    return bool(loud > _LEAST_RANGE * quiet)


def without_floor(samples: Floats) -> Floats:
    """An utterance less its own steady noise, at a level of 1."""
    spectra = stft(samples, _HOP)
    power = np.square(np.abs(spectra))
    energy = power.sum(axis=1)
    floor = power[energy <= np.percentile(energy, 8)].mean(axis=0)
    gain = np.clip(1 - 3 * floor / (smooth(power, 1) + 1e-20), 0.05, 1)
    return at_level(istft(spectra * gain, _HOP, len(samples)), 0)


def dry_enough(samples: Floats) -> bool:
    """Whether its sounds can stop as quickly as they do in a studio."""
    power = np.square(np.abs(stft(samples, _HOP // 2)[:, 5:64])).sum(axis=1) + 1e-12  # to 4 kHz
    return bool(np.percentile(power[4:] / power[:-4], 3) < _SLOWEST_FALL)


def reverberate(samples: Floats, rng: np.random.Generator) -> Floats:
    """In a room with a reverberation time of 0.15 to 1 s, from near or far."""
    length = round(rng.uniform(0.15, 1) * RATE)
    noise, decay = rng.standard_normal(length, np.float32), np.logspace(0, -3, length)
    low = noises.colour(noise, -1, 0.3, rng)
    # Walls and air take the high frequencies first.
    response = noise * decay ** rng.uniform(1, 2) + rng.choice([0, 1]) * low / low.std() * decay
    response[: rng.integers(20, 200)] = 0
    echoes = rng.integers(20, 600, rng.integers(6))
    response[echoes] += rng.normal(0, 0.2, len(echoes)) * np.linalg.norm(response)
    response *= 10 ** (-rng.uniform(-4, 14) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = fft.next_fast_len(len(samples) + length, real=True)
    room = fft.rfft((response / np.linalg.norm(response)).astype(np.float32), size)
    return np.asarray(fft.irfft(fft.rfft(samples, size) * room, size)[: len(samples)])


def narrow(samples: Floats, rng: np.random.Generator) -> Floats:
    """Through a telephone line, or a codec that drops the top of the band, [..., N]."""
    hertz = np.maximum(fft.rfftfreq(samples.shape[-1], 1 / RATE), 1)
    low, high, nyquist = rng.uniform(150, 400), rng.uniform(3000, 4000), 4000.0
    if rng.random() < 0.35:
        low, nyquist = rng.choice([20, low]), rng.choice([4000, rng.uniform(4000, 7000)])
        high = nyquist
    rise, fall = 2 * rng.integers(2, 9), 2 * rng.integers(4, 14)  # twice Butterworth's orders
    gain = ((1 + (low / hertz) ** rise) * (1 + (hertz / high) ** fall)) ** -0.5
    gain *= 10 ** np.interp(hertz / nyquist, (0.93, 1), (0, -rng.uniform(4, 7)))
    spectra = fft.rfft(samples) * gain.astype(np.float32)
    return np.asarray(fft.irfft(spectra, samples.shape[-1]))


def excerpt(samples: Floats, length: int, rng: np.random.Generator) -> Floats:
    """From anywhere in the samples, which are repeated if they are too few."""
    start = rng.integers(max(len(samples) - length, 0) + 1)
    return np.resize(samples[start : start + length], length)


def at_level(samples: Floats, decibels: float) -> Floats:
    """With that RMS level."""
    return samples * np.float32(10 ** (decibels / 20) / (samples.std() + 1e-12))


class Backgrounds:
    """Whatever may be heard behind a speaker. The babble is made of the speech that is given.

    Sounds are kept and used again, since each takes longer to make than to train on.
    """

    def __init__(self, speech: Sequence[Floats], length: int, rng: np.random.Generator) -> None:
        self._speech, self._length, self._rng = speech, length, rng
        self._kinds = (noises.room_tone, self._babble, _music, noises.hum, noises.clatter)
        self._kept: dict[tuple[int, int], Floats] = {}

    def draw(self, decibels: float) -> Floats:
        """One or two kinds of sound, at an RMS level."""
        rng = self._rng
        kinds = rng.choice(len(self._kinds), rng.integers(1, 3), p=_SHARES)
        return at_level(np.sum([self._sound(k) * rng.uniform(0.3, 1) for k in kinds], 0), decibels)

    def room_tone(self, decibels: float) -> Floats:
        return at_level(self._sound(0), decibels)

    def _sound(self, kind: int) -> Floats:
        key = kind, int(self._rng.integers(int(_KEPT * _SHARES[kind])))
        if key not in self._kept:
            self._kept[key] = at_level(self._kinds[kind](self._length, self._rng), 0)
        return self._kept[key]

    def _babble(self, length: int, rng: np.random.Generator) -> Floats:
        talkers = rng.integers(len(self._speech), size=rng.integers(6, 20))
        voices = [excerpt(self._speech[k], length, rng) for k in talkers]
        return np.asarray(np.sum([np.roll(x, rng.integers(length)) for x in voices], axis=0))


def spoil(samples: Floats, backgrounds: Backgrounds, rng: np.random.Generator) -> Floats:
    """At a level of 1, with any of a room, a background, clipping and a narrow band; or none."""
    samples = at_level(samples, 0)
    if rng.random() < 0.35:
        samples = reverberate(samples, rng)
    if rng.random() < 0.4:
        samples = samples + np.resize(backgrounds.draw(rng.uniform(-30, -5)), len(samples))
    if rng.random() < 0.08:
        limit = rng.uniform(1.5, 4)
        samples = np.clip(samples, -limit, limit)
    if rng.random() < 0.3:  # and rounded, or what the filter lets through would give the rest away
        rounding = rng.standard_normal(len(samples), np.float32)
        samples = narrow(samples, rng) + at_level(rounding, rng.uniform(-85, -50))
    return samples


def _music(length: int, rng: np.random.Generator) -> Floats:
    piece = noises.colour(noises.music(length, rng), rng.normal(0, 0.5), rng.choice([0, 0.8]), rng)
    for _ in range(rng.integers(3)):
        piece = reverberate(piece, rng)
    return piece
