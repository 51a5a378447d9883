"""Training the content encoder, to give the teacher's units from warped and spoilt speech."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.dsp.spectra import log_rms
from ivc_tools.models.content import INPUTS, PAIR, UNITS, log_mel, normalise
from ivc_tools.models.network import Network
from ivc_tools.training.damage import Backgrounds
from ivc_tools.training.descent import Loss, initialise, train
from ivc_tools.training.readings import Reading, draw_excerpts, draw_warps

_WIDTH, _DILATIONS = 256, (1, 2, 1, 3, 1, 4, 2, 1)
_BATCH, _LENGTH = 24, 100  # excerpts, and frames of content in each
_SPOILT_SHARE = 0.35
_WARP, _BEND = 0.13, 0.03
_COLOUR = 0.38  # of each of eight cepstra: a few words give a poor long-term spectrum
_FAINT_SHARE, _FAINTEST = 0.15, -1.5  # 17 dB: of two people, one is further from the microphone
_EMPTY_SHARE = 0.015  # of excerpts have a background and no speech
_QUIETEST = -6.0  # 52 dB below the speech level


def train_content(
    readings: Sequence[Reading],
    backgrounds: Backgrounds,
    steps: int,
    seed: int,
    report: Callable[[int, float], None],
) -> Network:
    rng = np.random.default_rng(seed)
    warps, answers = draw_warps(_WARP, _BEND, rng), [*map(_answers, readings)]
    pause = np.concatenate([x[x[:, -1] < _QUIETEST + 2.5] for x in answers]).mean(0, dtype=float)

    def example(number: int, rows: slice, frames: slice) -> tuple[Floats, Floats]:
        if rng.random() < _EMPTY_SHARE:
            noise = log_mel(backgrounds.draw(0), PAIR * _LENGTH)
            return normalise(noise), np.tile(pause, (_LENGTH, 1))
        recorded, *spoilt = readings[number].spectra
        heard = spoilt[rng.integers(len(spoilt))] if rng.random() < _SPOILT_SHARE else recorded
        spectra = heard[frames].astype(np.float32) @ rng.choice(warps)
        spectra += WHOLE.cosines(8) @ rng.normal(0, _COLOUR, 8)
        spectra += rng.uniform(_FAINTEST, 0) * (rng.random() < _FAINT_SHARE)
        return spectra, answers[number][rows]

    def next_batch() -> tuple[Floats, Loss]:
        excerpts = draw_excerpts(readings, _BATCH, _LENGTH, rng)
        examples = zip(*(example(*each) for each in excerpts), strict=True)
        inputs, wanted = (np.array(each, np.float32) for each in examples)
        return inputs.reshape(_BATCH, _LENGTH, INPUTS), partial(_squared_error, wanted)

    network = initialise(INPUTS, _WIDTH, UNITS + 2 * PAIR, _DILATIONS, rng)
    train(network, next_batch, steps, report, orthogonal=True)
    return replace(network, exit=network.exit[:, :UNITS], offsets=network.offsets[:UNITS])


def _answers(reading: Reading) -> Floats:
    """The units; and voicing and loudness, which help it learn but would give the speaker away."""
    voicing = np.where(reading.f0 > 0, 1.25, -1.25)
    loudness = np.maximum(log_rms(reading.envelopes.astype(np.float32)), _QUIETEST) + 2
    columns = [reading.units, voicing.reshape(-1, PAIR), loudness.reshape(-1, PAIR)]
    return np.hstack(columns, dtype=np.float16)


def _squared_error(wanted: Floats, outputs: Floats) -> tuple[float, Floats]:
    errors = outputs - wanted
    return float(np.square(errors).mean()), 2 * errors / errors.size
