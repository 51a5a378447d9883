"""The refined method from end to end, on made-up speakers and on real ones."""

from functools import cache

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import butter, sosfilt, welch
from voices import utterance
from vowels import snr

from ivc_tools import api
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.conversion.methods import refined
from ivc_tools.conversion.methods.refined import envelope_map, restoration
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.conversion.methods.refined.speaker import MOST_FRAMES
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.voice import enroll
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.spectra import measure_envelopes
from ivc_tools.models.restorer import Posterior, first_guess

LOW, HIGH = (110, 1.0), (210, 1.18)  # F0, and the scale of the formants


@cache
def voice(speaker):
    return api.enroll([(utterance(*speaker, seconds=5, seed=seed), 16000) for seed in (1, 2, 3)])


@cache
def mapping():
    return api.learn(voice(LOW), voice(HIGH))


def distance(samples, other):
    """Between two takes of the same syllables: the RMS gap of their loud frames' cepstra."""
    tracks = [track_pitch(each, 16000)[::2] for each in (samples, other)]
    gap = measure_envelopes(samples, tracks[0]) - measure_envelopes(other, tracks[1])
    return np.sqrt(np.mean((gap[np.all(tracks, axis=0)] @ WHOLE.cosines(24)[:, 1:]) ** 2))


def band_level(samples, rate, low, high):
    hertz, power = welch(samples, rate, nperseg=rate // 25)
    return 10 * np.log10(power[(hertz > low) & (hertz < high)].sum() / power.sum())


def real(shared, part, speaker, count):
    paths = sorted((shared / "speech/vcc2016" / part / speaker).iterdir())[:count]
    return [soundfile.read(path, dtype="float32") for path in paths]


def test_unseen_speech_lands_near_the_target_saying_the_same_and_amount_morphs(monkeypatch):
    """These speakers have five vowels and three formants. The priors would make them human."""
    monkeypatch.setattr(envelope_map, "_ENOUGH_TARGET", 0)
    monkeypatch.setattr(
        restoration, "restore", lambda _, x, f0: Posterior(first_guess(x), 0 * x, f0 > 0)
    )
    learnt = api.learn(voice.__wrapped__(LOW), voice.__wrapped__(HIGH))
    source, target = (utterance(*speaker, seconds=3, seed=9) for speaker in (LOW, HIGH))
    gaps = [
        distance(api.convert(source, 16000, learnt, amount=amount), target)
        for amount in (0, 0.5, 1)
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[2] < 0.4 * gaps[0]


def test_the_warp_is_that_of_the_vocal_tracts():
    """At low frequencies, a bilinear warp scales by (1 + α) / (1 − α)."""
    alpha = mapping().transform.alpha
    assert (1 + alpha) / (1 - alpha) == pytest.approx(HIGH[1] / LOW[1], abs=0.05)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 96000])
def test_amount_zero_returns_the_input(rate):
    samples = utterance(*LOW, rate=rate) + np.float32(0.02)
    f0 = track_pitch(samples, rate)
    speech = SourceSpeech(samples, rate, f0, f0, 0, api.load_model)
    assert snr(samples, refined.convert(speech, mapping().transform)) > 60


def test_level_offset_and_rate_do_not_change_the_result():
    samples = utterance(*LOW, seconds=3)
    plain = api.convert(samples, 16000, mapping())
    assert plain.std() == pytest.approx(samples.std(), rel=0.1)
    assert snr(plain, 1e3 * api.convert(1e-3 * samples, 16000, mapping())) > 30
    assert snr(plain, api.convert(samples + 0.05, 16000, mapping()) - 0.05) > 30
    high = api.convert(soxr.resample(samples, 16000, 44100), 44100, mapping())
    assert snr(soxr.resample(plain, 16000, 44100), high) > 20


def test_a_vowel_that_is_cut_off_ends_without_a_click():
    samples = utterance(*LOW)
    output = api.convert(samples[: np.abs(samples).argmax()], 16000, mapping())
    whole = api.convert(samples, 16000, mapping())
    assert np.abs(np.diff(output)).max() < 1.5 * np.abs(np.diff(whole)).max()


def test_digital_silence_stays_silent():
    assert not api.convert(np.zeros(4000), 16000, mapping()).any()
    output = api.convert(np.pad(utterance(*LOW), 16000), 16000, mapping())
    assert np.abs(output[:15000]).max() < 1e-6
    assert np.abs(output[-15000:]).max() < 1e-6


@pytest.mark.parametrize("length", [1, 100, 480, 3000])
def test_a_scrap_can_enroll_its_own_speaker(length):
    for scrap in (utterance(*LOW)[2000:][:length], utterance(*LOW)[:800][:length]):
        source = enroll([(scrap, 16000)], api.load_model(), strict=False)
        output = api.convert(scrap, 16000, api.learn(source, voice(HIGH)))
        assert output.shape == scrap.shape
        assert output.std() == pytest.approx(scrap.std(), rel=0.7)


def test_learning_is_deterministic_and_survives_a_file(tmp_path):
    api.save(tmp_path / "again", api.learn(voice(LOW), voice(HIGH)))
    samples = utterance(*LOW)
    np.testing.assert_array_equal(
        api.convert(samples, 16000, api.load_mapping(tmp_path / "again")),
        api.convert(samples, 16000, mapping()),
    )


def test_a_voice_stays_small():
    samples = utterance(*HIGH, seconds=5)
    assert api.enroll([(samples, 16000)] * 30).parts["refined"].clusters.counts.sum() == MOST_FRAMES


def test_real_speech_takes_the_targets_pitch(shared):
    source, target = (api.enroll(real(shared, "enrol-a", who, 12)) for who in ("SM1", "TF2"))
    learnt = api.learn(source, target)
    inputs = real(shared, "enrol-a", "SM1", 12)
    pitch, _ = analyse_pitch([(api.convert(*each, learnt), each[1]) for each in inputs])
    assert np.exp(pitch.mean - target.pitch.mean) == pytest.approx(1, abs=0.05)
    assert pitch.deviation == pytest.approx(target.pitch.deviation, rel=0.2)


@pytest.mark.parametrize("container", [8000, 16000])
def test_a_telephone_target_leaves_a_wide_input_wide(shared, container):
    line = butter(6, [300, 3400], "bandpass", fs=8000, output="sos")
    calls = [
        (soxr.resample(sosfilt(line, soxr.resample(*each, 8000)), 8000, container), container)
        for each in real(shared, "enrol-b", "TM1", 6)
    ]
    learnt = api.learn(api.enroll(real(shared, "enrol-a", "SM2", 6)), api.enroll(calls))
    samples, rate = real(shared, "test", "SM2", 2)[1]
    output = api.convert(samples, rate, learnt)
    for band in ((80, 250), (2500, 3400), (3400, 4500), (4500, 7500)):
        assert abs(band_level(output, rate, *band) - band_level(samples, rate, *band)) < 6


def test_a_narrow_input_converts_like_the_same_band_of_a_wide_one(shared):
    learnt = api.learn(*(api.enroll(real(shared, "enrol-a", who, 8)) for who in ("SF1", "TM1")))
    samples, rate = real(shared, "test", "SF1", 2)[1]
    narrow = soxr.resample(samples, rate, 8000)
    wide = soxr.resample(api.convert(samples, rate, learnt), rate, 8000)
    before, after, goal = (
        soxr.resample(each, 8000, 16000)
        for each in (narrow, api.convert(narrow, 8000, learnt), wide)
    )
    assert distance(after, goal) < 0.5 * distance(before, goal)
