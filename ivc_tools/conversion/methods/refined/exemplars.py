"""Drawing predicted envelopes toward the target's nearest frames."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ivc_tools.arrays import Bools, Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import Search, to_odds, with_ones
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
        pull = _by_voicing([each.mean for each in self._kinds], keys) - frames.envelopes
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
        return _by_voicing([each.closest for each in self._heard_kinds], keys)

    @cached_property
    def mean_vowel(self) -> Floats:
        voiced = _voiced(self.keys)
        return np.asarray(self.envelopes[voiced].sum(axis=0) / max(int(voiced.sum()), 1))

    @cached_property
    def _kinds(self) -> list["_Kind"]:
        return _split(self.keys, self.envelopes)

    @cached_property
    def _heard_kinds(self) -> list["_Kind"]:
        return _split(_coarse(self.keys[: self.heard]), self.envelopes[: self.heard])


class _Kind:
    """The unvoiced exemplars, or the voiced ones. A frame is compared only with its own kind."""

    def __init__(self, keys: Floats, envelopes: Floats) -> None:
        self._search, self._envelopes = Search(keys, _VARIANCE), envelopes

    @cached_property
    def _counted(self) -> Floats:
        return with_ones(self._envelopes)  # to sum the odds too

    def mean(self, keys: Floats) -> Floats:
        sums = np.concatenate([to_odds(x) @ self._counted for x in self._search.scores(keys)])
        return np.asarray(sums[:, :-1] / sums[:, -1:])

    def closest(self, keys: Floats) -> Floats:
        return self._envelopes[self._search.closest(keys)]


def _split(keys: Floats, envelopes: Floats) -> list[_Kind]:
    kinds = (rows if rows.any() else ~rows for rows in (~_voiced(keys), _voiced(keys)))
    return [_Kind(keys[rows], envelopes[rows]) for rows in kinds]


def _by_voicing(searches: list[Callable[[Floats], Floats]], keys: Floats) -> Floats:
    kinds = [np.flatnonzero(_voiced(keys) == voiced) for voiced in (False, True)]
    found = [search(keys[rows]) for search, rows in zip(searches, kinds, strict=True) if len(rows)]
    return np.concatenate(found)[np.concatenate(kinds).argsort()]


def _voiced(keys: Floats) -> Bools:
    return keys[:, -2] > 0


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
    plain = np.append(1, 1 / _lifter(order)[1:kept]).astype(np.float32)
    cepstra = (keys[:, n * order :][:, :kept] * plain / x for n, x in enumerate(_CONTEXT.values()))
    return np.hstack([*cepstra, keys[:, -2:]])
