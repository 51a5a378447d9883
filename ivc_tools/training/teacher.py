"""The anonymizer's teacher: the encoder of Whisper. It needs the `evaluate` extra."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT
from ivc_tools.models.content import UNITS

LONGEST = 30 * RATE  # samples
_MODEL = "openai/whisper-base"
_LAYERS = 3  # the last ones, which hold most of the words and least of the speaker
_LEVEL = 0.05
_STRIDE = 5  # frames, in fitting the projection


class Teacher:
    """It takes utterances at a level of 1, and of whole frames of content."""

    def __init__(self, utterances: Iterable[Floats]) -> None:
        """Its units are the principal components of what it makes of those."""
        import torch
        from transformers import WhisperFeatureExtractor, WhisperModel

        self._encoder = WhisperModel.from_pretrained(_MODEL).encoder.eval().requires_grad_(False)
        self._front_end = WhisperFeatureExtractor.from_pretrained(_MODEL)
        bands = self._front_end.mel_filters / self._front_end.mel_filters.sum(axis=0)
        # Its input is a quarter of the decimal logarithm of power.
        slopes = interpolation(GRID, np.linspace(0, RATE / 2, len(bands))) @ bands / np.log(100)
        self._slopes = slopes.astype(np.float32)
        states = (self._states(self._mel(each)).numpy() for each in utterances)
        self._projection = torch.from_numpy(fit_projection(states))

    def units(self, samples: Floats) -> Floats:
        return np.asarray(self._states(self._mel(samples)) @ self._projection)

    def correction(self, samples: Floats, wanted: Floats, weights: Floats) -> tuple[float, Floats]:
        """The squared error of their units, and its gradient by their envelopes, [T, GRID]."""
        mel = self._mel(samples).requires_grad_()
        errors = self._states(mel) @ self._projection - mel.new_tensor(wanted)
        loss = (mel.new_tensor(weights) * errors.square()).mean()
        loss.backward()
        return loss.item(), (self._slopes @ mel.grad[0].numpy()).T

    def _mel(self, samples: Floats) -> Any:
        padded = self._front_end(_LEVEL * samples, sampling_rate=RATE, return_tensors="pt")
        return padded.input_features[..., : round(len(samples) / (SHIFT * RATE))]

    def _states(self, mel: Any) -> Any:
        """Less their mean. The encoder's own `forward` takes only 30 s, mostly of padding."""
        import torch
        from torch.nn.functional import gelu, layer_norm

        encoder = self._encoder
        hidden = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).transpose(1, 2)
        states = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
        for layer in encoder.layers:
            states.append(layer(states[-1], None))
        last = torch.hstack([layer_norm(each[0], each.shape[2:]) for each in states[-_LAYERS:]])
        return last - last.mean(dim=0)


def fit_projection(utterances: Iterable[Floats]) -> Floats:
    """Onto the leading principal axes, half whitened, with a mean variance of 1: [D, UNITS]."""
    frames = np.concatenate([each[::_STRIDE] for each in utterances])
    deviations = frames.std(axis=0)
    frames /= deviations
    values, axes = (x[..., ::-1][..., :UNITS] for x in np.linalg.eigh(frames.T @ frames))
    values = values / len(frames)
    scales = values**-0.25 / np.sqrt(np.sqrt(values).mean())
    return np.asarray(axes * scales / deviations[:, None], np.float32)
