"""A voice keeps what the method needs of its frames, and not the frames."""

import numpy as np
import pytest
import soundfile
from scipy.spatial.distance import cdist
from support import ROOT, ivc
from voices import DEMO

from ivc_tools import api
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.conversion.methods.refined.clusters import Clusters, summarise
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.spectra import measure_envelopes


@pytest.fixture(scope="module")
def sentence():
    samples, rate = soundfile.read(DEMO / "test/john/31.flac", dtype="float32")
    f0 = track_pitch(samples, rate)[::2]
    return samples, EnvelopeFrames(measure_envelopes(samples, f0), f0)


def test_drawn_frames_have_the_planted_mean_and_covariance():
    rng = np.random.default_rng(0)
    mean, axes = rng.normal(size=(1, 129)), rng.normal(size=(1, 3, 129))
    drawn = Clusters(np.array([9]), np.array([False]), mean, axes).draw(WHOLE).envelopes
    np.testing.assert_allclose(drawn.mean(axis=0), mean[0, 1:81], atol=1e-5)
    covariance = (axes[0].T @ axes[0])[1:81, 1:81]
    np.testing.assert_allclose(np.cov(drawn.T, bias=True), covariance, atol=1e-4)


def test_a_summary_keeps_the_voices_statistics(sentence):
    frames = sentence[1]
    drawn = summarise(frames, WHOLE).draw(WHOLE)
    assert (len(drawn), drawn.voiced.sum()) == (len(frames), frames.voiced.sum())
    assert drawn.log_pitch(0).mean() == pytest.approx(frames.log_pitch(0).mean(), abs=1e-3)
    np.testing.assert_allclose(
        drawn.envelopes.mean(axis=0), frames.envelopes.mean(axis=0), atol=1e-3
    )
    np.testing.assert_allclose(drawn.envelopes.std(axis=0), frames.envelopes.std(axis=0), rtol=0.05)


def test_neither_a_voice_nor_a_mapping_holds_a_frame_or_the_order_of_the_sounds(sentence):
    samples, spoken = sentence
    voice = api.enroll([(samples, 16000)])
    part, exemplars = voice.parts["refined"], api.learn(voice, voice).transform.exemplars
    assert part.clusters.counts.min() >= 6
    shapes = spoken.envelopes[:, part.band.points]
    steps = np.sqrt(np.diff(shapes, axis=0).var(axis=1))
    for stored in (part.clusters.means[:, 1 : 1 + shapes.shape[1]], exemplars.envelopes):
        distances = cdist(*(x - x.mean(axis=1, keepdims=True) for x in (stored, shapes)))
        assert distances.min() / np.sqrt(shapes.shape[1]) > 0.25 * np.median(steps)
        assert abs(np.corrcoef(distances.argmin(axis=1), np.arange(len(stored)))[0, 1]) < 0.5


def test_enrolling_a_released_voice_again_drops_its_frames(tmp_path):
    old = ROOT / "tests/released/0.1.0/john.voice"
    ivc("enroll", old, tmp_path / "new.voice")
    assert b"Clusters" not in old.read_bytes()
    assert b"Clusters" in (tmp_path / "new.voice").read_bytes()


@pytest.mark.parametrize(("field", "value"), [("means", 500), ("axes", 500), ("counts", 2**40)])
def test_a_damaged_voice_is_refused_by_name(sentence, tmp_path, field, value):
    voice = api.enroll([(sentence[0], 16000)])
    getattr(voice.parts["refined"].clusters, field).flat[3] = value
    api.save(tmp_path / "bad.voice", voice)
    with pytest.raises(api.IvcError, match=r"bad\.voice: is damaged"):
        api.load_voice(tmp_path / "bad.voice")
