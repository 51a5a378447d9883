"""Training the decoder, to give envelopes from their content and their speaker's timbre."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.persona import extended
from ivc_tools.conversion.methods.refined.band import WIDEST
from ivc_tools.dsp.pitch import bridged
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import log_rms
from ivc_tools.models.content import PAIR, UNITS, encode
from ivc_tools.models.decoder import (
    INPUTS,
    OUTPUTS,
    features,
    measure_timbre,
    timbre_code,
    to_outputs,
)
from ivc_tools.models.detector import sigmoid
from ivc_tools.models.network import Network
from ivc_tools.training.damage import clean_enough
from ivc_tools.training.descent import Loss, initialise, train
from ivc_tools.training.readings import Reading, draw_excerpts, draw_warps

_WIDTH, _DILATIONS = 256, (1, 2, 1, 3, 1)
_BATCH, _LENGTH = 48, 48  # excerpts, and frames of content in each
# What is left of the speaker in the content must be of no use to it.
_WARP, _BEND = 0.1, 0.02
_NOISE, _NOISE_REACH = 0.9, 3  # on each unit, before it is smoothed over about a phoneme
_SPOILT_SHARE = 0.2
_QUIET = (-5.0, -2.5)  # from 43 to 22 dB below the speech level, frames come to matter fully


def train_decoder(
    readings: Sequence[Reading], steps: int, seed: int, report: Callable[[int, float], None]
) -> Network:
    """It goes by the built-in content encoder, so train that first."""
    rng = np.random.default_rng(seed)
    readings = [each for each in readings if clean_enough(each.samples.astype(np.float32))]
    warps, speakers = draw_warps(_WARP, _BEND, rng), groupby(readings, lambda x: x.speaker)
    examples = [each for _, own in speakers for each in _examples([*own], warps, rng)]

    def next_batch() -> tuple[Floats, Loss]:
        excerpts = draw_excerpts(readings, _BATCH, _LENGTH, rng)
        inputs = np.array([examples[k][0][rows] for k, rows, _ in excerpts], np.float32)
        answers = np.array([examples[k][1][frames] for k, _, frames in excerpts], np.float32)
        noise = smooth(rng.standard_normal((_LENGTH, _BATCH, UNITS), np.float32), _NOISE_REACH)
        inputs[..., :UNITS] += _NOISE * noise.swapaxes(0, 1)
        return inputs, partial(_loss, answers)

    network = initialise(INPUTS, _WIDTH, OUTPUTS, _DILATIONS, rng)
    train(network, next_batch, steps, report, orthogonal=True)
    return network


def _examples(
    readings: list[Reading], warps: Floats, rng: np.random.Generator
) -> list[tuple[Floats, Floats]]:
    """For each of a speaker's readings: the inputs; and the weight, voicing and wanted outputs."""
    envelopes = [extended(each.envelopes[:, WIDEST.points], WIDEST) for each in readings]
    f0 = np.concatenate([each.f0 for each in readings])
    timbre, usual = measure_timbre(np.concatenate(envelopes), f0 > 0), np.log(f0[f0 > 0]).mean()
    examples = []
    for reading, own in zip(readings, envelopes, strict=True):
        heard = reading.spectra[int(rng.random() < _SPOILT_SHARE)].astype(np.float32)
        units = encode(heard @ rng.choice(warps))
        inputs = features(units, bridged(reading.f0), usual, timbre_code(timbre))
        weights = np.interp(log_rms(own), _QUIET, (0.25, 1))
        answers = np.column_stack([weights, reading.f0 > 0, to_outputs(own, timbre[0])])
        examples.append((inputs.astype(np.float16), answers.astype(np.float16)))
    return examples


def _loss(answers: Floats, outputs: Floats) -> tuple[float, Floats]:
    """Robust least squares. The voicing learns beside it, by its likelihood."""
    weights, voiced, wanted = np.split(answers, [1, 2], axis=-1)
    voicing, cepstra = np.split(outputs.reshape(_BATCH, PAIR * _LENGTH, -1), [1], axis=-1)
    errors = cepstra - wanted
    lengths = np.sqrt(0.08 + np.mean(np.square(errors), axis=-1, keepdims=True))
    gradient = weights * np.dstack([3 * (sigmoid(voicing) - voiced), errors / lengths])
    return float(np.mean(weights * lengths)), gradient.reshape(outputs.shape) / errors.size
