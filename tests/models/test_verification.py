from dataclasses import replace

import numpy as np
from planted import draw_speakers, planted_plda
from scipy.stats import multivariate_normal

from ivc_tools.models.verification import Verifier


def log_density_as_one_speaker(plda, ivectors):
    count = len(ivectors)
    between = np.kron(np.ones((count, count)), plda.loadings @ plda.loadings.T)
    covariance = between + np.kron(np.eye(count), plda.residual)
    return multivariate_normal.logpdf((ivectors - plda.mean).ravel(), cov=covariance)


def naive_score(plda, enrollment, test):
    parts = np.vstack([enrollment, test]), enrollment, test[None]
    together, *apart = (log_density_as_one_speaker(plda, part) for part in parts)
    return together - sum(apart)


def planted_trials(count=300):
    rng = np.random.default_rng(0)
    plda = planted_plda(rng)
    *speakers, tests = draw_speakers(rng, plda, [1, 4, 2, 4, 5])
    return plda, speakers, tests, rng.integers(4, size=count), rng.integers(5, size=count)


def test_scores_are_the_ratio_of_joint_gaussian_densities():
    plda, speakers, tests, who, what = planted_trials()
    exact = np.array([[naive_score(plda, own, test) for test in tests] for own in speakers])
    scores = Verifier(plda, speakers, tests, False, extra_variance=0).score(who, what)
    np.testing.assert_allclose(scores, exact[who, what], atol=1e-4)


def test_length_normalisation_gives_each_ivector_its_expected_mahalanobis_length():
    plda, speakers, tests, who, what = planted_trials(10)
    precision = np.linalg.inv(plda.loadings @ plda.loadings.T + plda.residual)

    def scaled(ivectors):
        centred = ivectors - plda.mean
        lengths = np.einsum("nr,rs,ns->n", centred, precision, centred)
        return plda.mean + centred * np.sqrt(plda.dim / lengths)[:, None]

    exact = [naive_score(plda, scaled(speakers[s]), scaled(tests)[t]) for s, t in np.c_[who, what]]
    scores = Verifier(plda, speakers, tests, extra_variance=0).score(who, what)
    np.testing.assert_allclose(scores, exact, atol=1e-4)


def test_extra_variance_adds_a_share_of_the_residual_to_the_speakers():
    plda, speakers, tests, who, what = planted_trials(10)
    wider = replace(plda, loadings=np.c_[plda.loadings, np.linalg.cholesky(0.3 * plda.residual)])
    exact = [naive_score(wider, speakers[s], tests[t]) for s, t in np.c_[who, what]]
    scores = Verifier(plda, speakers, tests, False, extra_variance=0.3).score(who, what)
    np.testing.assert_allclose(scores, exact, atol=1e-4)


def test_silence_scores_zero_and_the_mean_itself_is_finite():
    plda, speakers, *_ = planted_trials()
    verifier = Verifier(plda, speakers, np.array([np.zeros(plda.dim), plda.mean]))
    silent, average = verifier.score(np.array([0, 0]), np.array([0, 1]))
    assert silent == 0
    assert np.isfinite(average)
