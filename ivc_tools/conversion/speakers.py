"""Sorting speech by speaker, with no labels: recordings into pools, and a host from the guests.

Each piece of speech is seen in two ways. Its i-vector tells like voices apart, but noise or a
telephone line makes all i-vectors alike. The encoder is coarser, and holds in any recording. Speech
is one person's only if both agree.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.conversion.speech import Speech
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.spectra import RATE, to_analysis_rate
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.models.encoder import OUTPUTS, encode
from ivc_tools.models.model import Model

_ALIKE = 0.2  # the cosine between one person's i-vectors; more says only that they share a channel
_SAME_SPEAKER = 0.97  # that cosine plus the encoder's, on average between two pools
_FEW_WORDS, _SAME_WORDS = 2.0, 0.15  # in so few seconds, the words alone may add this much

_WINDOW = 2.5  # seconds
_SHORTEST = 1.0  # seconds; a shorter piece has no say in who the speakers are
_FEWEST_WINDOWS = 3  # that make a speaker; fewer may be a laugh or a cough
_OTHER_SPEAKER = (0.78, 0.5)  # `_likeness`, by the encoder and by i-vectors


def embed(samples: Floats, model: Model) -> Floats:
    """From speech at `RATE`: the encoder's direction, and then the i-vector's. Zero for none."""
    if len(samples) == 0:
        return np.zeros(OUTPUTS + model.plda.dim)
    (ivector,) = model.ivectors([speech_frames(extract_mfcc(samples, RATE, model.front_end))])
    return np.append(_unit(encode(samples).sum(axis=0)), _unit(ivector - model.plda.mean))


def pool(embeddings: Sequence[Floats], seconds: Sequence[float]) -> list[list[int]]:
    """The numbers of the recordings that are surely one speaker's, for each such group."""
    encoded, ivectors = np.hsplit(np.array(embeddings), [OUTPUTS])
    likeness = encoded @ encoded.T + np.minimum(ivectors @ ivectors.T, _ALIKE)
    likeness -= _SAME_WORDS * np.outer(*[np.less(seconds, _FEW_WORDS)] * 2)
    distances = 2 - likeness[np.triu_indices(len(likeness), 1)]
    labels = _cluster(distances, "average", 2 - _SAME_SPEAKER, "distance")
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


def main_speaker(speech: Sequence[Speech], model: Model) -> list[Speech]:
    """Only the speech of whoever speaks most."""
    cuts = [
        np.array_split(to_analysis_rate(x.heard, x.rate), max(round(x.seconds / _WINDOW), 1))
        for x in speech
    ]
    windows = [window for each in cuts for window in each]
    embeddings = np.array([embed(window, model) for window in windows])
    telling = [len(window) > _SHORTEST * RATE for window in windows]
    speakers = _separate(np.unique(embeddings[telling], axis=0))  # copies would look like a person
    if len(speakers) < 2:
        return list(speech)
    centres = [_unit(each.sum(axis=0)) for each in sorted(speakers, key=len, reverse=True)]
    own = (embeddings @ np.transpose(centres)).argmax(axis=1) == 0
    kept = []
    for each, chosen in zip(speech, np.split(own, np.cumsum([*map(len, cuts)])), strict=False):
        length = len(each.voice)
        kept.append(each.only(chosen[np.arange(length) * len(chosen) // length]))
    return [each for each in kept if each.seconds]


def _separate(embeddings: Floats) -> list[Floats]:
    """Halve them, again and again, for as long as the halves are two people."""
    while len(embeddings) >= 2 * _FEWEST_WINDOWS:
        labels = _cluster(embeddings, "ward", 2, "maxclust")
        fewer, more = sorted((embeddings[labels == k] for k in (1, 2)), key=len)
        if len(fewer) >= _FEWEST_WINDOWS:
            views = zip(*(np.hsplit(x, [OUTPUTS]) for x in (fewer, more)), strict=True)
            if np.less([_likeness(*view) for view in views], _OTHER_SPEAKER).any():
                return _separate(fewer) + _separate(more)
        if not 0 < len(fewer) < _FEWEST_WINDOWS:
            break
        embeddings = more
    return [embeddings]


def _likeness(first: Floats, second: Floats) -> float:
    """The mean cosine between two groups, as a share of that within them."""
    within = [np.mean((x @ x.T)[np.triu_indices(len(x), 1)]) for x in (first, second)]
    return float(np.mean(first @ second.T) / np.sqrt(np.maximum(within, 1e-3).prod()))


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-20))


def _cluster(points: Floats, method: str, *cut: Any) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import

    return np.asarray(fcluster(linkage(points, method), *cut))
