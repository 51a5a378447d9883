"""What real recordings hold beside speech. None of it is made as the training data is."""

import numpy as np
from scipy.signal import butter, fftconvolve, lfilter, sosfilt

RATE = 16000


def below(samples, sound, decibels):
    """The sound, so far below the samples."""
    return (sound * samples.std() / sound.std() * 10 ** (-decibels / 20)).astype(np.float32)


def hum(length, mains=50):
    phase = 2 * np.pi * mains * np.arange(length) / RATE
    return sum(np.sin(k * phase + k) / k for k in range(1, 12))


def room_tone(length, seed=0):
    return lfilter([1], [1, -0.9], np.random.default_rng(seed).normal(size=length))


def tune(length, seed=0):
    """Plucked strings, by Karplus and Strong's delay line."""
    rng, notes = np.random.default_rng(seed), []
    while sum(map(len, notes)) < length:
        period = round(RATE / 220 / 2 ** (rng.choice([0, 2, 4, 7, 9, 12, 14]) / 12))
        pluck = np.pad(rng.normal(size=period), (0, RATE // rng.choice([2, 4])))
        notes.append(lfilter([1], [1, *np.zeros(period - 1), -0.497, -0.497], pluck))
    return lfilter([1, -1], [1, -0.99], np.concatenate(notes)[:length])


def in_noise(samples):
    return samples + below(samples, room_tone(len(samples)), 15)


def in_a_room(samples):
    tail = np.random.default_rng(0).normal(size=RATE // 2) * np.logspace(0, -3, RATE // 2)
    response = np.concatenate([[1], np.zeros(100), 0.7 * tail / np.linalg.norm(tail)])
    return fftconvolve(samples, response)[: len(samples)].astype(np.float32)


def by_telephone(samples):
    line = sosfilt(butter(10, (300, 3400), "band", fs=RATE, output="sos"), samples)
    return (np.round(line * 32768) / 32768).astype(np.float32)
