"""Speaker verification with the PLDA that converts: the log likelihood ratio of a trial.

Whitening takes φ to u = A (φ − b), where the residual has covariance I and the speaker diag(ψ).
Given N enrollment vectors with the sum f, each dimension of a test vector t is then Gaussian:

    same speaker      mean m = ψ f / (N ψ + 1),   variance v = 1 + ψ / (N ψ + 1)
    another speaker   mean 0,                     variance 1 + ψ

The score is the log ratio of the two densities. New speakers also differ in directions that a few
hundred training speakers did not show, so every ψ is first raised by an extra variance.
"""

from collections.abc import Sequence

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.models.plda import Plda

EXTRA_VARIANCE = 0.5
TRIALS_AT_ONCE = 256  # their vectors stay in the cache


class Verifier:
    """Scores any of some speakers, each given as i-vectors [N, R], against any of `tests`, [M, R].

    The zero i-vector of a silent test is no evidence, and scores 0.
    """

    def __init__(
        self,
        plda: Plda,
        speakers: Sequence[Floats],
        tests: Floats,
        normalize_length: bool = True,
        extra_variance: float = EXTRA_VARIANCE,
    ) -> None:
        sizes = np.array([len(each) for each in speakers])
        psi, whitened = whiten(plda, np.concatenate([*speakers, tests]), normalize_length)
        psi = psi + extra_variance
        *enrolled, probes = np.split(whitened, sizes.cumsum())
        self._heard = np.asarray(tests.any(axis=1))
        self._probes = probes.astype(np.float32)

        # The score is a constant, a term linear in t, and one in t² that only N has a say in.
        counts, self._count_of = np.unique(sizes, return_inverse=True)
        uncertainties = psi / (counts[:, None] * psi + 1)
        self._quadratic = probes**2 @ (1 / (1 + psi) - 1 / (1 + uncertainties)).T / 2
        means = np.array([each.sum(axis=0) for each in enrolled]) * uncertainties[self._count_of]
        variances = 1 + uncertainties[self._count_of]
        self._linear = (means / variances).astype(np.float32)
        self._constant = (np.log((1 + psi) / variances) - means**2 / variances).sum(axis=1) / 2

    def score(self, speakers: Ints, tests: Ints) -> Floats:
        """Each trial's score, in nats. A trial is a speaker's number and a test's."""
        scores = self._constant[speakers] + self._quadratic[tests, self._count_of[speakers]]
        for start in range(0, len(scores), TRIALS_AT_ONCE):
            some = slice(start, start + TRIALS_AT_ONCE)
            scores[some] += np.vecdot(self._linear[speakers[some]], self._probes[tests[some]])
        return np.where(self._heard[tests], scores, 0)


def whiten(plda: Plda, ivectors: Floats, normalize_length: bool) -> tuple[Floats, Floats]:
    """ψ, [R], and u, [N, R]. A normalised u has the length that is expected: Σ u² / (1 + ψ) = R."""
    inverse_root = np.linalg.inv(plda.residual_root)
    spread = inverse_root @ plda.loadings
    psi, rotation = np.linalg.eigh(spread @ spread.T)
    vectors = (ivectors - plda.mean) @ (inverse_root.T @ rotation)
    if normalize_length:
        vectors /= np.sqrt(np.maximum(vectors**2 @ (1 / (1 + psi)) / plda.dim, 1e-12))[:, None]
    return np.maximum(psi, 0), vectors
