import numpy as np
import pytest
from scipy.signal import welch
from vowels import amplitude, snr, vowel

from ivc_tools.dsp.spectra import GRID, RATE, apply_gains, measure_envelopes
from ivc_tools.dsp.spectrogram import Spectrogram


@pytest.mark.parametrize("f0", [70, 120, 250])
def test_the_envelope_is_the_power_density_at_any_pitch_and_phase(f0):
    samples, track = vowel(f0)
    inside = (f0 < GRID) & (GRID < 3000)
    envelopes = measure_envelopes(samples, track[::2])[10:-10, inside]
    density = amplitude(GRID[inside]) ** 2 / 4 * RATE / f0
    assert np.sqrt(np.mean(np.square(envelopes - 0.5 * np.log(density)))) < 0.08  # 0.7 dB


def test_white_noise_has_a_flat_envelope_at_its_variance():
    noise = np.random.default_rng(0).normal(0, 0.1, 5 * RATE).astype(np.float32)
    power = np.exp(2 * measure_envelopes(noise, np.zeros(500)))
    np.testing.assert_allclose(power.mean(axis=0)[5:], 0.01, rtol=0.15)


@pytest.mark.parametrize("rate", [8000, 22050])
def test_the_filter_has_the_planted_response(rate):
    noise = np.random.default_rng(0).normal(0, 0.1, rate).astype(np.float32)
    curve = np.sin(GRID / 500).astype(np.float32)
    output = apply_gains(noise, rate, np.tile(curve, (101, 1)), GRID)
    (hertz, before), (_, after) = welch(noise, rate), welch(output, rate)
    error = 0.5 * np.log(after / before) - np.interp(hertz, GRID, curve)
    assert np.abs(error[2:]).max() < 0.1


def test_a_gain_acts_at_its_own_time_up_to_the_last_sample():
    noise = np.random.default_rng(0).normal(0, 0.1, RATE + 159).astype(np.float32)
    gains = np.zeros((101, len(GRID)), np.float32)
    gains[50:] = np.log(2)
    output = apply_gains(noise, RATE, gains, GRID)
    assert snr(noise[:7760], output[:7760]) > 80
    assert snr(2 * noise[8080:], output[8080:]) > 80


@pytest.mark.parametrize(("f0", "rate"), [(90, 8000), (250, 16000), (140, 44100)])
def test_a_spectrogram_gives_the_same_envelope_at_any_rate_and_filters_it(f0, rate):
    samples, track = vowel(f0, rate)
    inside, curve = (f0 < GRID) & (GRID < 3000), np.sin(GRID / 1000).astype(np.float32)
    before = Spectrogram(samples, rate)
    pitch = before.at_frames(track)
    gains = np.tile(np.exp(curve), (len(pitch), 1))
    after = Spectrogram(before.filtered(gains, GRID), rate)
    old, new = (each.envelopes(pitch)[5:-5, inside] for each in (before, after))
    assert (old - np.log(amplitude(GRID[inside]))).std() < 0.115  # 1 dB
    assert np.sqrt(np.mean(np.square(new - old - curve[inside]))) < 0.06
    foreseen = before.filtered_envelopes(gains, GRID, pitch)[5:-5, inside]
    assert np.sqrt(np.mean(np.square(foreseen - new))) < 0.02
