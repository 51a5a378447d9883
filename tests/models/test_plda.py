import numpy as np
import pytest
from planted import draw_speakers, planted_plda, relative_error
from scipy.stats import multivariate_normal

from ivc_tools.errors import IvcError
from ivc_tools.models.plda_training import accumulate, objective, train, update


def between(plda):
    """S Sᵀ, which is all that the data can say of S."""
    return plda.loadings @ plda.loadings.T


def naive_latent(plda, ivectors):
    """Equation 2, and the posterior's covariance."""
    s, precision = plda.loadings, np.linalg.inv(plda.residual)
    covariance = np.linalg.inv(len(ivectors) * s.T @ precision @ s + np.eye(plda.speaker_dim))
    return covariance @ s.T @ precision @ (ivectors - plda.mean).sum(axis=0), covariance


@pytest.mark.parametrize("count", [1, 24])
def test_equation_2(count):
    rng = np.random.default_rng(0)
    plda = planted_plda(rng)
    (ivectors,) = draw_speakers(rng, plda, [count])
    np.testing.assert_allclose(plda.latent(ivectors), naive_latent(plda, ivectors)[0])


def test_the_shift_swaps_the_speaker_and_keeps_the_residual():
    rng = np.random.default_rng(1)
    plda, (source, target), residual = (
        planted_plda(rng),
        rng.normal(size=(2, 2)),
        rng.normal(size=6),
    )
    mapped = plda.mean + plda.loadings @ source + residual + plda.shift(source, target)
    np.testing.assert_allclose(mapped, plda.mean + plda.loadings @ target + residual)


def test_an_iteration_and_its_objective_are_the_textbooks():
    rng = np.random.default_rng(2)
    plda = planted_plda(rng)
    speakers = draw_speakers(rng, plda, rng.integers(1, 6, 30))
    stats = accumulate(speakers[:10]) + accumulate(speakers[10:])
    plda = type(plda)(np.concatenate(speakers).mean(axis=0), plda.loadings, plda.residual)
    quadratic = linear = prior = scatter = likelihood = 0
    for ivectors in speakers:
        n, centred = len(ivectors), ivectors - plda.mean
        mean, covariance = naive_latent(plda, ivectors)
        second = covariance + np.outer(mean, mean)
        quadratic, prior = quadratic + n * second, prior + second / 30
        linear, scatter = (
            linear + np.outer(centred.sum(axis=0), mean),
            scatter + centred.T @ centred,
        )
        joint = np.kron(np.ones((n, n)), plda.loadings @ plda.loadings.T)
        joint += np.kron(np.eye(n), plda.residual)
        likelihood += multivariate_normal.logpdf(centred.ravel(), cov=joint)
    loadings, updated = linear @ np.linalg.inv(quadratic), update(plda, stats)
    np.testing.assert_allclose(between(updated), loadings @ prior @ loadings.T)
    np.testing.assert_allclose(updated.residual, (scatter - loadings @ linear.T) / stats.total)
    assert objective(plda, stats) == pytest.approx(likelihood / stats.total)


@pytest.mark.parametrize(("speakers", "speaker_dim"), [(5, 2), (5, 12), (40, 3), (40, 12)])
def test_training_in_the_speakers_span_is_training_in_the_whole_space(speakers, speaker_dim):
    rng = np.random.default_rng(5)
    counts, objectives = rng.integers(6, 20, speakers), []
    stats = accumulate(draw_speakers(rng, planted_plda(rng, 12, 4), counts))
    plda = train(stats, speaker_dim, 3, lambda _, value: objectives.append(value))
    whole = train(stats, speaker_dim, 0)
    for reported in objectives:
        assert reported == pytest.approx(objective(whole, stats))
        whole = update(whole, stats)
    assert plda.speaker_dim == speaker_dim
    np.testing.assert_allclose(between(plda), between(whole), atol=1e-9)
    np.testing.assert_allclose(plda.residual, whole.residual, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_in_the_ivectors_does_not_flip_or_reorder_s(seed):
    rng = np.random.default_rng(seed)
    speakers = draw_speakers(rng, planted_plda(rng, 12, 6), [8] * 40)
    rounded = [each.astype(np.float32) for each in speakers[::-1]]
    first, second = (train(accumulate(each), 6).loadings for each in (speakers, rounded))
    assert relative_error(first, second) < 1e-4


def test_training_climbs_to_a_planted_model_up_to_rotation():
    rng = np.random.default_rng(3)
    truth, objectives = planted_plda(rng), []
    stats = accumulate(draw_speakers(rng, truth, rng.integers(1, 9, 3000)))
    plda = train(stats, 2, report=lambda _, value: objectives.append(value))
    assert np.diff(objectives).min() > -1e-9
    assert relative_error(between(plda), between(truth)) < 0.07
    assert relative_error(plda.residual, truth.residual) < 0.04
    np.testing.assert_allclose(plda.mean, truth.mean, atol=0.15)


@pytest.mark.parametrize(("counts", "left"), [([3, 2, 1], 0), ([1] * 5, 0.5)])
def test_fewer_ivectors_than_dimensions_still_tell_speakers_apart(counts, left):
    """With one i-vector a speaker, half of each difference is taken to be the speaker's."""
    rng = np.random.default_rng(4)
    speakers, objectives = draw_speakers(rng, planted_plda(rng, 40, 5), counts), []
    plda = train(accumulate(speakers), 10, report=lambda _, value: objectives.append(value))
    assert np.diff(objectives).min() > -1e-9
    first, second = (each.mean(axis=0) for each in speakers[:2])
    mapped = first + plda.shift(plda.latent(speakers[0]), plda.latent(speakers[1]))
    share = np.linalg.norm(mapped - second) / np.linalg.norm(first - second)
    assert share == pytest.approx(left, abs=0.03)


def test_one_speaker_is_refused():
    with pytest.raises(IvcError, match="at least two speakers"):
        accumulate([np.eye(3)])


def test_by_default_it_stops_once_it_has_converged():
    rng = np.random.default_rng(6)
    stats = accumulate(draw_speakers(rng, planted_plda(rng, 12, 4), rng.integers(4, 12, 200)))
    objectives = []
    early = train(stats, 4, report=lambda _, value: objectives.append(value))
    assert len(objectives) < 10
    assert objective(early, stats) > objective(train(stats, 4, 100), stats) - 0.01
