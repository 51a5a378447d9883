import math
from dataclasses import replace

import numpy as np
import pytest
from planted import draw_frames, joint_densities, naive_posteriors, planted_ubm
from scipy.optimize import linear_sum_assignment

from ivc_tools.errors import IvcError
from ivc_tools.models import ubm_training
from ivc_tools.models.ubm_start import _sample, initialise
from ivc_tools.models.ubm_training import accumulate, update

both_forms = pytest.mark.parametrize("full", [False, True])


def train(utterances, num_gauss, iterations, full=False, seed=0, threads=1, **options):
    start = initialise(utterances(), num_gauss, full, seed, threads)
    return ubm_training.train(start, utterances, iterations, threads, **options)


@both_forms
@pytest.mark.parametrize(("power", "nats"), [(np.exp, 1.0), (np.exp2, math.log(2))])
def test_likelihoods_and_posteriors_are_those_of_the_densities(full, power, nats, monkeypatch):
    monkeypatch.setattr("ivc_tools.models.ubm.POWER", power)  # either, by the processor
    monkeypatch.setattr("ivc_tools.models.ubm.NATS_A_SCORE", nats)
    rng = np.random.default_rng(0)
    ubm = planted_ubm(rng, full=full, spread=1.5)
    frames = draw_frames(rng, ubm, 300)
    (alignment,) = ubm.align(frames)
    exact = np.log(joint_densities(ubm, frames).sum(axis=1))
    np.testing.assert_allclose(alignment.log_likelihoods, exact, atol=1e-4)
    np.testing.assert_allclose(
        alignment.average(np.eye(5)), naive_posteriors(ubm, frames), atol=1e-4
    )


@both_forms
def test_an_update_is_the_weighted_mean_and_covariance(full):
    rng = np.random.default_rng(1)
    ubm = planted_ubm(rng, full=full, spread=1.5)
    frames = draw_frames(rng, ubm, 2000) + 0.3
    updated = update(ubm, accumulate(ubm, [frames]))
    for c, weights in enumerate(naive_posteriors(ubm, frames).T):
        covariance = np.cov(frames.T, aweights=weights, bias=True)
        assert updated.weights[c] == pytest.approx(weights.mean(), rel=1e-4)
        np.testing.assert_allclose(updated.means[c], np.average(frames, 0, weights), atol=1e-4)
        np.testing.assert_allclose(
            updated.covariances[c], covariance if full else np.diag(covariance), atol=1e-4
        )


@both_forms
def test_training_climbs_to_a_planted_model(full):
    rng = np.random.default_rng(2)
    truth = planted_ubm(rng, full=full)
    frames, objectives = draw_frames(rng, truth, 40_000), []
    ubm = train(lambda: [frames], 5, 8, full=full, report=lambda _, value: objectives.append(value))
    assert np.diff(objectives).min() > -1e-5
    _, order = linear_sum_assignment(np.linalg.norm(truth.means[:, None] - ubm.means, axis=2))
    np.testing.assert_allclose(ubm.weights[order], truth.weights, atol=0.01)
    np.testing.assert_allclose(ubm.means[order], truth.means, atol=0.06)
    np.testing.assert_allclose(ubm.covariances[order], truth.covariances, atol=0.1)


def test_the_seed_decides_the_model_and_the_threads_do_not():
    rng = np.random.default_rng(3)
    utterances = np.split(draw_frames(rng, planted_ubm(rng), 30_000), 100)
    first, same, other = (
        train(lambda: utterances, 80, 2, seed=seed, threads=threads).id
        for seed, threads in [(0, 1), (0, 3), (1, 1)]
    )
    assert first == same != other


def test_statistics_of_shards_add_up():
    rng = np.random.default_rng(4)
    ubm = planted_ubm(rng)
    frames = draw_frames(rng, ubm, 1000)
    whole = accumulate(ubm, [frames])
    parts = accumulate(ubm, [frames[:300]]) + accumulate(ubm, []) + accumulate(ubm, [frames[300:]])
    np.testing.assert_allclose(parts.moments, whole.moments, rtol=1e-4, atol=1e-3)
    assert parts.objective == pytest.approx(whole.objective)


@both_forms
def test_a_constant_feature_changes_nothing_else(full):
    rng = np.random.default_rng(5)
    truth = planted_ubm(rng, full=full)
    frames, objectives = np.insert(draw_frames(rng, truth, 20_000), 1, 7.3, axis=1), []
    ubm = train(lambda: [frames], 5, 30, full=full, report=lambda _, x: objectives.append(x))
    assert np.diff(objectives).min() > -1e-5
    np.testing.assert_allclose(ubm.means[:, 1], 7.3, atol=1e-4)
    np.testing.assert_allclose(np.sort(ubm.means[:, 0]), np.sort(truth.means[:, 0]), atol=0.1)


@both_forms
def test_a_gaussian_that_loses_its_frames_stays_as_it_was(full):
    rng = np.random.default_rng(6)
    truth = planted_ubm(rng, full=full)
    ubm = replace(truth, means=truth.means + 100 * np.eye(5)[:, :1])
    updated = update(ubm, accumulate(ubm, [draw_frames(rng, truth, 1000)]))
    np.testing.assert_array_equal(updated.means[0], ubm.means[0])
    assert 0 < updated.weights[0] < 1e-6


def test_too_few_frames_are_refused():
    with pytest.raises(IvcError, match="50 frames cannot support 64 Gaussians"):
        train(lambda: [np.random.default_rng(7).normal(size=(50, 3))], 64, 1)


@pytest.mark.parametrize("size", [5000, 50_000])
def test_the_sample_is_an_even_and_shuffled_draw_with_no_repeats(size):
    numbers = np.arange(40_000.0)[:, None]
    sample = _sample(np.array_split(numbers, 97), size, np.random.default_rng(0))[:, 0]
    assert len(set(sample)) == len(sample) == min(size, len(numbers))
    for part in (sample, sample[:2000]):
        shares = np.histogram(part, 4, (0, len(numbers)))[0] / len(part)
        np.testing.assert_allclose(shares, 0.25, atol=0.03)
