"""Voices that belong to nobody, drawn from the prior that completes a short enrollment.

Under it, a voice is one of the built-in ones, warped, plus an offset, plus a Gaussian process over
its sounds. Here the offset draws its tilt anew, and deepens the ripple of its long-term spectrum,
which makes it clearer and more distinct. The pitch is new too.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.persona import Persona, extended, persona_of
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.conversion.methods.refined.band import WIDEST
from ivc_tools.conversion.methods.refined.clusters import Clusters
from ivc_tools.conversion.methods.refined.completion import built_in_voices
from ivc_tools.conversion.methods.refined.frames import FLOOR
from ivc_tools.conversion.methods.refined.speaker import SpeakerEnvelopes
from ivc_tools.conversion.prosody import PitchProfile, map_pitch
from ivc_tools.conversion.speech import Speech
from ivc_tools.conversion.voice import Voice
from ivc_tools.dsp.pitch import bridged, find_range
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import RATE, SHIFT
from ivc_tools.dsp.vocoder import synthesise
from ivc_tools.errors import IvcError
from ivc_tools.models.decoder import timbre_code
from ivc_tools.models.model import Model

# The built-in voices have no labels, so their usual pitch stands for their sex.
_PITCHES = {"m": (85.0, 140.0), "f": (170.0, 260.0)}  # Hz
_PITCH_SPREAD = 0.08  # of ln F0, about the built-in voice's
_DEVIATIONS = (0.13, 0.22)  # of ln F0 within a voice
_LEAST_DEVIATION = 0.12  # a more monotone voice has not shown how it sounds at other pitches
_WARP = 0.04
_TILT_ORDER, _COLOUR_ORDER = 3, 12  # cepstra that the offset takes away, and that it adds
_COLOUR_SPREAD = 0.3  # of the built-in voices' own: with more, more words are misheard
_PROCESS_ORDER = 24  # cepstra
# The deviation of each. The anonymizer's decoder smooths most of it away, but `refined` would not.
_BOLD, _GENTLE = 1.3, 0.35
_KERNEL_ORDER, _KERNEL_WIDTH = 8, 7.0
_POINTS = slice(1, 1 + len(WIDEST.hertz))  # of a cluster's vectors
_WAVES = 48  # random Fourier features, whose sum is a draw of the process


@dataclass(frozen=True, eq=False)
class Invention:
    speaker: SpeakerEnvelopes
    persona: Persona


def invent(rng: np.random.Generator, sex: str | None = None, change: float = _BOLD) -> Invention:
    """It lies further from every built-in voice than the two most alike of those do."""
    if sex not in (None, *_PITCHES):
        raise IvcError(f"there is no sex '{sex}' to draw from; give f or m")
    low, high = np.log(_PITCHES[sex or rng.choice([*_PITCHES])])
    fitting = [
        (own, speaker)
        for own, speaker in built_in_voices()
        if low <= own.mean <= high and own.deviation > _LEAST_DEVIATION
    ]
    while True:
        own, speaker = fitting[rng.integers(len(fitting))]
        mean = float(np.clip(rng.normal(own.mean, _PITCH_SPREAD), low, high))
        deviation = rng.uniform(*_DEVIATIONS)
        typical = np.exp(mean + deviation * np.array([-1.35, 0, 1.35]))
        pitch = PitchProfile(mean, deviation, *find_range(typical))
        speaker = replace(
            speaker, clusters=_draw_clusters(speaker.clusters, own, pitch, change, rng)
        )
        persona = persona_of(pitch, speaker)
        if distances(persona, _built_in_codes()).min() > _least_distance():
            return Invention(speaker, persona)


def distances(persona: Persona, codes: Floats) -> Floats:
    """From its `voice_code` to each of some others."""
    return np.asarray(np.linalg.norm(codes - voice_code(persona), axis=-1))


def voice_code(persona: Persona) -> Floats:
    return np.append(timbre_code(persona.timbre), 6 * persona.pitch.mean)


def invent_voice(rng: np.random.Generator, sex: str | None, model: Model) -> Voice:
    """The other methods enroll it from its own sounds, spoken one after another."""
    invention = invent(rng, sex, _GENTLE)
    enrollment = Enrollment([_babble(invention, rng)], model)
    # As a short enrollment, it is completed from other voices: so it is less like any one of them.
    clusters = invention.speaker.clusters
    clusters = replace(clusters, counts=(clusters.counts + 1) // 2)
    speaker = replace(invention.speaker, clusters=clusters, latent=enrollment.latent())
    parts = {x: speaker if x == "refined" else find_method(x).enroll(enrollment) for x in METHODS}
    pitch = replace(invention.persona.pitch, voiced_frames=enrollment.pitch.voiced_frames)
    return Voice(pitch, parts, model.id, seconds=0.0, speech_seconds=0.0)


def _draw_clusters(
    clusters: Clusters,
    own: PitchProfile,
    pitch: PitchProfile,
    change: float,
    rng: np.random.Generator,
) -> Clusters:
    means, axes = clusters.means.copy(), clusters.axes.copy()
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


def _colour(envelopes: Floats, clusters: Clusters, order: int) -> Floats:
    mean = np.average(envelopes, 0, clusters.counts * clusters.voiced)
    return np.asarray(mean - WIDEST.detail(mean, order) - mean.mean())


@cache
def _built_in_colours() -> Floats:
    voices = (speaker.clusters for _, speaker in built_in_voices())
    return np.array([_colour(each.means[:, _POINTS], each, _COLOUR_ORDER) for each in voices])


@cache
def _built_in_codes() -> Floats:
    return np.array([voice_code(persona_of(*each)) for each in built_in_voices()])


@cache
def _least_distance() -> float:
    codes = _built_in_codes()
    return float(np.sort(np.linalg.norm(codes[:, None] - codes, axis=-1))[:, 1].min())


def _babble(invention: Invention, rng: np.random.Generator) -> Speech:
    frames = invention.speaker.frames(WIDEST)
    envelopes = smooth(extended(frames.envelopes, WIDEST), 1)
    f0 = np.exp(smooth(bridged(frames.f0), 8))
    length = round(len(frames) * SHIFT * RATE)
    samples = 0.05 * synthesise(envelopes, f0, frames.voiced.astype(np.float32), length, rng)
    whole = np.ones(length, np.float32)
    return Speech(samples, samples, 0 * samples, RATE, whole > 0, whole, noise=0)
