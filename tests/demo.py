"""The demo's speech, voices and mappings, each made once for all the tests that want it."""

from functools import cache

import numpy as np
import soundfile
from voices import DEMO

from ivc_tools import api


@cache
def speech(part, name):
    paths = sorted((DEMO / part / name).iterdir())[:6]
    return np.concatenate([soundfile.read(path, dtype="float32")[0] for path in paths])


@cache
def voice(name):
    return api.enroll([(speech("enrol", name), 16000)])


@cache
def mapping(method="refined"):
    return api.learn(voice("john"), voice("ljspeech"), method)
