"""Each way of installing gives a working product, outside the checkout.

pip from git, with the extra, is in `evaluation/test_outside_models.py`.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import soundfile
from support import ROOT, require, run, tsv_rows
from voices import DEMO, synthetic_corpus

OLDEST, NEWEST = "3.10", "3.13"
UV = Path(sys.executable).with_name("uv")


@pytest.fixture
def clone(tmp_path):
    require(os.environ.get("CI"), "downloads every dependency, so it runs only with CI=true")
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    return tmp_path / "clone"


def python(version):
    found = shutil.which(f"python{version}", path=os.environ.get("PYTHONS"))
    require(found, f"needs python{version} on PATH or in $PYTHONS")
    return found


def check(programs, clone):
    """Convert a file with the built-in model, and then run the recipe."""
    folder = clone.parent
    shutil.rmtree(clone)
    env = {"PATH": f"{programs}:/usr/bin:/bin", "IVC_CACHE_DIR": str(folder / "cache")}
    sentence = DEMO / "test/john/31.flac"
    run("ivc", "convert", "--target", DEMO / "test/cori", sentence, "out.wav", cwd=folder, env=env)
    assert soundfile.info(folder / "out.wav").frames == soundfile.info(sentence).frames
    voices = "--input", sentence, "--target", DEMO / "test/cori"
    run("ivc", "report", *voices, "out.wav", "page.html", cwd=folder, env=env)
    assert "ivc-tools[evaluate]" in (folder / "page.html").read_text()
    voices += "--reference", sentence
    assert tsv_rows(run("ivc", "evaluate", *voices, sentence, env=env))[0]["mcd_db"] == 0
    assert not list(folder.glob("**/site-packages/torch"))
    assert re.fullmatch(r"ivc-tools \S+", run("train-ubm", "--version", env=env))

    synthetic_corpus(folder / "speech", speakers=3)
    options = "num-gauss=4 ivector-dim=4 speaker-dim=2 ubm-iters=1 tmatrix-iters=1"
    (folder / "tiny.conf").write_text("".join(f"--{option}\n" for option in options.split()))
    recipe = "--background speech --source speech/spk0 --target speech/spk2 --input speech/spk0"
    run("ivc", "recipe", *recipe.split(), "--conf=tiny.conf", "--exp=exp", cwd=folder, env=env)
    assert (folder / "exp/converted/spk0-0.wav").exists()


def test_a_wheel_on_the_oldest_python(clone, tmp_path):
    run(UV, "build", "--out-dir", tmp_path / "dist", clone)
    run(UV, "venv", "--python", python(OLDEST), tmp_path / "env")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(UV, "pip", "install", "--python", tmp_path / "env", wheel, "setuptools")
    check(tmp_path / "env/bin", clone)


def test_uv_tool_on_the_newest_python(clone, tmp_path):
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(UV, "tool", "install", "--python", python(NEWEST), clone, env=os.environ | places)
    check(tmp_path / "bin", clone)
