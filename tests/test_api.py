import re

import numpy as np
import pytest
import soundfile
from planted import relative_error
from support import ROOT, ivc
from voices import DEMO, utterance

from ivc_tools import api


def test_the_documented_example_gives_what_the_command_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").symlink_to(ROOT / "demo")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[1], {})
    ivc("convert", "--mapping=pair.mapping", DEMO / "test/john/31.flac", "command.wav")
    ours, commands = (soundfile.read(name)[0] for name in ("converted.wav", "command.wav"))
    assert relative_error(ours, commands) < 1e-2


@pytest.fixture(scope="module")
def mapping():
    low, high = (api.enroll([(utterance(f0), 16000)]) for f0 in (110, 220))
    return api.learn(low, high)


def test_arrays_of_any_layout_convert_and_stay_within_full_scale(mapping):
    samples = utterance(110, seed=1)
    samples /= np.abs(samples).max()
    mono = api.convert(samples, 16000, mapping)
    assert (mono.dtype, mono.shape) == (np.float32, samples.shape)
    assert np.abs(mono).max() <= 1
    np.testing.assert_allclose(
        api.convert(np.c_[samples, samples], 16000, mapping), mono, atol=1e-4
    )
    assert len(api.convert(samples[:0], 16000, mapping)) == 0


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.full(100, np.nan), 16000, "NaN"),
        (np.zeros(100, np.int16), 16000, "give floats"),
        (np.zeros((2, 16000)), 16000, "channels"),
        (np.zeros(100), 16, "16 Hz"),
    ],
)
def test_bad_arrays_are_refused(mapping, samples, rate, cause):
    with pytest.raises(api.IvcError, match=cause):
        api.convert(samples, rate, mapping)
