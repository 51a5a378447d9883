"""Files that earlier releases wrote still open and work. Never make them again: add a folder."""

import pytest
from support import ROOT, ivc
from voices import utterance

from ivc_tools import api

RELEASES = sorted((ROOT / "tests/released").iterdir())
each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)


@each_release
def test_models_statistics_and_tables(folder, tmp_path):
    ivc("update-ubm", "ubm.mdl", "ubm.stats", tmp_path / "ubm", cwd=folder)
    ivc("update-tmatrix", "extractor.mdl", "extractor.stats", tmp_path / "extractor", cwd=folder)
    extractor = api.load_model(folder).extractor
    assert extractor.id in ivc("info", "ivectors.ark", cwd=folder).stdout.decode()
    assert b"deviation" in ivc("info", "john.pitch", cwd=folder).stdout


@each_release
@pytest.mark.parametrize("method", ["refined", "ivector", "vtln"])
def test_voices_and_mappings_with_the_built_in_model(folder, method):
    voices = (api.load_voice(folder / f"{name}.voice") for name in ("john", "ljspeech"))
    speech = utterance(110)
    for mapping in (api.load_mapping(folder / f"{method}.mapping"), api.learn(*voices, method)):
        assert 0.1 < api.convert(speech, 16000, mapping).std() / speech.std() < 10
