"""The prior over voices that completes a short enrollment, and a draw from it.

A voice is one of the built-in ones, warped, plus an offset, plus a Gaussian process over its
sounds. Here the offset draws its tilt anew, and deepens the ripple of its long-term spectrum, which
makes it clearer. To be more distinct, it is also moved away from another of the voices.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WIDEST
from ivc_tools.conversion.methods.refined.clusters import Clusters
from ivc_tools.conversion.methods.refined.completion import built_in_voices, voices_nearest
from ivc_tools.conversion.methods.refined.estimators import closest
from ivc_tools.conversion.methods.refined.frames import FLOOR
from ivc_tools.conversion.prosody import PitchProfile, map_pitch

_WARP = 0.06
_TILT_ORDER, _COLOUR_ORDER = 3, 12  # cepstra that the offset takes away, and that it adds
_COLOUR_SPREAD = 0.3  # of the built-in voices' own: with more, more words are misheard
_PROCESS_ORDER = 24  # cepstra
_NEIGHBOURS = 12  # voices, the nearest in pitch
_CONTRAST = np.interp(WIDEST.hertz, (2000, 2800), (0.3, 0.5))  # less where the phonemes are
_KERNEL_ORDER, _KERNEL_WIDTH = 8, 7.0
_POINTS = slice(1, 1 + len(WIDEST.hertz))  # of a cluster's vectors
_WAVES = 48  # random Fourier features, whose sum is a draw of the process

# The deviation of each cepstrum of the process. The anonymizer's decoder smooths a bold one into a
# new voice. `refined` would copy it, and sound rough.
BOLD, GENTLE = 1.0, 0.2


def draw_clusters(
    clusters: Clusters,
    own: PitchProfile,
    pitch: PitchProfile,
    change: float,
    rng: np.random.Generator,
) -> Clusters:
    means, axes = clusters.means.copy(), clusters.axes.copy()
    means[:, _POINTS] += _draw_contrast(clusters, own, rng)
    f0 = map_pitch(np.exp(means[:, 0]) * clusters.voiced, own, pitch)
    means[:, 0] = np.log(np.maximum(f0, 1))
    alpha = rng.uniform(-_WARP, _WARP)
    axes[..., _POINTS] = WIDEST.warp(axes[..., _POINTS], alpha)
    warped = WIDEST.warp(means[:, _POINTS], alpha)
    moved = warped + change * _draw_process(warped, clusters, rng)
    moved += _draw_colour(rng) - _colour(moved, clusters, _TILT_ORDER)
    moved += (WIDEST.energy(warped) - WIDEST.energy(moved))[:, None]
    means[:, _POINTS] = np.maximum(moved, FLOOR)
    return replace(clusters, means=means, axes=axes)


def _draw_contrast(clusters: Clusters, own: PitchProfile, rng: np.random.Generator) -> Floats:
    """Part of how each sound differs from the nearest one of another voice, of like pitch."""

    def keys(voice: Clusters) -> Floats:
        envelopes = voice.means[:, _POINTS]
        cepstra = (envelopes - _mean_vowel(envelopes, voice)) @ WIDEST.cosines(10)
        cepstra[:, 0] /= 2  # loudness
        return np.column_stack([cepstra, 8 * voice.voiced])

    other = voices_nearest(own)[1 + rng.integers(_NEIGHBOURS)][1].clusters
    difference = clusters.means - other.means[closest(keys(clusters), keys(other))]
    return np.asarray(_CONTRAST * difference[:, _POINTS])


def _draw_process(envelopes: Floats, clusters: Clusters, rng: np.random.Generator) -> Floats:
    places = np.column_stack([envelopes @ WIDEST.cosines(_KERNEL_ORDER), 4 * clusters.voiced])
    places[:, 0] /= 4  # loudness
    phases = places @ rng.normal(0, 1 / _KERNEL_WIDTH, (places.shape[1], _WAVES))
    waves = np.sqrt(2 / _WAVES) * np.cos(phases + rng.uniform(0, 2 * np.pi, _WAVES))
    cosines = WIDEST.cosines(_PROCESS_ORDER)
    return np.asarray(waves @ rng.normal(size=(_WAVES, cosines.shape[1])) @ cosines.T)


def _draw_colour(rng: np.random.Generator) -> Floats:
    """From the Gaussian that the built-in voices' colours span."""
    colours = _built_in_colours()
    weights = rng.normal(0, _COLOUR_SPREAD / np.sqrt(len(colours)), len(colours))
    return np.asarray(colours.mean(axis=0) + weights @ (colours - colours.mean(axis=0)))


def _mean_vowel(envelopes: Floats, clusters: Clusters) -> Floats:
    return np.asarray(np.average(envelopes, 0, clusters.counts * clusters.voiced))


def _colour(envelopes: Floats, clusters: Clusters, order: int) -> Floats:
    mean = _mean_vowel(envelopes, clusters)
    return np.asarray(mean - WIDEST.detail(mean, order) - mean.mean())


@cache
def _built_in_colours() -> Floats:
    voices = (speaker.clusters for _, speaker in built_in_voices())
    return np.array([_colour(each.means[:, _POINTS], each, _COLOUR_ORDER) for each in voices])
