"""The limiter, by itself."""

import numpy as np
import pytest
from voices import utterance

from ivc_tools.dsp.limiter import CEILING, as_loud_as, limit

RATE = 16000
TONE = np.sin(2 * np.pi * 80 * np.arange(RATE) / RATE).astype(np.float32)


def test_audio_within_full_scale_is_untouched():
    np.testing.assert_array_equal(limit(0.98 * TONE, RATE), 0.98 * TONE)


@pytest.mark.parametrize("rate", [8000, 44100, 192000])
@pytest.mark.parametrize("length", [1, 30, 20000])
def test_nothing_passes_the_ceiling(rate, length):
    noise = 3 * np.random.default_rng(0).standard_cauchy(length).astype(np.float32)
    assert np.abs(limit(noise, rate)).max() <= CEILING + 1e-6


def test_a_low_tone_is_turned_down_and_not_distorted():
    assert np.abs(limit(2 * TONE, RATE) - CEILING * TONE)[200:-200].max() < 1e-3


def test_a_click_does_not_duck_what_lies_around_it():
    samples = 0.5 * TONE
    samples[8000] = 8
    loud = np.abs(TONE) > 0.1
    gains = limit(samples, RATE)[loud] / samples[loud]
    assert np.ptp(gains[np.abs(np.flatnonzero(loud) - 8000) > 0.012 * RATE]) < 1e-5


def test_speech_keeps_its_energy():
    samples = utterance(110, seconds=4)
    samples *= 2 / np.abs(samples).max()
    assert 20 * np.log10(as_loud_as(samples, samples, RATE).std() / samples.std()) == pytest.approx(
        0, abs=0.3
    )
