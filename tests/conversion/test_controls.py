"""Each control does what its number says, by Praat's measure, with a target and without."""

import numpy as np
import parselmouth
import pytest
import soundfile
import soxr
from support import ivc, refused
from voices import DEMO, utterance
from vowels import snr, vowel

from demo import mapping
from ivc_tools import api
from ivc_tools.dsp.tempo import change_tempo

RATE = 16000
SENTENCE = DEMO / "test/john/31.flac"
each_way = pytest.mark.parametrize("method", [None, "refined", "vtln"])


def before_and_after(method, rate=RATE, **controls):
    samples = soxr.resample(soundfile.read(SENTENCE)[0], RATE, rate)
    outputs = (
        api.convert(samples, rate, method and mapping(method), **each) for each in ({}, controls)
    )
    return [parselmouth.Sound(each, rate) for each in outputs]


def semitones(sound):
    f0 = sound.to_pitch(0.01, 50, 600).selected_array["frequency"]
    return 12 * np.log2(np.where(f0 > 0, f0, np.nan))


def spread(sound):
    return np.ptp(np.nanpercentile(semitones(sound), [20, 80]))


def formant_shift(before, after):
    """The shift along a log axis that best lays one sound's LPC spectra on the other's."""
    voiced = before.to_pitch(0.02)
    instants = voiced.xs()[voiced.selected_array["frequency"] > 0]

    def spectra(sound, hertz):
        lpc = parselmouth.praat.call(sound.resample(RATE), "To LPC (burg)", 18, 0.025, 0.01, 50)
        rows = []
        for instant in instants:
            spectrum = parselmouth.praat.call(lpc, "To Spectrum (slice)", instant, 10, 0, 50)
            rows.append(np.interp(hertz, spectrum.xs(), np.log(np.hypot(*spectrum.values))))
        return np.diff(rows, axis=-1)

    axis, shifts = np.geomspace(400, 3500, 100), np.arange(-60, 61) / 10
    moved = spectra(after, np.outer(2 ** (shifts / 12), axis))
    return shifts[np.einsum("tsk,tk->s", moved, spectra(before, axis)).argmax()]


@each_way
@pytest.mark.parametrize("shift", [-4, 3])
def test_pitch_shift_moves_the_pitch_and_not_the_formants(method, shift):
    before, after = before_and_after(method, pitch_shift=shift)
    assert np.nanmedian(semitones(after) - semitones(before)) == pytest.approx(shift, abs=0.1)
    assert abs(formant_shift(before, after)) < 0.4


@each_way
@pytest.mark.parametrize(("shift", "rate"), [(-3, 16000), (2, 44100)])
def test_formant_shift_moves_the_formants_and_not_the_pitch(method, shift, rate):
    before, after = before_and_after(method, rate, formant_shift=shift)
    assert formant_shift(before, after) == pytest.approx(shift, abs=0.3)
    assert abs(np.nanmedian(semitones(after) - semitones(before))) < 0.1


@each_way
@pytest.mark.parametrize("factor", [0.4, 1.6])
def test_pitch_range_scales_the_intonation_about_its_mean(method, factor):
    before, after = before_and_after(method, pitch_range=factor)
    assert spread(after) / spread(before) == pytest.approx(factor, abs=0.1)
    assert abs(np.nanmedian(semitones(after)) - np.nanmedian(semitones(before))) < 1


def test_a_range_of_zero_leaves_only_the_jitter():
    f0 = semitones(before_and_after(None, pitch_range=0)[1])
    assert np.nanmedian(abs(f0 - np.nanmedian(f0))) < 0.25


@each_way
@pytest.mark.parametrize("tempo", [0.7, 1.5])
def test_tempo_changes_only_when_things_happen(method, tempo):
    before, after = before_and_after(method, tempo=tempo)
    assert after.n_samples == round(before.n_samples / tempo)
    old, new = semitones(before), semitones(after)
    due = old[np.rint(np.linspace(0, len(old) - 1, len(new))).astype(int)]
    assert np.nanmedian(abs(new - due)) < 0.3
    assert after.get_rms() == pytest.approx(before.get_rms(), rel=0.1)


@pytest.mark.parametrize(("rate", "tempo"), [(8000, 0.25), (16000, 0.9), (48000, 4)])
def test_tempo_keeps_a_vowel_periodic_however_it_comes(rate, tempo):
    samples, _ = vowel(100, rate)
    whole, parts = (
        np.concatenate(list(change_tempo(np.array_split(samples, n), rate, tempo))) for n in (1, 97)
    )
    np.testing.assert_array_equal(whole, parts)
    middle = whole[len(whole) // 10 : -len(whole) // 5]
    assert snr(middle[rate // 100 :], middle[: -rate // 100]) > 40


@pytest.mark.parametrize("length", [0, 1, 300, 4000])
def test_scraps_and_silence_at_the_limits(length):
    for samples in (utterance(120)[1000:][:length], np.zeros(length)):
        output = api.convert(
            samples, RATE, pitch_shift=24, formant_shift=-12, pitch_range=4, tempo=0.25
        )
        assert len(output) == 4 * length
        assert np.abs(output).max(initial=0) < 1
        assert output.any() == samples.any()


@pytest.mark.filterwarnings("error")
def test_the_faintest_floats_are_edited_too():
    assert np.isfinite(api.convert(1e-30 * utterance(120), RATE, pitch_shift=2)).all()


def test_with_no_control_the_editor_returns_its_input():
    samples = utterance(120)
    np.testing.assert_array_equal(api.convert(samples, RATE), samples)


def test_an_offset_passes_through():
    samples = utterance(120)
    plain, offset = (api.convert(samples + each, RATE, pitch_shift=5) for each in (0, 0.2))
    assert snr(plain, offset - 0.2) > 30


def test_the_command_edits_with_no_target(in_tmp_path):
    controls = {"pitch_shift": 3, "formant_shift": 1, "pitch_range": 1.2, "tempo": 1.1}
    ivc("convert", *(f"--{name}={value}" for name, value in controls.items()), SENTENCE, "a.wav")
    expected = api.convert(*soundfile.read(SENTENCE), **controls)
    np.testing.assert_allclose(soundfile.read("a.wav")[0], expected, atol=1e-4)
    assert "from 0.25 to 4" in refused("convert", "--tempo=nan", SENTENCE, "b.wav")
    assert "give --target" in refused("convert", "--tempo=2", "--amount=0.5", SENTENCE, "b.wav")
