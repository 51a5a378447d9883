import numpy as np
import pytest

from ivc_tools.dsp.stft import istft, stft


@pytest.mark.parametrize(("length", "hop"), [(1, 256), (256, 256), (5000, 353)])
def test_it_is_inverted_exactly(length, hop):
    samples = np.random.default_rng(0).normal(size=length).astype(np.float32)
    np.testing.assert_allclose(istft(stft(samples, hop), hop, length), samples, atol=1e-5)


def test_frame_t_is_centred_on_sample_t_times_the_hop():
    click = np.zeros(2000, np.float32)
    click[3 * 256] = 1
    np.testing.assert_allclose(np.abs(stft(click, 256)).mean(axis=1), np.eye(9)[3], atol=0.01)
