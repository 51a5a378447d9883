import numpy as np
import pytest

from ivc_tools.conversion.segments import cut_at_pauses, in_segments

RATE = 8000


@pytest.fixture(scope="module")
def talk():
    """100 s of noise, with a pause at every seventh second."""
    samples = np.random.default_rng(0).normal(0, 0.1, 100 * RATE).astype(np.float32)
    samples[np.arange(len(samples)) % (7 * RATE) < RATE // 4] *= 0.01
    return samples


@pytest.mark.parametrize("blocks", [1, 37])
def test_cuts_fall_in_pauses_however_the_audio_comes(talk, blocks):
    segments = list(cut_at_pauses(np.array_split(talk, blocks), RATE))
    np.testing.assert_array_equal(np.concatenate([segment.core for segment in segments]), talk)
    assert max(len(segment.samples) for segment in segments) <= 30 * RATE
    cuts = np.cumsum([len(segment.core) for segment in segments[:-1]])
    assert len(cuts) >= 3
    assert all(cuts % (7 * RATE) < RATE // 4)


def test_a_filter_applied_in_segments_leaves_no_seam(talk):
    def smooth(samples):
        return np.convolve(samples, np.hanning(101), "same")

    joined = np.concatenate(list(in_segments(lambda x: smooth(x.samples), [talk], RATE, threads=2)))
    np.testing.assert_allclose(joined, smooth(talk), atol=1e-6)


def test_segments_that_disagree_are_faded_into_each_other():
    levels = iter(range(10))
    segments = in_segments(
        lambda segment: segment.samples + next(levels), [np.zeros(70 * RATE)], RATE
    )
    assert 0 < np.abs(np.diff(np.concatenate(list(segments)))).max() < 0.01
