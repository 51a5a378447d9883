"""On the demo's voices, our own verifier takes the default method's output for the target."""

from functools import cache

import pytest
import soundfile
from voices import DEMO

from ivc_tools import api
from ivc_tools.evaluation.measures.profile import profile

MODEL = api.load_model()


@cache
def speech(part, name):
    return [
        soundfile.read(path, dtype="float32") for path in sorted((DEMO / part / name).iterdir())
    ]


def scores(recordings, name):
    return profile(recordings, MODEL).scores(MODEL, profile(speech("enrol", name), MODEL).ivectors)


@pytest.mark.parametrize(
    ("source", "target"), [("john", "ljspeech"), ("ljspeech", "john"), ("cori", "ljspeech")]
)
def test_the_default_sounds_like_the_target(source, target):
    mapping = api.learn(*(api.enroll(speech("enrol", name)) for name in (source, target)))
    converted = [(api.convert(*each, mapping), each[1]) for each in speech("test", source)]
    before, after, real = (
        scores(each, target) for each in (speech("test", source), converted, speech("test", target))
    )
    assert after.min() > 0 > scores(converted, source).max()
    assert after.mean() - before.mean() > 0.85 * (real.mean() - before.mean())
