import numpy as np
import pytest
from vowels import vowel

from ivc_tools.conversion.prosody import PitchProfile, analyse_pitch, map_pitch


def test_the_profile_is_the_planted_one_across_mixed_rates():
    profile, tracks = analyse_pitch([(vowel(180, r, vibrato=0.2)[0], r) for r in (8000, 44100)])
    assert np.exp(profile.mean) == pytest.approx(180, rel=0.01)
    assert profile.deviation == pytest.approx(0.2 / np.sqrt(2), rel=0.03)
    assert profile.floor < 180 * np.exp(-0.2) < 180 * np.exp(0.2) < profile.ceiling
    assert profile.voiced_frames == sum(np.count_nonzero(track) for track in tracks)


def test_the_map_is_affine_in_log_f0_and_leaves_unvoiced_frames():
    source, target = PitchProfile(np.log(100), 0.1, 0, 0), PitchProfile(np.log(200), 0.2, 0, 0)
    mapped = map_pitch(np.array([0, 100, 110, 50], np.float32), source, target)
    np.testing.assert_allclose(mapped, [0, 200, 242, 50], rtol=1e-5)


def test_a_monotone_or_silent_sample_still_gives_a_sane_map():
    target = PitchProfile(np.log(200), 0.2, 0, 0)
    for recordings in ([], [(np.zeros(800, np.float32), 8000)], [(vowel(160)[0], 16000)]):
        source, _ = analyse_pitch(recordings)
        assert 200 < map_pitch(np.array([165], np.float32), source, target)[0] < 230
