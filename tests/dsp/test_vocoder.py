"""The vocoder gives the pitch, the envelope and the voicing that it was asked for."""

import numpy as np
import parselmouth
import pytest
from scipy.signal import welch

from ivc_tools.dsp.spectra import GRID
from ivc_tools.dsp.vocoder import synthesise

FRAMES, LENGTH = 200, 32000


def planted(hertz):
    return -3 - hertz / 3000 + 1.5 * np.exp(-(((hertz - 1500) / 500) ** 2))


def speak(f0, voicing):
    envelopes = np.tile(planted(GRID), (FRAMES, 1)).astype(np.float32)
    f0, voicing = (np.broadcast_to(np.float32(each), FRAMES) for each in (f0, voicing))
    return synthesise(envelopes, f0, voicing, LENGTH, np.random.default_rng(0))


@pytest.mark.parametrize(("f0", "voicing"), [(97, 1), (233, 1), (150, 0.5), (150, 0)])
def test_the_power_in_each_band_is_the_envelopes(f0, voicing):
    hertz, density = welch(speak(f0, voicing), 16000, nperseg=2048)
    for low in range(4, 7000 // f0 - 4, 4):
        band = (hertz >= (low - 0.5) * f0) & (hertz < (low + 3.5) * f0)
        wanted = np.exp(2 * planted(hertz[band])).mean()
        assert 10 * np.log10(8000 * density[band].mean() / wanted) == pytest.approx(0, abs=1.5)


def test_praat_hears_the_glide_and_no_pitch_where_it_is_unvoiced():
    f0 = np.geomspace(100, 250, FRAMES)
    pitch = parselmouth.Sound(speak(f0, np.arange(FRAMES) < 150).astype(float), 16000).to_pitch()
    heard, times = pitch.selected_array["frequency"], pitch.xs()
    voiced = times < 1.45
    np.testing.assert_allclose(heard[voiced], 100 * 2.5 ** (times[voiced] / 1.99), rtol=0.01)
    assert not heard[times > 1.55].any()
