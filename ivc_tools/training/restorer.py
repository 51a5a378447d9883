"""Training the restorer, on pairs of clean and spoilt envelopes."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import soxr

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.conversion.methods.refined.frames import FLOOR, speech_level
from ivc_tools.conversion.speech import find_speech
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.spectra import GRID, RATE, STRIDE, measure_envelopes
from ivc_tools.models.detector import sigmoid
from ivc_tools.models.network import Network
from ivc_tools.models.restorer import INPUTS, OUTPUTS, features, first_guess, split
from ivc_tools.training.damage import (
    Backgrounds,
    at_level,
    clean_enough,
    dry_enough,
    spoil,
    without_floor,
)
from ivc_tools.training.descent import Loss, initialise, train
from ivc_tools.training.noises import colour

_WIDTH, _DILATIONS = 192, (1, 2, 4, 8, 16, 2, 1)
_BATCH, _LENGTH = 12, 128  # examples, and frames in each
_VIEWS = 4  # of each frame, on average: it takes as long to make one as to learn from it twice
_COLUMNS = INPUTS + 1 + len(GRID) + 1
_SOUND = 51200  # samples of background
_QUIET = (-5.0, -2.5)  # from 43 to 22 dB below the speech level, frames come to matter fully


def train_restorer(
    utterances: Sequence[Floats], steps: int, seed: int, report: Callable[[int, float], None]
) -> Network:
    """The utterances are at `RATE`. It goes by the built-in detector, so train that first."""
    rng = np.random.default_rng(seed)
    speech = [at_level(each, 0) for each in utterances if clean_enough(each)]
    backgrounds = Backgrounds(speech, _SOUND, rng)
    speech = list(filter(dry_enough, speech))
    table = np.empty((max(steps * _BATCH // _VIEWS, 2) * _LENGTH, _COLUMNS), np.float16)
    filled = 0
    while filled < len(table):
        rows = _example(speech[rng.integers(len(speech))], backgrounds, rng)[: len(table) - filled]
        table[filled : filled + len(rows)] = rows
        filled += len(rows)

    def next_batch() -> tuple[Floats, Loss]:
        starts = rng.integers(len(table) - _LENGTH, size=(_BATCH, 1))
        batch = table[starts + np.arange(_LENGTH)].astype(np.float32)
        return batch[..., :INPUTS], partial(_loss, batch[..., INPUTS:])

    network = initialise(INPUTS, _WIDTH, OUTPUTS, _DILATIONS, rng)
    train(network, next_batch, steps, report)
    return network


def _loss(answers: Floats, outputs: Floats) -> tuple[float, Floats]:
    """Robust least squares. The voicing and the variances learn beside it, by their likelihood."""
    (voiced, truth, weights), (voicing, changes, log_variances) = split(answers), split(outputs)
    errors = changes - truth
    lengths = np.sqrt(0.05 + np.mean(np.square(errors), axis=-1, keepdims=True))
    squares = np.square(errors - errors.mean(axis=1, keepdims=True))  # a steady error is a colour
    by_variance = np.maximum(1 - (squares + 0.01) * np.exp(-log_variances), -10)
    gradient = np.dstack([8 * (sigmoid(voicing) - voiced), errors / lengths, 0.15 * by_variance])
    return float(np.mean(weights * lengths)), weights * gradient / truth.size


def _example(samples: Floats, backgrounds: Backgrounds, rng: np.random.Generator) -> Floats:
    """For each frame: the network's inputs, what it should give, and how much that matters."""
    read = soxr.resample(samples, rng.choice([1, 1, 1.04, 1.08, 1.13]) * RATE, RATE)
    read = colour(read[: len(read) // 2048 * 2048], rng.normal(0, 0.1), 0.15, rng)
    clean = without_floor(read)
    speech = find_speech(spoil(clean if rng.random() < 0.6 else read, backgrounds, rng), RATE)
    if len(speech.voice) < RATE // 2:
        return np.empty((0, _COLUMNS))
    clean = clean[speech.inside]
    true_f0, f0 = (track_pitch(x, RATE)[::STRIDE] for x in (clean, speech.voice))
    truth = measure_envelopes(clean, true_f0)
    heard, voice = (measure_envelopes(x, f0) for x in (speech.heard, speech.voice))
    level = speech_level(WHOLE.energy(voice), f0 > 0)
    heard, voice, truth = (np.maximum(x - level, FLOOR) for x in (heard, voice, truth))
    weights = np.interp(WHOLE.energy(truth), _QUIET, (0.2, 1))
    change = first_guess(truth) - first_guess(voice)
    return np.column_stack([features(heard, voice, f0), true_f0 > 0, change, weights])
