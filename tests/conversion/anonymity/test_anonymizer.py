"""What the anonymizer takes from its input, and what it does not."""

import numpy as np
import parselmouth
import pytest
import soxr
from scipy.signal import correlate
from spoilers import room_tone
from voices import DEMO, utterance

from ivc_tools import api
from ivc_tools.conversion import segments
from ivc_tools.conversion.anonymity import invention
from ivc_tools.conversion.anonymity.anonymizer import distinct_personas
from ivc_tools.conversion.anonymity.intonation import neutral_contour
from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.conversion.anonymity.turns import Timeline, Turn
from ivc_tools.conversion.methods import METHODS
from ivc_tools.dsp.spectra import RATE, to_analysis_rate
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.models import content

KEY = "a key that is long enough"


def sentence(name):
    return to_analysis_rate(*read_audio(DEMO / f"test/{name}.flac"))


def praat_pitch(samples):
    f0 = parselmouth.Sound(samples.astype(float), RATE).to_pitch().selected_array["frequency"]
    return np.log(f0[f0 > 0])


def units(samples):
    spectra = content.log_mel(samples / samples.std(), len(samples) // 320 * 2)
    return content.encode(content.normalise(spectra)).ravel()


def keyed_pitch(speaker):
    return invention.invent(Secret(KEY.encode()).generator("voice", speaker)).persona.pitch


def test_the_content_stays_and_the_waveform_goes():
    samples = sentence("john/31")
    output = api.anonymize(samples, RATE, key=KEY, speaker="a")
    assert np.corrcoef(units(samples), units(output))[0, 1] > 0.8
    assert abs(correlate(samples, output)).max() < 0.1 * np.prod(
        np.linalg.norm([samples, output], axis=1)
    )


def test_the_pitch_and_the_level_are_the_voices_whoever_speaks():
    wanted = keyed_pitch("a")
    for name, gain in ("john/32", 1), ("cori/32", 0.01):
        output = api.anonymize(gain * sentence(name), RATE, key=KEY, speaker="a")
        assert np.median(praat_pitch(output)) == pytest.approx(wanted.mean, abs=0.1)
        assert 0.03 < output.std() < 0.09


def test_a_contour_is_the_same_at_any_level_and_range():
    melody, voiced = np.sin(np.arange(600) / 17), np.arange(600) % 50 > 10
    low, high = (
        neutral_contour(voiced * usual * np.exp(reach * melody), np.random.default_rng(0))
        for usual, reach in ((90, 0.1), (240, 0.4))
    )
    np.testing.assert_allclose(low, high, atol=1e-6)
    assert np.corrcoef(low, melody)[0, 1] > 0.7


def test_only_a_key_repeats_a_result():
    samples = utterance(120)
    keyed = [api.anonymize(samples, RATE, key=KEY, speaker=name) for name in "aab"]
    assert np.array_equal(keyed[0], keyed[1])
    assert not np.allclose(keyed[0], keyed[2], atol=0.01)
    assert not np.allclose(api.anonymize(samples, RATE), api.anonymize(samples, RATE), atol=0.01)


def test_each_turn_has_its_speakers_voice_across_segments(monkeypatch):
    monkeypatch.setattr(segments, "FILE", segments.FILE._replace(shortest=2.5, longest=4.5))
    other = next(x for x in "bcdefghij" if abs(keyed_pitch(x).mean - keyed_pitch("a").mean) > 0.4)
    parts, names = [sentence(f"john/{n}") for n in (31, 32, 33)], ["a", other, "a"]
    edges = np.cumsum([0, *map(len, parts)])
    turns = [(edges[k] / RATE + 0.3, edges[k + 1] / RATE - 0.3, names[k]) for k in range(3)]
    output = api.anonymize(np.concatenate(parts), RATE, key=KEY, turns=turns)
    for name, part in zip(names, np.split(output, edges[1:-1]), strict=True):
        assert np.median(praat_pitch(part)) == pytest.approx(keyed_pitch(name).mean, abs=0.15)


def test_an_overlap_goes_to_the_last_to_begin_and_a_gap_to_the_nearest():
    timeline = Timeline([Turn(12, 13, "c"), Turn(1, 8, "a"), Turn(3, 4, "b")])
    found = timeline.at(np.array([0, 2, 3.5, 5, 9.9, 10.1, 99]))
    assert "".join(timeline.speakers[k] for k in found) == "aabaacc"


@pytest.mark.parametrize("rate", [8000, 11025, 44100, 192000])
@pytest.mark.parametrize("length", [0, 1, 2, 161, 12345])
def test_any_rate_and_length(rate, length):
    samples = soxr.resample(utterance(150), RATE, rate)[2000 : 2000 + length]
    output = api.anonymize(samples, rate)
    assert output.shape == samples.shape
    assert abs(output).max(initial=0) < 1


def test_a_background_alone_does_not_become_speech():
    assert api.anonymize(room_tone(3 * RATE), RATE).std() < 0.005
    assert not api.anonymize(np.zeros(RATE), RATE).any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"key": "short", "speaker": "a"}, "can be guessed"),
        ({"key": KEY}, "a speaker or turns"),
        ({"turns": [(2, 1, "a")]}, "must end later"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(api.IvcError, match=cause):
        api.anonymize(np.zeros(10), RATE, **options)


def test_the_voices_of_a_conversation_lie_further_apart_than_chance_puts_them():
    def gap(first, second):
        return invention.distances(first, invention.voice_code(second))

    rng = np.random.default_rng(0)
    by_chance = [gap(*(invention.invent(rng).persona for _ in "ab")) for _ in range(10)]
    assert min(gap(*distinct_personas(2, rng)) for _ in range(4)) > np.percentile(by_chance, 30)


@pytest.mark.parametrize(("sex", "low", "high"), [("m", 80, 150), ("f", 160, 280)])
def test_an_invented_voice_is_a_target_for_every_method(sex, low, high, tmp_path):
    api.save(tmp_path / "voice", api.invent_voice(3, sex))
    samples, voice = sentence("cori/31"), api.load_voice(tmp_path / "voice")
    assert voice.pitch == api.invent_voice(3, sex).pitch != api.invent_voice(4, sex).pitch
    source = api.enroll([(samples, RATE)])
    for method in METHODS:
        output = api.convert(samples, RATE, api.learn(source, voice, method))
        assert low < np.exp(np.median(praat_pitch(output))) < high
