"""Training the speaker encoder, to pick out each excerpt's partner from among other speakers'."""

from collections.abc import Callable, Sequence

import numpy as np
import soxr

from ivc_tools.arrays import Floats
from ivc_tools.conversion.prosody import describe_pitch
from ivc_tools.conversion.speech import find_speech
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.spectra import RATE
from ivc_tools.models.encoder import INPUTS, OUTPUTS, features
from ivc_tools.models.network import Network
from ivc_tools.training.damage import Backgrounds, spoil
from ivc_tools.training.descent import Loss, initialise, train
from ivc_tools.training.noises import wander

_WIDTH, _DILATIONS = 128, (1, 2, 3, 1)
_SPEAKERS, _LENGTH = 32, 48  # in a batch, and frames in each one's two excerpts
_SPEEDS = (0.88, 1.0, 1.12)  # each makes another speaker
_SPREADS = (0.1, 0.2, 1.0)  # of ln F0 in a batch: voices of one pitch are the hard ones
_PIECES = 32  # for each speaker, each spoilt in its own way
_PIECE = 51200  # samples
_SHARPNESS = 16.0  # of the softmax over cosines


def train_encoder(
    speakers: Sequence[Sequence[Floats]],
    steps: int,
    seed: int,
    report: Callable[[int, float], None],
) -> Network:
    """Each speaker's utterances are at `RATE`. It goes by the built-in detector."""
    rng = np.random.default_rng(seed)
    joined = [np.concatenate([find_speech(x, RATE).heard for x in each]) for each in speakers]
    joined = [each for each in joined if len(each) > 2 * _PIECE]
    backgrounds = Backgrounds(joined, _PIECE, rng)
    voices = [_pieces(each, speed, backgrounds, rng) for each in joined for speed in _SPEEDS]
    pitches = [describe_pitch(track_pitch(each[: 2 * _PIECE], RATE)).mean for each in joined]
    heights, sizes = np.add.outer(pitches, np.log(_SPEEDS)).ravel(), np.array([*map(len, voices)])

    def next_batch() -> tuple[Floats, Loss]:
        shares = sizes * np.exp(-abs(heights - rng.choice(heights)) / rng.choice(_SPREADS))
        count = min(_SPEAKERS, len(voices))
        chosen = rng.choice(len(voices), count, replace=False, p=shares / shares.sum())
        excerpts = []
        for piece in (x for k in chosen for x in rng.choice(voices[k], 2, replace=False)):
            start = rng.integers(len(piece) - _LENGTH)
            microphone = np.tile(0.15 * wander(INPUTS // 2, rng.integers(2, 9), rng), 2)
            excerpts.append(piece[start : start + _LENGTH] + microphone.astype(np.float32))
        return np.stack(excerpts), contrastive_loss

    network = initialise(INPUTS, _WIDTH, OUTPUTS, _DILATIONS, rng)
    network.exit[:] = rng.normal(0, _WIDTH**-0.5, network.exit.shape)  # zero has no direction
    train(network, next_batch, steps, report)
    return network


def contrastive_loss(outputs: Floats) -> tuple[float, Floats]:
    """The cross-entropy of each excerpt's choice of a partner. Rows 2k and 2k + 1 are partners."""
    sums = outputs.sum(axis=1)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    directions, rows = sums / lengths, np.arange(len(sums))
    choices = np.exp(_SHARPNESS * directions @ directions.T)
    choices[rows, rows] = 0
    choices /= choices.sum(axis=1, keepdims=True)
    loss = -float(np.log(choices[rows, rows ^ 1]).mean())
    choices[rows, rows ^ 1] -= 1
    by_direction = _SHARPNESS / len(sums) * (choices + choices.T) @ directions
    along = np.vecdot(by_direction, directions)[:, None] * directions
    return loss, np.repeat(((by_direction - along) / lengths)[:, None], outputs.shape[1], axis=1)


def _pieces(
    samples: Floats, speed: float, backgrounds: Backgrounds, rng: np.random.Generator
) -> Floats:
    """Features, [pieces, T, INPUTS]."""
    samples = soxr.resample(samples, speed * RATE, RATE)
    count = min(_PIECES, 2 * len(samples) // _PIECE)
    starts = np.linspace(0, len(samples) - _PIECE, count).astype(np.intp)
    pieces = [features(spoil(samples[k : k + _PIECE], backgrounds, rng)) for k in starts]
    return np.array(pieces, np.float16)
