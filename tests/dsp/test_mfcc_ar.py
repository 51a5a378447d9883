import numpy as np
import pytest
import soundfile
import soxr
from scipy.linalg import solve_toeplitz
from scipy.signal import freqz, lfilter, welch
from voices import DEMO

from ivc_tools.dsp.envelope import log_envelope
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.ltas import estimate_warp, long_term_spectrum, ltas_divergence
from ivc_tools.dsp.mfcc import bin_frequencies, extract_mfcc, liftered_dct, mel_filterbank
from ivc_tools.dsp.mfcc_ar import levinson_durbin, mfcc_ar, resynthesise
from ivc_tools.dsp.pitch import track_pitch

FRONT_END = FrontEnd()
DECIBELS = 10 / np.log(10)


@pytest.fixture(scope="module")
def speech():
    return soundfile.read(DEMO / "test/john/31.flac", dtype="float32")[0]


def test_equation_4_within_the_filterbank(speech):
    front_end = FrontEnd(preemphasis_coefficient=0.0)
    x = extract_mfcc(speech, 16000, front_end)[100]
    h = mel_filterbank(front_end).astype(float)
    inside = np.isclose(h.sum(axis=0), 1)
    log_energies = np.linalg.pinv(liftered_dct(front_end)) @ x
    exact = np.exp(h.T @ log_energies)[inside] / (h.T @ h).sum(axis=0)[inside]
    ours = np.exp(log_envelope(x[None], front_end, bin_frequencies(front_end)))[0]
    np.testing.assert_allclose(ours[inside], exact, rtol=1e-4)


def test_gain_moves_every_bin_of_the_envelope_alike(speech):
    front_end, hertz = FrontEnd(normalize_level=False), np.linspace(0, 8000, 257)
    loud, quiet = (
        log_envelope(extract_mfcc(gain * speech, 16000, front_end)[50:150], front_end, hertz)
        for gain in (1, 0.1)
    )
    np.testing.assert_allclose(DECIBELS * (loud - quiet), 20, atol=0.05)


def test_levinson_durbin_solves_the_normal_equations(speech):
    r = np.array([speech[lag:] @ speech[: len(speech) - lag].astype(float) for lag in range(13)])
    (polynomial,), (error,) = levinson_durbin(r[None])
    np.testing.assert_allclose(polynomial[1:], -solve_toeplitz(r[:-1], r[1:]), rtol=1e-6)
    assert error == pytest.approx(polynomial @ r)


def test_the_filter_of_coloured_noise_is_the_one_that_coloured_it():
    truth = np.poly([0.9 * np.exp(sign * 0.5j) for sign in (1, -1)]).real
    noise = lfilter([1], truth, np.random.default_rng(0).normal(0, 0.01, 160_000))
    mean = extract_mfcc(noise, 16000, FRONT_END).mean(axis=0, keepdims=True)
    (polynomial,), _ = mfcc_ar(mean, FRONT_END, 16000)
    response = freqz(truth, polynomial, np.linspace(200, 7500, 100), fs=16000)[1]
    assert np.std(20 * np.log10(np.abs(response))) < 0.7


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 96000])
def test_unchanged_cepstra_and_pitch_give_back_the_input(speech, rate):
    samples = soxr.resample(speech[:32000], 16000, rate)
    mfcc, f0 = extract_mfcc(samples, rate, FRONT_END), track_pitch(samples, rate)
    output = resynthesise(samples, rate, mfcc, mfcc.copy(), FRONT_END, (f0, f0.copy()))
    assert 20 * np.log10(np.std(samples) / np.std(output - samples)) > 40


@pytest.mark.parametrize("gain", [1, 1e-3])
def test_a_planted_change_of_envelope_appears_in_the_output(speech, gain):
    bands = np.linspace(0, 1, FRONT_END.num_mel_bins)
    planted = 8 * np.sin(5 * np.pi * bands) + 6 * bands  # dB, in each mel band
    mfcc = extract_mfcc(gain * speech, 16000, FRONT_END)
    change = liftered_dct(FRONT_END) @ planted / DECIBELS
    output = resynthesise(gain * speech, 16000, mfcc, mfcc + change, FRONT_END)
    before, after = (
        mel_filterbank(FRONT_END) @ welch(each, nperseg=512)[1] for each in (gain * speech, output)
    )
    assert np.sqrt(np.mean((10 * np.log10(after / before) - planted) ** 2)) < 2


@pytest.mark.parametrize("warp", [-0.08, 0.1])
def test_a_planted_warp_is_found_again(warp):
    poles = [0.93 * np.exp(sign * 1j * angle) for sign in (1, -1) for angle in (0.35, 0.9)]
    noise = lfilter([1], np.poly(poles).real, np.random.default_rng(1).normal(0, 1e-3, 80_000))
    mfcc = extract_mfcc(noise, 16000, FRONT_END)
    steady = np.broadcast_to(mfcc.mean(axis=0), mfcc.shape)
    warped = resynthesise(noise, 16000, steady, steady, FRONT_END, warp=warp)
    source, target = (long_term_spectrum([(each, 16000)]) for each in (noise, warped))
    assert estimate_warp(source, target) == pytest.approx(warp, abs=0.011)
    assert (target.argmax() > source.argmax()) == (warp > 0)
    assert ltas_divergence(target, source) > ltas_divergence(target, target) == 0
