"""Drawing predicted envelopes toward the target's nearest frames."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import BLOCK, closest, gaussian_posteriors
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames, subsample
from ivc_tools.dsp.sampling import smooth

_MOST = 2200  # frames: conversion time grows with them
_ORDER = 24
_LOUDNESS_WEIGHT = 0.5
_LIFTER = 0.3  # cepstrum k weighs (k / 5) to this power, so formants count for more than tilt
_CONTEXT = {-2: 0.6, 0: 1.0, 2: 0.6}  # frames, and their weights
_VOICING_WEIGHT = 3.0
_PITCH_WEIGHT = 25.0  # the lowest harmonics are right only in frames of nearly the same F0
_VARIANCE = 4.0  # of the kernel: similar frames share the vote
# The pull is what makes the voice the target's, and also what can turn one phoneme into another.
_LONGEST_PULL = 3.5  # a longer one means that the target never made this sound
_CONSONANT_SHARE = 0.4  # of the pull: consonants carry more of the words and less of the voice
_VOWEL_ENERGY = (-2.0, -0.8)  # from 17 to 7 dB below the speech level, the share rises to one

_COARSE_ORDER = 14  # cepstra by which the nearest exemplar is chosen: the finer ones it supplies
_PHONEME_BAND = (250, 400, 2300, 3000)  # Hz
_PHONEME_SHARES = (1, 0.2, 0.2, 1)
_UNVOICED_SHARE = 0.4
_SHARP_REACH = 2
_EXEMPLAR_DETAIL = (8, 14, 79, 80)  # cepstra: the coarser ones would change the words
_FORMANT_DETAIL = (8, 10, 60, 80)
_EMPHASIS = (0.15, 1.0)  # of peaks, and of valleys


@dataclass(frozen=True, eq=False)
class Exemplars:
    keys: Floats  # [M, D]
    envelopes: Floats  # [M, points]
    heard: int | None = None  # how many, from the first, are not from the prior

    def apply(self, frames: EnvelopeFrames, band: Band, pitch_centre: float) -> EnvelopeFrames:
        keys = search_keys(frames, band, pitch_centre)
        blocks = (keys[start : start + BLOCK] for start in range(0, len(keys), BLOCK))
        nearby = np.concatenate(
            [gaussian_posteriors(b, self.keys, _VARIANCE) @ self.envelopes for b in blocks]
        )
        pull = nearby - frames.envelopes
        length = np.linalg.norm(pull @ band.cosines(_ORDER), axis=1)
        share = np.interp(band.energy(frames.envelopes), _VOWEL_ENERGY, (_CONSONANT_SHARE, 1))
        share = np.where(frames.voiced, share, _CONSONANT_SHARE)
        pull *= (share * _LONGEST_PULL / np.maximum(length, _LONGEST_PULL))[:, None]
        return frames.with_envelopes(frames.envelopes + pull)

    def sharpen(self, frames: EnvelopeFrames, band: Band, pitch_centre: float) -> EnvelopeFrames:
        """Give consecutive frames back the detail that averaging has cost them.

        Each takes the detail of its one nearest exemplar, but hardly where the first two formants
        tell one phoneme from another. A postfilter then raises the peaks and deepens the valleys.
        """
        weights, heard = _coarse_weights(band), slice(self.heard)
        used = np.flatnonzero(weights)
        keys, own = (
            x[:, used] * weights[used] for x in (self.keys, search_keys(frames, band, pitch_centre))
        )
        nearest = self.envelopes[closest(own, keys[heard])]
        pull = _detail(nearest - frames.envelopes, band, _EXEMPLAR_DETAIL)
        pull *= np.interp(band.hertz, _PHONEME_BAND, _PHONEME_SHARES).astype(np.float32)
        pull[~frames.voiced] *= _UNVOICED_SHARE
        envelopes = frames.envelopes + smooth(pull, _SHARP_REACH)

        voiced = self.keys[:, -2] > 0
        mean = self.envelopes[voiced].sum(axis=0) / max(np.count_nonzero(voiced), 1)
        ripple = _detail(envelopes - mean, band, _FORMANT_DETAIL)
        ripple *= np.where(ripple > 0, *_EMPHASIS).astype(np.float32) * frames.voiced[:, None]
        return frames.with_envelopes(envelopes + smooth(ripple, _SHARP_REACH))


def collect_exemplars(
    target: EnvelopeFrames, heard: int, band: Band, pitch_centre: float
) -> Exemplars:
    chosen = subsample(target, _MOST)
    heard = heard * len(chosen) // len(target)
    return Exemplars(search_keys(chosen, band, pitch_centre), chosen.envelopes, heard)


def search_keys(frames: EnvelopeFrames, band: Band, pitch_centre: float) -> Floats:
    """Points that lie close where frames sound alike, [T, D]."""
    context = frames.in_context(band.cosines(_ORDER), list(_CONTEXT))
    lifter = _lifter(context.shape[2])
    columns = [weight * lifter * x for weight, x in zip(_CONTEXT.values(), context, strict=True)]
    columns += [_VOICING_WEIGHT * frames.voiced, _PITCH_WEIGHT * frames.log_pitch(pitch_centre)]
    return np.column_stack(columns).astype(np.float32)


def _lifter(order: int) -> Floats:
    return np.append(_LOUDNESS_WEIGHT, (np.arange(1, order) / 5) ** _LIFTER)


def _coarse_weights(band: Band) -> Floats:
    """What turns `search_keys` into the first few cepstra of each frame, all of one weight."""
    order, coarse = (band.cosines(each).shape[1] for each in (_ORDER, _COARSE_ORDER))
    plain = np.append(1, 1 / _lifter(order)[1:]) * (np.arange(order) < coarse)
    columns = [plain / weight for weight in _CONTEXT.values()]
    return np.concatenate([*columns, np.ones(2)], dtype=np.float32)


def _detail(envelopes: Floats, band: Band, orders: tuple[int, int, int, int]) -> Floats:
    """The part within some cepstra, which fades in and out between each two of `orders`."""
    cosines = band.cosines(orders[-1])
    shares = np.interp(np.arange(cosines.shape[1]), orders, (0, 1, 1, 0)).astype(np.float32)
    return np.asarray(envelopes @ ((cosines * shares) @ cosines.T))
