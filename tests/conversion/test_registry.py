"""A method is one file and one line, and a conversion pays only for its own."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from planted import relative_error
from support import ROOT, refused
from voices import DEMO

from ivc_tools.conversion.methods import METHODS
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.models.folder import load_model
from ivc_tools.io.models.voices import load_voice
from ivc_tools.pipelines.enrollment import read_voice

USES = """
ivc convert --help >help
ivc convert --method tilt --source john --target cori --save-mapping mapping in.flac direct.wav
ivc convert --mapping mapping in.flac saved.wav
ivc enroll john john.voice
ivc enroll cori cori.voice
ivc convert --method tilt --source john.voice --target old.voice in.flac no.wav 2>refusal || true
ivc recipe >recipe-help
"$PYTHON" - <<END
import soundfile
from ivc_tools import api
mapping = api.learn(api.load_voice("john.voice"), api.load_voice("cori.voice"), "tilt")
soundfile.write("api.wav", api.convert(*soundfile.read("in.flac"), mapping), 16000)
END
"""


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A copy of the package with the architecture page's method, and what was made with it."""
    folder = tmp_path_factory.mktemp("toy")
    for name in ("ivc_tools", "bin", "recipes", "conf"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    (folder / ".venv").symlink_to(sys.prefix)
    page = (ROOT / "docs/architecture.md").read_text()
    module, line = re.findall(r"```python\n(.*?)```", page, re.S)
    methods = folder / "ivc_tools/conversion/methods"
    (methods / "tilt.py").write_text(module)
    registry = (methods / "__init__.py").read_text()
    (methods / "__init__.py").write_text(registry.replace("METHODS = {\n", "METHODS = {\n" + line))

    (folder / "in.flac").symlink_to(DEMO / "test/john/31.flac")
    (folder / "old.voice").symlink_to(ROOT / "tests/released/0.1.0/ljspeech.voice")
    for name in ("john", "cori"):
        (folder / name).symlink_to(DEMO / "test" / name)
    env = {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}", "PYTHON": sys.executable}
    subprocess.run(["bash", "-euc", USES], cwd=folder, env=os.environ | env, check=True)
    return folder


def test_a_new_method_works_by_the_command_a_saved_mapping_and_the_api(used):
    direct, saved, by_api = (
        soundfile.read(used / f"{name}.wav", dtype="float32")[0]
        for name in ("direct", "saved", "api")
    )
    np.testing.assert_array_equal(saved, direct)
    assert relative_error(by_api, direct) < 1e-2
    f0 = track_pitch(direct, 16000)
    target = load_voice(used / "cori.voice").pitch
    assert np.median(np.log(f0[f0 > 0])) == pytest.approx(target.mean, abs=0.1)
    assert "tilt matches the spectral tilt" in " ".join((used / "help").read_text().split())
    assert "tilt, refined" in (used / "recipe-help").read_text()


def test_files_from_before_a_method_or_with_an_unknown_one(used):
    assert "old.voice: was not enrolled for 'tilt'" in (used / "refusal").read_text()
    assert list(load_voice(used / "john.voice").parts) == list(METHODS)
    error = refused("convert", "--mapping=mapping", "in.flac", "no.wav", cwd=used)
    assert "mapping: there is no method 'tilt'" in error


@pytest.mark.parametrize("method", METHODS)
def test_enrolling_for_one_method_computes_only_its_part(method):
    audio = list_utterances(str(DEMO / "test/john/31.flac"))
    assert list(read_voice([audio], load_model(), [method]).parts) == [method]
