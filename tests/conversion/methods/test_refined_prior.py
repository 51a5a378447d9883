"""What a recording hides is filled in: judged against the same speech, whole and clean."""

from functools import cache

import numpy as np
import pytest
import soundfile
from scipy.signal import welch
from scipy.spatial.distance import cdist
from spoilers import RATE, by_telephone, in_a_room, in_noise
from voices import DEMO

from ivc_tools import api
from ivc_tools.conversion.methods.refined.band import WHOLE, WIDEST
from ivc_tools.conversion.methods.refined.completion import complete
from ivc_tools.conversion.methods.refined.frames import speech_level
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.spectra import measure_envelopes


@cache
def speech(name):
    paths = sorted((DEMO / "enrol" / name).iterdir())
    return np.concatenate([soundfile.read(path, dtype="float32")[0] for path in paths])


def vowels(envelopes, f0):
    """Each band's mean and deviation over the voiced frames."""
    voiced = (envelopes - speech_level(WHOLE.energy(envelopes), f0 > 0))[f0 > 0, WIDEST.points]
    return np.stack([voiced.mean(axis=0), voiced.std(axis=0)])


def measured(samples):
    f0 = track_pitch(samples, RATE)[::2]
    return vowels(measure_envelopes(samples, f0), f0)


def enrolled(samples):
    frames = api.enroll([(samples, RATE)]).parts["refined"].frames(WIDEST)
    voiced = frames.envelopes[frames.voiced]
    return np.stack([voiced.mean(axis=0), voiced.std(axis=0)])


@pytest.mark.parametrize("spoil", [in_noise, in_a_room, by_telephone])
@pytest.mark.parametrize("name", ["john", "ljspeech"])
def test_a_spoilt_recording_enrolls_nearly_as_the_clean_one_does(name, spoil):
    clean = speech(name)[: 20 * RATE]
    before, after = (np.linalg.norm(f(spoil(clean)) - f(clean)) for f in (measured, enrolled))
    assert after < 0.6 * before


def test_a_clean_recording_is_left_as_it_is():
    clean = speech("john")[: 20 * RATE]
    assert np.abs(enrolled(clean) - measured(clean)).mean() < 0.15


@pytest.mark.parametrize("name", ["john", "ljspeech"])
def test_completion_brings_sounds_that_three_seconds_did_not_make(name):
    short, rest = (api.enroll([(x, RATE)]) for x in np.split(speech(name), [3 * RATE]))
    heard, unheard = (each.parts["refined"].frames(WIDEST) for each in (short, rest))
    added = complete(heard, short.pitch, WIDEST, 2000)
    before, after = (
        cdist(*(x.envelopes @ WIDEST.cosines(20) for x in (unheard, each))).min(axis=1).mean()
        for each in (heard, added)
    )
    assert len(added) == 2000
    assert after < 0.95 * before
    assert np.log(added.f0[added.voiced]).mean() == pytest.approx(short.pitch.mean, abs=0.05)


def test_the_band_above_the_envelopes_takes_the_targets_level(shared):
    """The target is the source, less 9 dB from about 9 kHz up."""
    paths = sorted((shared / "speech/acted/raised/W2").iterdir())
    bright = np.concatenate([soundfile.read(path)[0] for path in paths])
    spectrum, hertz = np.fft.rfft(bright), np.fft.rfftfreq(len(bright), 1 / 48000)
    dull = np.fft.irfft(
        spectrum * np.interp(hertz, (8000, 9000), (1, 10 ** (-9 / 20))), len(bright)
    )
    output = api.convert(
        bright, 48000, api.learn(*(api.enroll([(x, 48000)]) for x in (bright, dull)))
    )

    def treble(samples):
        hertz, power = welch(samples, 48000)
        top, anchor = (
            power[(hertz > a) & (hertz < b)].sum() for a, b in ((1e4, 14e3), (55e2, 7e3))
        )
        return 10 * np.log10(top / anchor)

    assert treble(output) == pytest.approx(treble(dull), abs=2)
