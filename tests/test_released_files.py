"""Files that earlier releases wrote still open and work. Never make them again: add a folder."""

from functools import cache

import numpy as np
import pytest
import soundfile
from planted import relative_error
from support import ROOT, ivc, refused
from voices import DEMO

from ivc_tools import api
from ivc_tools.conversion.methods.refined import envelope_map
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.evaluation.measures.distortion import analyse, compare

RELEASES = sorted((ROOT / "tests/released").iterdir())
each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)


def read(samples):
    return _analyse_once(samples.astype(np.float32).tobytes())


@cache
def _analyse_once(samples):
    return analyse(np.frombuffer(samples, np.float32), 16000)


@each_release
def test_models_statistics_and_tables(folder, tmp_path):
    ivc("update-ubm", "ubm.mdl", "ubm.stats", tmp_path / "ubm", cwd=folder)
    ivc("update-tmatrix", "extractor.mdl", "extractor.stats", tmp_path / "extractor", cwd=folder)
    extractor = api.load_model(folder).extractor
    assert extractor.id in ivc("info", "ivectors.ark", cwd=folder).stdout.decode()
    assert b"deviation" in ivc("info", "john.pitch", cwd=folder).stdout


@each_release
@pytest.mark.parametrize("method", ["refined", "ivector", "vtln"])
def test_voices_and_mappings_give_the_audio_that_their_release_gave(
    folder, method, tmp_path, monkeypatch
):
    """METHOD.flac is that release's conversion of the sentence, by the mapping of these voices."""
    monkeypatch.setattr(envelope_map, "_ENOUGH_TARGET", 0)  # add nothing to these short voices
    voices = (api.load_voice(folder / f"{name}.voice") for name in ("john", "ljspeech"))
    stored = api.load_mapping(folder / f"{method}.mapping")
    api.save(tmp_path / "again", stored)
    sentence = soundfile.read(DEMO / "test/john/31.flac")
    expected, _ = soundfile.read(folder / f"{method}.flac")
    expected *= sentence[0].std() / expected.std()  # 0.1.0 let the paper's methods change the level
    mappings = [stored, api.load_mapping(tmp_path / "again"), api.learn(*voices, method)]
    for output in (api.convert(*sentence, mapping) for mapping in mappings):
        if method == "refined":  # whose filter has changed: the sound is alike, but not the samples
            before, after = (compare(read(expected), read(x)) for x in (sentence[0], output))
            assert after.mcd_db < 0.4 * before.mcd_db, (before, after)
            f0 = np.array([track_pitch(x, 16000) for x in (expected, output)])
            assert np.sqrt(np.mean(np.diff(np.log(f0[:, f0.all(axis=0)]), axis=0) ** 2)) < 0.05
        else:  # Rounding alone moves `ivector` by 0.004 on a processor without AVX2.
            assert relative_error(output, expected) < 1e-2


@each_release
def test_a_voice_and_a_mapping_still_know_their_model(folder, tmp_path):
    sentence, output = DEMO / "test/john/31.flac", tmp_path / "out.wav"
    for option, name in (("--target", "john.voice"), ("--mapping", "ivector.mapping")):
        error = refused("convert", "--model=.", option, name, sentence, output, cwd=folder)
        assert f"{name} goes with model {api.load_model().id}" in error
