"""Each estimator of the refined method, against an independent form or a planted answer."""

import numpy as np
import pytest
import soxr
from scipy.linalg import sqrtm
from scipy.signal import butter, sosfilt
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ivc_tools.conversion.methods.refined import estimators
from ivc_tools.conversion.methods.refined.adaptation import adapt
from ivc_tools.conversion.methods.refined.alignment import WARPS, pair_frames, warp_costs
from ivc_tools.conversion.methods.refined.band import WHOLE, find_band
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames
from ivc_tools.conversion.methods.refined.regression import fit_regression
from ivc_tools.conversion.methods.refined.transport import fit_transport
from ivc_tools.dsp.spectra import measure_envelopes


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


SOUNDS = 2 * normal(0, 12, 12) @ WHOLE.cosines(12).T


def speech(seed, sounds=SOUNDS):
    """Frames of a few steady sounds in a random order, and which sound each frame is."""
    labels = np.repeat(np.random.default_rng(seed).permutation(144) % len(sounds), 8)
    envelopes = sounds[labels] + 0.1 * normal(seed, len(labels), 80)
    return EnvelopeFrames(envelopes, np.full(len(labels), 100, np.float32)), labels


def test_neighbours_and_posteriors_agree_with_plain_distances():
    queries, points = normal(1, 300, 5), normal(2, 40, 5)
    distances = cdist(queries, points, "sqeuclidean")
    forward, backward = estimators.nearest(queries, points)
    np.testing.assert_array_equal(forward, distances.argmin(axis=1))
    np.testing.assert_array_equal(backward, distances.argmin(axis=0))
    posteriors = softmax(-distances / 6, axis=1)
    np.testing.assert_allclose(
        estimators.Search(points, 3).posteriors(queries), posteriors, atol=1e-6
    )


def test_ridge_is_least_squares_with_rows_added():
    x, y, weights = normal(1, 50, 4), normal(2, 50, 3), normal(3, 50, 1) ** 2
    rows = np.vstack([weights**0.5 * x, 3 * np.eye(4)])
    expected = np.linalg.lstsq(rows, np.vstack([weights**0.5 * y, np.zeros((4, 3))]))[0]
    np.testing.assert_allclose(estimators.ridge(x, y, 9, weights[:, 0]), expected, atol=1e-5)


def test_transport_recovers_a_planted_symmetric_map():
    source, root = normal(1, 500, 4) @ normal(2, 4, 4), normal(3, 4, 4)
    planted = sqrtm(root @ root.T + np.eye(4))
    np.testing.assert_allclose(
        estimators.optimal_transport(source, source @ planted, 0), planted, atol=5e-3
    )


def test_the_search_finds_a_planted_warp():
    costs = warp_costs(speech(1)[0], speech(2, WHOLE.warp(SOUNDS, -0.08) + 1)[0], WHOLE)
    assert WARPS[costs.argmin()] == pytest.approx(-0.08)


def test_alignment_pairs_the_same_sounds_through_a_change_of_voice():
    other = 1.4 * SOUNDS + 3 * normal(5, 12) @ WHOLE.cosines(12).T
    (source, x), (target, y) = speech(1), speech(2, other)
    rows, partners = pair_frames(source, target, WHOLE)
    assert np.mean(x[rows] == y[partners]) > 0.95


def test_regression_learns_a_shift_for_each_sound():
    shifts = 0.5 * normal(7, 12, 80)
    source, labels = speech(1)
    partners = EnvelopeFrames(source.envelopes + shifts[labels], source.f0)
    regression = fit_regression(source, np.arange(len(source)), partners, WHOLE, np.log(100))
    unseen, labels = speech(2)
    error = regression.predict(unseen, WHOLE, np.log(100)) - (SOUNDS + shifts)[labels]
    assert error.std() < 0.3 * shifts.std()


def test_the_covariance_of_shrunken_frames_is_restored():
    target, _ = speech(1)
    shrunken = EnvelopeFrames(0.6 * target.envelopes + 1, target.f0)
    restored = fit_transport(shrunken, target, WHOLE).apply(shrunken)
    assert np.abs(restored.envelopes - target.envelopes).mean() < 0.05


def test_adaptation_carries_a_channel_to_sounds_that_were_not_heard():
    channel = np.linspace(-0.4, 0.4, 80, dtype=np.float32)
    heard, _ = speech(1, 2 * SOUNDS[:4] + channel)
    np.testing.assert_allclose(adapt(2 * SOUNDS, heard, WHOLE), 2 * SOUNDS + channel, atol=0.03)


def test_the_band_is_found_whatever_the_container():
    def edges(samples, rate=16000):
        return find_band(measure_envelopes(samples, np.zeros(100)), rate).hertz[[0, -1]]

    noise = normal(0, 16000)
    narrow = soxr.resample(soxr.resample(noise, 16000, 8000), 8000, 16000)
    telephone = sosfilt(butter(6, [300, 3400], "bandpass", fs=16000, output="sos"), narrow)
    np.testing.assert_allclose(edges(noise), [0, 7300], atol=150)
    np.testing.assert_allclose(edges(np.cumsum(noise)), [0, 7300], atol=150)  # only dull
    np.testing.assert_allclose(edges(narrow, 8000), [0, 3700], atol=150)
    np.testing.assert_allclose(edges(narrow), [0, 3800], atol=200)
    np.testing.assert_allclose(edges(telephone), [300, 3500], rtol=0.1)
