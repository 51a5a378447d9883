"""Made-up speakers, whose pitch and vocal tract are known: vowels from a source-filter model."""

import numpy as np
import soundfile
from scipy.signal import lfilter
from support import ROOT

DEMO = ROOT / "demo/speech"
"""Synthetic sentences in three voices, which are much nearer to real speech."""

VOWELS = [
    (730, 1090, 2440),
    (270, 2290, 3010),
    (300, 870, 2240),
    (530, 1840, 2480),
    (570, 840, 2410),
]


def utterance(f0, tract=1.0, seconds=1.5, rate=16000, seed=0):
    """Syllables around the pitch `f0`, between short pauses. `tract` scales the formants."""
    rng = np.random.default_rng(seed)
    length, parts = round(seconds * rate), []
    while sum(map(len, parts)) < length:
        size = round(rng.uniform(0.18, 0.3) * rate)
        contour = f0 * np.exp(np.linspace(*rng.normal(0, 0.1, 2), size))
        phase = 2 * np.pi * np.cumsum(contour) / rate
        harmonics = np.arange(1, 0.45 * min(rate, 16000) // contour.max())[:, None]
        sound = (np.cos(harmonics * phase) / harmonics).sum(axis=0) + rng.normal(0, 0.01, size)
        for formant in VOWELS[rng.integers(len(VOWELS))]:
            pole = np.exp((-np.pi * 110 + 2j * np.pi * formant * tract) / rate)
            sound = lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
        sound *= np.sqrt(np.hanning(size)) * rng.uniform(0.05, 0.1) / sound.std()
        parts += [np.zeros(round(0.05 * rate)), sound]
    return (np.concatenate(parts)[:length] + rng.normal(0, 3e-4, length)).astype(np.float32)


def synthetic_speaker(folder, f0, tract=1.0, count=3, seconds=1.5, rate=16000, seed=0):
    """Write FOLDER/NAME-0.wav and so on, where NAME is the folder's."""
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(count):
        samples = utterance(f0, tract, seconds, rate, seed=[seed, n])
        soundfile.write(folder / f"{folder.name}-{n}.wav", samples, rate)
    return folder


def synthetic_corpus(folder, speakers=8, count=3, seconds=1.5):
    """Write a tree with one folder a speaker, from a low voice to a high one."""
    for n, height in enumerate(np.linspace(0, 1, speakers)):
        f0, tract = 100 + 130 * height, 0.9 + 0.3 * height
        synthetic_speaker(folder / f"spk{n}", f0, tract, count, seconds, seed=100 + n)
    return folder
