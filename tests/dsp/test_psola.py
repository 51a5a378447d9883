import numpy as np
import pytest
from scipy.signal import lfilter
from voices import utterance
from vowels import amplitude, snr, vowel

from ivc_tools.dsp.marks import place_marks
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.psola import change_pitch


def harmonics(samples, f0, rate=16000):
    """Least-squares amplitudes of the harmonics below 3 kHz, and the SNR of that fit."""
    middle = samples[rate // 4 : -rate // 4]
    angles = 2 * np.pi * np.outer(np.arange(len(middle)) / rate, np.arange(f0, 4500, f0))
    basis = np.hstack([np.cos(angles), np.sin(angles)])
    weights = np.linalg.lstsq(basis, middle)[0]
    return np.hypot(*weights.reshape(2, -1))[: int(3000 / f0)], snr(middle, basis @ weights)


def test_marks_find_the_pulses_between_samples_although_the_track_is_off():
    samples, f0 = vowel(123.4)
    marks, runs = place_marks(samples, 16000, 1.03 * f0)
    assert len(runs.lengths) == 1
    cycles = marks[10:-10] * 123.4 / 16000
    np.testing.assert_allclose(np.diff(cycles), 1, atol=0.002)
    assert np.abs(cycles - np.rint(cycles)).max() < 0.02


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_the_same_pitch_gives_back_speech_and_its_residual(rate):
    speech = utterance(140, rate=rate)
    f0 = track_pitch(speech, rate)
    assert np.mean(f0 > 0) > 0.5
    for samples in (speech, lfilter([1, -2, 1], 1, speech).astype(np.float32)):
        assert snr(samples, change_pitch(samples, rate, f0, f0, guide=speech)) > 50


@pytest.mark.parametrize(("old", "new"), [(110, 237), (110, 131), (190, 103)])
def test_the_new_pitch_is_clean_and_keeps_the_envelope_and_the_power(old, new):
    samples, f0 = vowel(old)
    output = change_pitch(samples, 16000, f0, f0 * new / old)
    levels, purity = harmonics(output, new)
    assert purity > 25
    error = 20 * np.log10(levels / amplitude(new * np.arange(1, len(levels) + 1)))
    assert error[1:].std() < 1
    assert output.std() == pytest.approx(samples.std(), rel=0.15)


def test_a_warp_moves_the_formants_and_not_the_pitch():
    samples, f0 = vowel(100)
    output = change_pitch(samples, 16000, f0, f0, unwarp=lambda hertz: hertz * 7 / 8)
    levels, purity = harmonics(output, 100)
    assert purity > 25
    assert 100 * (1 + levels.argmax()) == 800


def test_sound_without_pitch_is_untouched():
    noise = np.random.default_rng(0).normal(0, 0.02, 4000).astype(np.float32)
    samples = np.concatenate([noise, vowel(150, seconds=0.5)[0], noise])
    f0 = track_pitch(samples, 16000)
    output = change_pitch(samples, 16000, f0, 1.5 * f0)
    for part in (slice(3200), slice(-3200, None)):
        np.testing.assert_array_equal(output[part], samples[part])
    assert snr(samples, output) < 3
