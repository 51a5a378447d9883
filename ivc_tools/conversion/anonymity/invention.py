"""Voices that belong to nobody: a new pitch, and envelopes that are drawn from the prior."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.persona import Persona, extended, persona_of
from ivc_tools.conversion.anonymity.prior import BOLD, GENTLE, draw_clusters
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.conversion.methods.refined.band import WIDEST
from ivc_tools.conversion.methods.refined.completion import built_in_voices
from ivc_tools.conversion.methods.refined.speaker import SpeakerEnvelopes
from ivc_tools.conversion.prosody import PitchProfile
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
_PITCH_SPREAD = 0.14  # of ln F0, about the built-in voice's
_DEVIATIONS = (0.13, 0.22)  # of ln F0 within a voice
_LEAST_DEVIATION = 0.12  # a more monotone voice has not shown how it sounds at other pitches


@dataclass(frozen=True, eq=False)
class Invention:
    speaker: SpeakerEnvelopes
    persona: Persona


def invent(rng: np.random.Generator, sex: str | None = None, change: float = BOLD) -> Invention:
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
            speaker, clusters=draw_clusters(speaker.clusters, own, pitch, change, rng)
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
    invention = invent(rng, sex, GENTLE)
    enrollment = Enrollment([_babble(invention, rng)], model)
    # As a short enrollment, it is completed from other voices: so it is less like any one of them.
    clusters = invention.speaker.clusters
    clusters = replace(clusters, counts=(clusters.counts + 1) // 2)
    speaker = replace(invention.speaker, clusters=clusters, latent=enrollment.latent())
    parts = {x: speaker if x == "refined" else find_method(x).enroll(enrollment) for x in METHODS}
    pitch = replace(invention.persona.pitch, voiced_frames=enrollment.pitch.voiced_frames)
    return Voice(pitch, parts, model.id, seconds=0.0, speech_seconds=0.0)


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
