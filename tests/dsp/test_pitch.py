import numpy as np
import pytest
import soundfile
from vowels import vowel

from demo import speech
from ivc_tools.dsp.pitch import THOROUGH, WIDE_RANGE, count_frames, find_range, track_pitch
from ivc_tools.evaluation.imports import import_with_stand_in

INNER = slice(8, -8)


@pytest.mark.parametrize("rate", [8000, 22050, 96000])
@pytest.mark.parametrize("f0", [62, 110, 240, 560])
def test_follows_a_planted_contour_from_bass_to_child(f0, rate):
    samples, truth = vowel(f0, rate, 0.6, vibrato=0.1)
    np.testing.assert_allclose(track_pitch(samples, rate)[INNER], truth[INNER], rtol=0.025)


def test_level_and_offset_do_not_matter():
    samples, _ = vowel(130, vibrato=0.1)
    quiet = track_pitch(1e-3 * samples + np.float32(0.01), 16000)
    np.testing.assert_allclose(quiet, track_pitch(samples, 16000), rtol=1e-3)


@pytest.mark.parametrize("length", [0, 1, 480, 16000])
def test_silence_and_noise_have_no_pitch(length):
    noise = np.random.default_rng(0).normal(0, 0.1, length).astype(np.float32)
    for samples in (noise, 0 * noise, 0 * noise + 0.5):
        assert track_pitch(samples, 16000).tolist() == [0] * count_frames(length, 16000)


def test_a_faint_hum_in_a_pause_has_no_pitch():
    samples = np.pad(vowel(200)[0], (0, 16000))
    f0 = track_pitch(samples + np.float32(1e-4) * np.sin(np.arange(32000) / 21), 16000)
    assert f0[5:195].all()
    assert not f0[205:].any()


def test_a_brief_subharmonic_causes_no_octave_jump():
    samples, truth = vowel(200)
    samples[8000:8480] += 0.4 * vowel(100)[0][8000:8480]
    np.testing.assert_allclose(track_pitch(samples, 16000)[INNER], truth[INNER], rtol=0.03)


def test_the_quick_search_agrees_with_that_of_every_frame():
    quick, every = (
        track_pitch(speech("test", "john"), 16000, **x) for x in ({}, {"stride": THOROUGH})
    )
    assert np.mean(~np.isclose(quick, every, rtol=0.03)) < 0.01


def test_the_range_ignores_octave_errors():
    floor, ceiling = find_range(np.repeat([0.0, 100, 200, 400], [500, 10, 80, 10]))
    assert 100 < floor < 150
    assert 300 < ceiling < 400
    assert find_range(np.zeros(9)) == WIDE_RANGE


@pytest.mark.parametrize("speaker", ["SF2", "SM1"])
def test_agrees_with_harvest_on_real_speech(shared, speaker):
    pyworld = import_with_stand_in("pyworld")
    samples, rate = soundfile.read(shared / f"speech/vcc2016/test/{speaker}/200002.flac")
    ours, (theirs, _) = track_pitch(samples, rate), pyworld.harvest(samples, rate, 50.0)
    both = (ours > 0) & (theirs > 0)
    assert both.sum() > 0.7 * np.sum(theirs > 0)
    assert np.mean(np.abs(np.log(ours[both] / theirs[both])) > 0.2) < 0.02
