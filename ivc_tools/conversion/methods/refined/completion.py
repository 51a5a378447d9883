"""The sounds that a short enrollment never made, filled in from what other voices are like.

The prior is a mixture over the built-in voices. Under each, a speaker's envelopes are that voice's,
warped, plus an offset, plus a Gaussian process over the sounds. The voices that explain the heard
frames best are moved by their posterior mean. So they take on the speaker's own sound wherever it
was heard, and keep the differences between phonemes where it was not.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WIDEST, Band
from ivc_tools.conversion.methods.refined.clusters import Clusters
from ivc_tools.conversion.methods.refined.estimators import closest
from ivc_tools.conversion.methods.refined.frames import REACH, EnvelopeFrames, join, subsample
from ivc_tools.conversion.methods.refined.speaker import SpeakerEnvelopes
from ivc_tools.conversion.prosody import PitchProfile, describe_pitch, map_pitch
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.models.built_in import built_in_arrays

VOICE_COLUMNS = ("counts", "voiced", "means", "axes")  # of `Clusters`

_CANDIDATES, _CHOSEN = 16, 8  # voices: the nearest in pitch, and those of them that fit best
_WARPS = (-0.03, 0.0, 0.03)
_MOST_HEARD = 600  # frames
_ROUNDS = 2
_ORDER, _KERNEL_ORDER = 20, 12  # cepstra
_LOUDNESS_WEIGHT = _CONTEXT_WEIGHT = 0.5
_VOICING_WEIGHT = 3.0
_KERNEL_WIDTH = 6.0
_NOISE = 1.0  # the variance of a frame about the process, in units of the process's own


def complete(heard: EnvelopeFrames, pitch: PitchProfile, band: Band, count: int) -> EnvelopeFrames:
    """About `count` more frames that the speaker might have made."""
    heard = subsample(heard, _MOST_HEARD)
    fits = []
    for own_pitch, voice in voices_nearest(pitch)[:_CANDIDATES]:
        frames = voice.frames(band)
        frames = replace(frames, f0=map_pitch(frames.f0, own_pitch, pitch))
        warped = (frames.transformed(partial(band.warp, alpha=alpha)) for alpha in _WARPS)
        fits.append(min((_with_offset(each, heard, band) for each in warped), key=_distance))
    best = sorted(fits, key=_distance)[:_CHOSEN]
    frames = join([_posterior_mean(voice, heard, band) for _, voice in best])
    return frames[np.array(evenly_spaced(range(len(frames)), count))]


@cache
def built_in_voices() -> list[tuple[PitchProfile, SpeakerEnvelopes]]:
    arrays, voices = built_in_arrays("voices"), []
    for number in np.unique(arrays["speakers"]):
        rows = arrays["speakers"] == number
        clusters = Clusters(*(arrays[key][rows] for key in VOICE_COLUMNS))
        f0 = np.repeat(np.exp(clusters.means[:, 0]) * clusters.voiced, clusters.counts)
        voices.append((describe_pitch(f0), SpeakerEnvelopes(clusters, WIDEST, np.zeros(0))))
    return voices


def voices_nearest(pitch: PitchProfile) -> list[tuple[PitchProfile, SpeakerEnvelopes]]:
    """The built-in voices, from the nearest in pitch."""
    return sorted(built_in_voices(), key=lambda voice: abs(voice[0].mean - pitch.mean))


def _with_offset(
    voice: EnvelopeFrames, heard: EnvelopeFrames, band: Band
) -> tuple[float, EnvelopeFrames]:
    """How far the heard frames lie from the voice's nearest, once it has their colour."""
    offset = heard.envelopes.mean(axis=0) - voice.envelopes.mean(axis=0)
    goal = _keys(heard, band, _ORDER)
    for _ in range(_ROUNDS):
        voice = voice.with_envelopes(voice.envelopes + offset)
        keys = _keys(voice, band, _ORDER)
        partners = closest(goal, keys)
        offset = (heard.envelopes - voice.envelopes[partners]).mean(axis=0)
    distance = float(np.linalg.norm(goal - keys[partners], axis=1).mean())
    return distance, voice.with_envelopes(voice.envelopes + offset)


def _distance(fit: tuple[float, EnvelopeFrames]) -> float:
    return fit[0]


def _posterior_mean(voice: EnvelopeFrames, heard: EnvelopeFrames, band: Band) -> EnvelopeFrames:
    """Which sound each heard frame is, and the process, are estimated in turn."""
    goal, places = _keys(heard, band, _ORDER), _keys(voice, band, _KERNEL_ORDER) / _KERNEL_WIDTH
    half_squares, moved = np.vecdot(places, places)[:, None] / 2, voice
    for _ in range(_ROUNDS):
        partners = closest(goal, _keys(moved, band, _ORDER))
        kernel = np.exp(places @ places[partners].T - half_squares - half_squares[partners].T)
        gram = kernel[partners] + _NOISE * np.eye(len(heard), dtype=np.float32)
        weights = np.linalg.solve(gram, heard.envelopes - voice.envelopes[partners])
        moved = voice.with_envelopes(voice.envelopes + kernel @ weights)
    return moved


def _keys(frames: EnvelopeFrames, band: Band, order: int) -> Floats:
    context = frames.in_context(band.cosines(order), (0, -REACH, REACH))
    context[..., 0] *= _LOUDNESS_WEIGHT
    context[1:] *= _CONTEXT_WEIGHT
    return np.column_stack([*context, np.float32(_VOICING_WEIGHT) * frames.voiced])
