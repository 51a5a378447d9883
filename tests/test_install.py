"""Each way of installing gives a working product, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from support import ROOT, require
from voices import DEMO, synthetic_corpus

OLDEST, NEWEST = "3.10", "3.13"
UV = Path(sys.executable).with_name("uv")


def run(*args, **kwargs):
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, **kwargs)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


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
    env = {"PATH": f"{programs}:/usr/bin:/bin"}
    sentence = DEMO / "test/john/31.flac"
    run("ivc", "convert", "--target", DEMO / "test/cori", sentence, "out.wav", cwd=folder, env=env)
    assert soundfile.info(folder / "out.wav").frames == soundfile.info(sentence).frames
    voices = "--input", sentence, "--target", DEMO / "test/cori"
    run("ivc", "report", *voices, "out.wav", "page.html", cwd=folder, env=env)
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


def test_pip_from_git(clone, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip = tmp_path / "env/bin/pip"
    run(pip, "install", "--no-compile", "--upgrade", "setuptools", f"git+{clone.as_uri()}")
    check(tmp_path / "env/bin", clone)


def test_uv_tool_on_the_newest_python(clone, tmp_path):
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(UV, "tool", "install", "--python", python(NEWEST), clone, env=os.environ | places)
    check(tmp_path / "bin", clone)
