"""Training the speech detector, on clean speech that is mixed with made-up backgrounds."""

from collections.abc import Callable, Sequence

import numpy as np
import soxr

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import power_of
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.psola import change_pitch
from ivc_tools.dsp.sampling import interpolation, smooth
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT, STRIDE, apply_gains, measure_envelopes
from ivc_tools.dsp.stft import stft
from ivc_tools.models.detector import HOP, INPUTS, OUTPUTS, band_power, features, sigmoid
from ivc_tools.models.network import Network
from ivc_tools.training.damage import (
    Backgrounds,
    at_level,
    clean_enough,
    excerpt,
    narrow,
    reverberate,
    without_floor,
)
from ivc_tools.training.descent import Loss, initialise, train
from ivc_tools.training.noises import colour, wander

_WIDTH, _DILATIONS = 112, (1, 2, 4, 8, 16, 32, 1)
_BATCH, _LENGTH = 8, 200 * HOP  # examples, and samples in each
_AUDIBLE = 10 ** (-33 / 10)  # of the mean power: a frame of speech has more


def train_detector(
    utterances: Sequence[Floats], steps: int, seed: int, report: Callable[[int, float], None]
) -> Network:
    """The utterances are at `RATE`."""
    rng = np.random.default_rng(seed)
    speech = [without_floor(each) for each in utterances if clean_enough(each)]
    backgrounds = Backgrounds(list(speech), _LENGTH, rng)
    speech += [
        vary(excerpt(each, _LENGTH, rng), rng)
        for vary, stride in ((_raised, 7), (_held, 8), (_syllables, 17))
        for each in speech[::stride]
    ]

    def next_batch() -> tuple[Floats, Loss]:
        examples = [_example(speech, backgrounds, rng) for _ in range(_BATCH)]
        inputs, truth, weights = (np.stack(each) for each in zip(*examples, strict=True))
        weights /= weights.size

        def cross_entropy(logits: Floats) -> tuple[float, Floats]:
            losses = np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits))) - truth * logits
            return float(np.vdot(weights, losses)), weights * (sigmoid(logits) - truth)

        return inputs, cross_entropy

    network = initialise(INPUTS, _WIDTH, OUTPUTS, _DILATIONS, rng)
    train(network, next_batch, steps, report)
    return network


def _example(
    speech: Sequence[Floats], backgrounds: Backgrounds, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The network's inputs, what it should give for them, and how much each output matters."""
    speed = rng.choice([1, 1, 0.8, 0.9, 1.1, 1.2, 1.35])
    voice = excerpt(speech[int(rng.integers(len(speech)))], round(_LENGTH * speed) + 1, rng)
    voice = soxr.resample(voice, speed * RATE, RATE, "LQ")[:_LENGTH]
    voice = colour(voice, rng.normal(0.1, 0.3), 0.4, rng) * np.exp(0.4 * wander(_LENGTH, 4, rng))
    voice = at_level(voice.astype(np.float32), 0)
    cut = rng.integers(_LENGTH)
    gaps = slice(0), slice(cut), slice(cut, None), slice(None)
    voice[gaps[rng.choice(len(gaps), p=(0.54, 0.11, 0.11, 0.24))]] = 0
    if rng.random() < 0.3:
        voice = reverberate(voice, rng)
    background = backgrounds.room_tone(rng.uniform(-75, -30))
    if rng.random() < 0.85:
        sound = backgrounds.draw(rng.triangular(-42, -12, 5))
        sound[gaps[rng.choice(len(gaps), p=(0.76, 0.12, 0.12, 0))]] = 0
        background += sound
    if rng.random() < 0.15:
        voice, background = narrow(np.stack([voice, background]), rng)

    parts = stft(voice, HOP), stft(background, HOP)
    own, other, mixed = (band_power(power_of(each)) for each in (*parts, parts[0] + parts[1]))
    speaking = smooth((own.sum(axis=1) > _AUDIBLE * HOP**2).astype(np.float32), 2) > 0.3
    loudness = (mixed / (mixed.mean() + 1e-30)) ** 0.2  # loud bands matter more
    return (
        features(mixed),
        np.column_stack([speaking, own / (own + other + 1e-30)]),
        np.column_stack([np.full(len(own), 6, np.float32), loudness]),
    )


def _raised(samples: Floats, rng: np.random.Generator) -> Floats:
    """As high as a shout or a child's voice, which read speech lacks."""
    f0 = track_pitch(samples, RATE)
    return change_pitch(samples, RATE, f0, np.minimum(f0 * rng.uniform(1.3, 2.8), 800))


def _held(samples: Floats, rng: np.random.Generator) -> Floats:
    """Drawn out as in a call or a hesitation, by a source-filter vocoder."""
    f0 = track_pitch(samples, RATE)[::STRIDE]
    frames = np.arange(len(f0), dtype=float)
    slowly = interpolation(frames, frames / rng.uniform(1, 5) + rng.uniform(0, len(f0) / 3)).T
    instants = np.arange(len(samples)) / (SHIFT * RATE)
    voiced = np.interp(instants, frames, slowly @ (f0 > 0))
    known = np.flatnonzero(f0 if f0.any() else 1 + f0)
    contour = slowly @ np.interp(frames, known, np.maximum(f0[known], 60)) * rng.uniform(0.8, 2.2)
    contour *= np.exp(rng.choice([0.015, 0.015, 0.08]) * wander(len(f0), 30, rng))
    pulses = _pulses(np.minimum(np.interp(instants, frames, contour), 900))
    source = voiced * pulses + (1.05 - voiced) * rng.normal(size=len(samples))
    envelopes = measure_envelopes(samples, f0)
    return apply_gains(source, RATE, slowly @ envelopes, GRID)


def _syllables(samples: Floats, rng: np.random.Generator) -> Floats:
    """Lone vowels with gaps between them, as in laughter or a phonetician's list."""
    f0 = track_pitch(samples, RATE)[::STRIDE]
    envelopes = measure_envelopes(samples, f0)
    vowels = np.argsort(envelopes[:, :40].max(axis=1) + 10 * (f0 > 0))[-60:]
    centre, parts = 85 * 4 ** rng.random(), []
    for row in rng.choice(vowels, 20):
        length = round(rng.uniform(0.12, 0.45) * RATE)
        pulses = _pulses(centre * np.exp(0.1 * wander(length, rng.integers(2, 4), rng)))
        held = np.tile(envelopes[row], (int(length / (SHIFT * RATE)) + 1, 1))
        vowel = apply_gains(pulses * np.hanning(length) ** rng.uniform(0.2, 1), RATE, held, GRID)
        parts += [vowel, np.zeros(round(rng.uniform(0.02, 0.15) * RATE), np.float32)]
    return colour(np.concatenate(parts)[: len(samples)], rng.uniform(-1, 0), 0, rng)


def _pulses(f0: Floats) -> Floats:
    """Equal harmonics up to half the rate, for an F0 at each sample."""
    phase, count = np.pi * np.cumsum(f0) / RATE, 2 * (RATE / 2 // f0) + 1
    return np.asarray((np.sin(count * phase) / np.sin(phase) - 1) / np.sqrt(count))
