import numpy as np
import pytest
from planted import draw_utterances, naive_ivector, planted_extractor, planted_ubm, relative_error

from ivc_tools.arrays import Posteriors
from ivc_tools.models.extractor_start import add_principal_axes, initialise
from ivc_tools.models.extractor_training import accumulate, train, update
from ivc_tools.models.ivectors import extract_ivectors


def statistics(extractor, utterances):
    return list(extractor.baum_welch((frames, None) for frames in utterances))


@pytest.mark.parametrize(("full", "dim"), [(False, 1), (False, 6), (True, 7)])
def test_an_ivector_is_the_posterior_mean(full, dim):
    rng = np.random.default_rng(0)
    extractor = planted_extractor(rng, planted_ubm(rng, full=full, spread=2), dim)
    utterances = draw_utterances(rng, extractor, 270, frames=30)  # more than a batch
    ivectors = extract_ivectors(extractor, [(frames, None) for frames in utterances], threads=2)
    for ivector, frames in list(zip(ivectors, utterances, strict=True))[::13]:
        assert relative_error(ivector, naive_ivector(extractor, frames)[0]) < 1e-3


def test_utterances_that_share_or_span_blocks_keep_their_own_frames(monkeypatch):
    monkeypatch.setattr("ivc_tools.models.ubm.SCORES_AT_ONCE", 0)  # blocks of 64 frames
    rng = np.random.default_rng(5)
    extractor = planted_extractor(rng, planted_ubm(rng, spread=2))
    drawn = draw_utterances(rng, extractor, 8, frames=300)
    utterances = [x[:n] for x, n in zip(drawn, [64, 3, 0, 61, 300, 2, 17, 65], strict=True)]
    ivectors = extract_ivectors(extractor, [(frames, None) for frames in utterances])
    for ivector, frames in zip(ivectors, utterances, strict=True):
        exact = naive_ivector(extractor, frames)[0] if len(frames) else 0
        np.testing.assert_allclose(ivector, exact, atol=1e-4)


def test_given_posteriors_replace_the_ubms():
    rng = np.random.default_rng(1)
    extractor = planted_extractor(rng, planted_ubm(rng))
    (frames,) = draw_utterances(rng, extractor, 1, frames=50)
    given = Posteriors(rng.integers(5, size=(50, 2)), rng.dirichlet([1, 1], 50))
    dense = np.einsum("tk,tkc->tc", given.weights, np.eye(5)[given.indices])
    (ivector,) = extract_ivectors(extractor, [(frames, given)])
    assert relative_error(ivector, naive_ivector(extractor, frames, dense)[0]) < 1e-4


def test_no_frames_give_the_priors_mean():
    rng = np.random.default_rng(2)
    (ivector,) = extract_ivectors(
        planted_extractor(rng, planted_ubm(rng)), [(np.empty((0, 4)), None)]
    )
    np.testing.assert_array_equal(ivector, np.zeros(3))


def test_an_iteration_is_the_textbooks():
    rng = np.random.default_rng(3)
    extractor = planted_extractor(rng, planted_ubm(rng, full=True, spread=2))
    utterances = draw_utterances(rng, extractor, 20)
    quadratic, linear, prior, gain = np.zeros((5, 3, 3)), np.zeros((5, 4, 3)), np.zeros((3, 3)), 0
    for frames in utterances:
        mean, covariance, counts, firsts = naive_ivector(extractor, frames)
        second = covariance + np.outer(mean, mean)
        quadratic += counts[:, None, None] * second
        linear += firsts[:, :, None] * mean
        prior += second / 20
        gain += (mean @ np.linalg.solve(covariance, mean) + np.log(np.linalg.det(covariance))) / 2
    exact = linear @ np.linalg.inv(quadratic) @ np.linalg.cholesky(prior)

    shards = (utterances[:7], [np.empty((0, 4))], utterances[7:])
    first, silent, rest = (accumulate(extractor, statistics(extractor, each)) for each in shards)
    stats = first + silent + rest
    assert stats.gain == pytest.approx(gain, rel=1e-4)
    assert relative_error(update(extractor, stats).loadings, exact) < 1e-4


@pytest.mark.parametrize("full", [False, True])
def test_training_climbs_to_a_planted_t_up_to_rotation(full):
    rng = np.random.default_rng(4)
    truth = planted_extractor(rng, planted_ubm(rng, full=full, spread=12))
    batches, objectives = statistics(truth, draw_utterances(rng, truth, 1500, frames=100)), []
    start = initialise(truth.ubm, 3, seed=0)
    learnt = train(start, batches, 12, report=lambda _, value: objectives.append(value))
    assert np.diff(objectives).min() > -1e-5
    ours, theirs = (model.loadings.reshape(-1, 3) for model in (learnt, truth))
    assert relative_error(ours @ ours.T, theirs @ theirs.T) < 0.1
    assert train(start, batches, 12, threads=3).id == learnt.id


@pytest.mark.parametrize("full", [False, True])
def test_the_start_is_already_near_a_planted_t(full):
    rng = np.random.default_rng(4)
    truth = planted_extractor(rng, planted_ubm(rng, full=full, spread=12))
    batches = statistics(truth, draw_utterances(rng, truth, 1500, frames=100))
    start = add_principal_axes(initialise(truth.ubm, 3, seed=0), batches)
    ours, theirs = (model.loadings.reshape(-1, 3) for model in (start, truth))
    assert relative_error(ours @ ours.T, theirs @ theirs.T) < 0.25


@pytest.mark.parametrize("count", [0, 2])
def test_with_fewer_utterances_than_dimensions_the_start_has_full_rank(count):
    rng = np.random.default_rng(6)
    truth = planted_extractor(rng, planted_ubm(rng))
    batches = statistics(truth, draw_utterances(rng, truth, count))
    start = add_principal_axes(initialise(truth.ubm, 7, seed=0), batches)
    assert np.linalg.matrix_rank(start.loadings.reshape(-1, 7)) == 7
