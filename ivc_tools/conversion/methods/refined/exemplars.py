"""Drawing predicted envelopes toward the target's nearest frames."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import Search, to_odds
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames, subsample
from ivc_tools.errors import IvcError

_MOST = 2200  # frames: conversion time grows with them
_ORDER, _COARSE_ORDER = 24, 14  # cepstra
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


@dataclass(frozen=True, eq=False)
class Exemplars:
    keys: Floats  # [M, D]
    envelopes: Floats  # [M, points]
    heard: int | None = None  # how many, from the first, are not from the prior

    def __post_init__(self) -> None:
        if self.heard is not None and self.heard < 1:
            raise IvcError("is damaged: it has no exemplars; make or copy it again")

    def apply(self, frames: EnvelopeFrames, band: Band, pitch_centre: float) -> EnvelopeFrames:
        keys = search_keys(frames, band, pitch_centre)
        sums = np.concatenate([to_odds(x) @ self._counted for x in self._kernels.scores(keys)])
        pull = sums[:, :-1] / sums[:, -1:] - frames.envelopes
        length = np.linalg.norm(pull @ band.cosines(_ORDER), axis=1)
        share = np.interp(band.energy(frames.envelopes), _VOWEL_ENERGY, (_CONSONANT_SHARE, 1))
        share = np.where(frames.voiced, share, _CONSONANT_SHARE)
        pull *= (share * _LONGEST_PULL / np.maximum(length, _LONGEST_PULL))[:, None].astype(
            np.float32
        )
        return frames.with_envelopes(frames.envelopes + pull)

    def nearest(self, frames: EnvelopeFrames, band: Band, pitch_centre: float) -> Floats:
        """For each frame, the one heard exemplar that is most like it, but for its detail."""
        keys = _coarse(search_keys(frames, band, pitch_centre))
        return np.asarray(self.envelopes[self._heard.closest(keys)])

    @cached_property
    def mean_vowel(self) -> Floats:
        voiced = self.keys[:, -2] > 0
        return np.asarray(self.envelopes[voiced].sum(axis=0) / max(int(voiced.sum()), 1))

    @cached_property
    def _kernels(self) -> Search:
        return Search(self.keys, _VARIANCE)

    @cached_property
    def _counted(self) -> Floats:
        """With a last column of ones, which sums the odds."""
        return np.insert(self.envelopes, self.envelopes.shape[1], 1, axis=1)

    @cached_property
    def _heard(self) -> Search:
        return Search(_coarse(self.keys[: self.heard]))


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


@cache
def _lifter(order: int) -> Floats:
    return np.append(_LOUDNESS_WEIGHT, (np.arange(1, order) / 5) ** _LIFTER).astype(np.float32)


def _coarse(keys: Floats) -> Floats:
    """From `search_keys`, the first few cepstra of each frame, all of one weight."""
    order = (keys.shape[1] - 2) // len(_CONTEXT)
    kept = round(order * _COARSE_ORDER / _ORDER)
    plain = np.append(np.float32(1), 1 / _lifter(order)[1:kept])
    cepstra = (keys[:, n * order :][:, :kept] * plain / x for n, x in enumerate(_CONTEXT.values()))
    return np.hstack([*cepstra, keys[:, -2:]])
