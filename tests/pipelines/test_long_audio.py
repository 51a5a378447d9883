"""Measures read all of their audio, and enrollment draws from the whole of it."""

import re

import numpy as np
import pytest
import soundfile
from support import ivc
from voices import utterance

from ivc_tools.conversion.enrollment import MOST_SECONDS, sample_speech
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.io.models.stored import load

RATE = 8000


@pytest.mark.parametrize("count", [3, 50, 1000])
def test_a_sample_is_spread_evenly_and_keeps_its_order(count):
    kept = sample_speech((([np.full(100, n + 1.0)], 100) for n in range(count)), seconds=20)
    numbers = [int(samples[0]) for samples, _ in kept]
    assert len(numbers) == min(count, 20)
    assert 0 < min(np.diff(numbers)) <= max(np.diff([0, *numbers, count])) <= 2 * count / len(kept)


def test_a_man_and_then_a_woman_are_both_heard(in_tmp_path):
    man, woman = (utterance(f0, tract, 5, RATE) for f0, tract in [(100, 1), (225, 1.15)])
    halves = [np.resize(each, int(MOST_SECONDS + 30) * RATE) for each in (man, woman)]
    soundfile.write("long.wav", np.concatenate(halves), RATE)
    soundfile.write("short.wav", np.concatenate([man, woman]), RATE)
    soundfile.write("man.wav", man, RATE)
    for name in ("long", "short"):
        ivc("estimate-pitch", f"{name}.wav", name)
    long, short = (load(name, PitchProfile) for name in ("long", "short"))
    assert long.mean == pytest.approx(short.mean, abs=0.02)
    assert long.voiced_frames == pytest.approx(
        short.voiced_frames * len(halves[0]) / len(man), 0.02
    )
    apart = [float(ivc("measure-ltas", x, "short.wav").stdout) for x in ("long.wav", "man.wav")]
    assert apart[0] < 0.01 * apart[1]
    said = ivc("learn-mapping", "--method=vtln", "man.wav", "long.wav", "mapping").stderr
    taken, left = map(int, re.search(r"one's (\d+) s of speech, and left out (\d+)", said).groups())
    assert taken == pytest.approx(left, rel=0.2)
