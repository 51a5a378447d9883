"""Hum, music, pauses and raised voices fool neither enrollment nor conversion."""

import numpy as np
import parselmouth
import pytest
import soundfile
import soxr
from spoilers import RATE, below, hum, room_tone, tune
from vowels import snr

from demo import mapping, speech, voice
from ivc_tools import api
from ivc_tools.conversion.methods import METHODS
from ivc_tools.conversion.speech import find_speech, isolate

SPOILERS = {
    "50 Hz": lambda x: x + below(x, hum(len(x), 50), 15),
    "60 Hz": lambda x: x + below(x, hum(len(x), 60), 30),
    "room tone": lambda x: x + below(x, room_tone(len(x)), 15),
    "music beneath": lambda x: x + below(x, tune(len(x)), 15),
    "music before": lambda x: np.append(below(x, tune(60 * RATE), 0), x),
}


def praat(samples, rate=RATE):
    """Semitones above 1 Hz, and NaN where there is no pitch."""
    pitch = parselmouth.Sound(samples.astype(float), rate).to_pitch(0.01, 60, 1000)
    f0 = pitch.selected_array["frequency"]
    return 12 * np.log2(np.where(f0 > 0, f0, np.nan))


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("name", ["john", "ljspeech"])
def test_the_enrolled_pitch_is_the_speakers(name, spoiler):
    spoilt = api.enroll([(SPOILERS[spoiler](speech("enrol", name)), RATE)])
    assert abs(spoilt.pitch.mean - voice(name).pitch.mean) < np.log(2) / 12
    assert spoilt.speech_seconds == pytest.approx(voice(name).speech_seconds, rel=0.15)


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_the_outputs_pitch_is_that_of_the_clean_case(spoiler):
    clean = speech("test", "john")
    spoilt = SPOILERS[spoiler](clean)
    learnt = api.learn(api.enroll([(spoilt, RATE)]), voice("ljspeech"))
    expected = praat(
        api.convert(clean, RATE, api.learn(api.enroll([(clean, RATE)]), voice("ljspeech")))
    )
    found = praat(api.convert(spoilt, RATE, learnt)[-len(clean) :])
    assert abs(np.nanmedian(found[expected > 0]) - np.nanmedian(expected)) < 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sound", [lambda n: hum(n) + room_tone(n) / 4, tune])
def test_a_minutes_pause_comes_out_as_it_went_in(sound, method):
    sentence = speech("test", "john")[: 2 * RATE]
    samples = np.concatenate([sentence, np.zeros(60 * RATE, np.float32), sentence])
    samples += below(sentence, sound(len(samples)), 20)
    output, pause = (
        api.convert(samples, RATE, mapping(method)),
        slice(5 * RATE // 2, -5 * RATE // 2),
    )
    np.testing.assert_allclose(output[pause], samples[pause], atol=1e-7)
    assert snr(samples[: 2 * RATE], output[: 2 * RATE]) < 3


@pytest.mark.parametrize("sound", [hum, room_tone, tune])
def test_what_is_not_speech_cannot_be_enrolled(sound):
    with pytest.raises(api.IvcError, match="too little speech"):
        api.enroll([(below(speech("test", "john"), sound(10 * RATE), 0), RATE)])


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_the_background_is_measured_and_taken_out_at_any_rate(rate):
    clean = speech("test", "ljspeech")
    clean, noisy = (soxr.resample(x, RATE, rate) for x in (clean, SPOILERS["room tone"](clean)))
    assert snr(clean, isolate((noisy, rate))[0]) > snr(clean, noisy) + 2
    assert 10 * np.log10(find_speech(noisy, rate).noise) == pytest.approx(-15, abs=3)
    assert snr(clean, isolate((clean, rate))[0]) > 30


def test_a_reader_over_hum_is_not_taken_for_a_man(shared):
    reader = api.enroll(map(soundfile.read, (shared / "speech/background/ls103").iterdir()))
    assert np.exp(reader.pitch.mean) == pytest.approx(210, rel=0.06)


def test_raised_voices_follow_the_plan(shared):
    errors = []
    for calm in sorted((shared / "speech/acted/calm").iterdir()):
        actor = api.enroll(map(soundfile.read, sorted(calm.iterdir())))
        learnt = api.learn(actor, voice("ljspeech"))
        for path in sorted((shared / "speech/acted/raised" / calm.name).iterdir()):
            samples, rate = soundfile.read(path)
            output = api.convert(samples, rate, learnt, keep_pitch=True, pitch_shift=-3)
            errors.append(praat(output, rate) - praat(samples, rate) + 3)
    errors = np.concatenate(errors)
    assert np.mean(abs(errors[~np.isnan(errors)]) < 1) > 0.9
