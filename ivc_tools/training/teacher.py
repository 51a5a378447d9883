"""The content encoder's teacher: the encoder of Whisper. It needs the `evaluate` extra."""

from collections.abc import Callable, Iterable

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import RATE, SHIFT
from ivc_tools.models.content import UNITS

LONGEST = 30 * RATE  # samples
_MODEL = "openai/whisper-base"
_LAYERS = 3  # the last ones, which hold most of the words and least of the speaker
_LEVEL = 0.05
_STRIDE = 5  # frames, in fitting the projection


def load_teacher() -> Callable[[Floats], Floats]:
    """From an utterance at a level of 1, to a vector every 20 ms, less their mean."""
    import torch
    from transformers import WhisperFeatureExtractor, WhisperModel

    encoder = WhisperModel.from_pretrained(_MODEL).encoder.eval().requires_grad_(False)
    front_end, functional = WhisperFeatureExtractor.from_pretrained(_MODEL), torch.nn.functional

    def hear(samples: Floats) -> Floats:
        # The encoder's own `forward` takes only 30 s, of which most would be padding.
        mel = front_end(_LEVEL * samples, sampling_rate=RATE, return_tensors="pt").input_features
        hidden = functional.gelu(encoder.conv1(mel[..., : round(len(samples) / (SHIFT * RATE))]))
        hidden = functional.gelu(encoder.conv2(hidden)).transpose(1, 2)
        states = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
        for layer in encoder.layers:
            states.append(layer(states[-1], None))
        last = np.hstack([functional.layer_norm(x[0], x.shape[2:]) for x in states[-_LAYERS:]])
        return np.asarray(last - last.mean(axis=0))

    return hear


def fit_projection(utterances: Iterable[Floats]) -> Floats:
    """Onto the leading principal axes, half whitened, with a mean variance of 1: [D, UNITS]."""
    frames = np.concatenate([each[::_STRIDE] for each in utterances])
    deviations = frames.std(axis=0)
    frames /= deviations
    values, axes = (x[..., ::-1][..., :UNITS] for x in np.linalg.eigh(frames.T @ frames))
    values = values / len(frames)
    scales = values**-0.25 / np.sqrt(np.sqrt(values).mean())
    return np.asarray(axes * scales / deviations[:, None], np.float32)
