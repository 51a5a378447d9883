"""The paper's protocol and its statistics, against naive forms."""

import numpy as np
import pytest
from planted import draw_speakers, naive_divergence, planted_extractor, planted_plda, planted_ubm
from scipy import stats

from ivc_tools.evaluation.experiments.claims import Claim
from ivc_tools.evaluation.experiments.leave_one_out import LeaveOneOut, make_folds
from ivc_tools.evaluation.experiments.results import Estimate, estimate
from ivc_tools.evaluation.experiments.subspaces import truncated
from ivc_tools.evaluation.measures.divergence import divergence_basis
from ivc_tools.models.plda import Plda


def naive_latent(plda, ivectors):
    weighted = plda.loadings.T @ np.linalg.inv(plda.residual)
    precision = len(ivectors) * weighted @ plda.loadings + np.eye(plda.speaker_dim)
    return np.linalg.solve(precision, weighted @ (ivectors - plda.mean).sum(axis=0))


@pytest.mark.parametrize("parallel", [True, False])
def test_errors_equal_converting_one_ivector_at_a_time(parallel):
    rng = np.random.default_rng(0)
    plda, extractor = planted_plda(rng), planted_extractor(rng, planted_ubm(rng), dim=6)
    ivectors, pairs = np.array(draw_speakers(rng, plda, [7] * 3)), [(0, 1), (2, 0)]
    folds = make_folds(7, 3, parallel)

    def fold(source, target, u):
        his, hers = source[folds.source[u]], target[folds.target[u]]
        shift = plda.loadings @ (naive_latent(plda, hers) - naive_latent(plda, his))
        training = [
            naive_divergence(extractor, a + shift, b) for a, b in zip(his, hers, strict=True)
        ]
        before, after = (naive_divergence(extractor, source[u] + s, target[u]) for s in (0, shift))
        return before, np.mean(training), after

    exact = [[fold(ivectors[s], ivectors[t], u) for u in range(7)] for s, t in pairs]
    errors = LeaveOneOut(ivectors, pairs, divergence_basis(extractor)).errors(plda, folds)
    np.testing.assert_allclose(np.transpose(errors), np.mean(exact, axis=1))


def test_folds_hold_their_sentence_out_and_share_none_when_not_parallel():
    for u, (source, target) in enumerate(zip(*make_folds(25, 12, parallel=False), strict=True)):
        assert sorted([u, *source, *target]) == list(range(25))
    np.testing.assert_array_equal(*make_folds(25, 24, parallel=True))


def test_truncation_keeps_the_strongest_directions_and_the_total_covariance():
    rotation = stats.ortho_group.rvs(3, random_state=0)
    pldas = truncated(Plda(np.zeros(3), np.diag([1.0, 3, 2]) @ rotation, np.eye(3)))
    assert list(pldas) == [1, 2, 3]
    between = pldas[2].loadings @ pldas[2].loadings.T
    np.testing.assert_allclose(between, np.diag([0, 9, 4]), atol=1e-9)
    np.testing.assert_allclose(pldas[2].residual, np.diag([2, 1, 1]), atol=1e-9)


def test_intervals_are_students():
    values = np.random.default_rng(0).normal(size=7)
    assert estimate(values)[1:3] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("low", "high", "lower", "equal"),
    [
        (1, 2, "holds", "holds"),
        (-1, 9, "unresolved", "unresolved"),
        (6, 9, "holds", "fails"),
        (-9, -6, "fails", "fails"),
        (None, None, "unresolved", "unresolved"),
    ],
)
def test_verdicts(low, high, lower, equal):
    claims = (Claim("", None, (), (), each) for each in (False, True))
    assert [claim.verdict(Estimate(0, low, high, 2)) for claim in claims] == [lower, equal]
