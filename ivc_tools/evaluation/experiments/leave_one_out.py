"""Conversion of i-vectors by the paper's protocol: each sentence is held out in turn (section 4).

An error is D / C between a converted i-vector and the target's. The test error is that of the
held-out sentence. The training error is the mean over the training utterances, the source's k-th
against the target's k-th, which are one sentence only if the training data is parallel.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.models.plda import Plda


class Folds(NamedTuple):
    """Row u has the sentences to train on while sentence u is held out, [U, N]."""

    source: Ints
    target: Ints


class Errors(NamedTuple):
    """Means over the folds, [pairs]."""

    unconverted: Floats
    training: Floats
    test: Floats


def make_folds(sentences: int, count: int, parallel: bool) -> Folds:
    """Each fold has a random order of its own, which is the same whatever the other arguments."""
    rng, everything = np.random.default_rng(0), np.arange(sentences)
    orders = np.array([rng.permutation(np.delete(everything, u)) for u in everything])
    return Folds(orders[:, :count], (orders if parallel else orders[:, ::-1])[:, :count])


class LeaveOneOut:
    """For `ivectors`, [speakers, U, R], and pairs of speakers' numbers. `basis` is that of D."""

    def __init__(self, ivectors: Floats, pairs: Sequence[tuple[int, int]], basis: Floats) -> None:
        self._ivectors, self._pairs, self._basis = ivectors, pairs, basis
        self._points = ivectors @ basis  # between these, D / C is the squared distance

    def errors(self, plda: Plda, folds: Folds) -> Errors:
        (source_centres, source_voices), (target_centres, target_voices) = (
            self._learn(plda, side) for side in folds
        )
        lengths, found = np.vecdot(self._points, self._points), []
        for s, t in self._pairs:
            source, target = self._points[s], self._points[t]
            apart = lengths[s][:, None] - 2 * source @ target.T + lengths[t]  # [U, U]
            shifts = target_voices[t] - source_voices[s]
            # The mean of ‖gap + shift‖² needs only the gaps' mean, and that of their squares.
            gaps = source_centres[s] - target_centres[t]
            training = apart[folds].mean(axis=1) + np.vecdot(shifts, 2 * gaps + shifts)
            test = np.square(source + shifts - target).sum(axis=1)
            found.append([apart.diagonal().mean(), training.mean(), test.mean()])
        return Errors(*np.array(found).T)

    def _learn(self, plda: Plda, chosen: Ints) -> tuple[Floats, Floats]:
        """For each speaker and fold, the mean training point, and S ŷ as a point."""
        sentences, count = chosen.shape
        selection = np.eye(sentences)[chosen].sum(axis=1)
        sums = (selection @ self._ivectors).reshape(-1, plda.dim)
        voices = plda.latents(sums, np.array(count)) @ (plda.loadings.T @ self._basis)
        return selection @ self._points / count, voices.reshape(self._points.shape)
