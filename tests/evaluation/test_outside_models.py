"""The measures of the `evaluate` extra. CI installs it afresh, by pip from git."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from support import ROOT, require, run, tsv_rows
from voices import DEMO

from ivc_tools.evaluation.pretrained.loading import has_extra
from ivc_tools.evaluation.scoring.quality import normalise

os.environ["NUMBA_OPT"] = "0"  # librosa compiles, on its first import, much that is never called

SENTENCES = [normalise(line) for line in (DEMO.parent / "sentences.txt").read_text().splitlines()]


def is_the_input(transcript):
    """The synthetic voice slurs its first word."""
    return transcript.split()[1:] == SENTENCES[30].split()[1:]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    if not os.environ.get("CI"):
        require(has_extra(), "needs pip install '.[evaluate]'")
        return Path(sys.executable).parent
    uv, env = Path(sys.executable).with_name("uv"), tmp_path_factory.mktemp("env")
    run(uv, "venv", "--seed", "--python", sys.executable, env)
    # uv installs what the extra asks for in a tenth of pip's time, and leaves pip our package.
    wanted = "--requirement", ROOT / "pyproject.toml", "--extra", "evaluate", "setuptools>=81"
    run(uv, "pip", "install", "--python", env, *wanted)
    clone = ROOT.as_uri().replace("///", "//localhost/")  # an old pip wants a host
    run(env / "bin/pip", "install", "--no-compile", f"ivc-tools[evaluate] @ git+{clone}")
    return env / "bin"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`more` says a second sentence after the input's, and so takes several windows of the MOS."""
    folder = tmp_path_factory.mktemp("speech")
    files = {
        "in/1": ["test/john/31"],
        "more/1": ["test/cori/31", "test/cori/32"],
        "her/1": ["enrol/cori/21"],
        "her/2": ["enrol/cori/22"],
    }
    for name, parts in files.items():
        read = (soundfile.read(DEMO / f"{part}.flac") for part in parts)
        samples = np.concatenate([soxr.resample(*each, 16000) for each in read])
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / f"{name}.wav", samples / abs(samples).max() / 2, 16000, "FLOAT")
    soundfile.write(folder / "silent.wav", np.zeros(100), 8000)
    return folder


@pytest.fixture(scope="module")
def expected(programs, folder):
    script = Path(__file__).with_name("makers_way.py")
    printed = run(programs / "python", script, "more/1.wav", "her/1.wav", "her/2.wav", cwd=folder)
    return json.loads(printed.splitlines()[-1])


@pytest.fixture
def evaluate(programs, folder):
    def attempt(arguments, **variables):
        command = [programs / "ivc", "evaluate", "--input=in", *arguments.split()]
        env = os.environ | variables
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return attempt


def test_the_scores_are_the_models_own_and_come_again_from_the_cache(evaluate, expected, folder):
    done = evaluate(arguments := "--target=her --per-file=files.tsv more silent.wav")
    assert done.returncode == 0, done.stderr
    more, silent = tsv_rows(done.stdout)
    assert more["target_sim"] == pytest.approx(expected["target_sim"], abs=1e-3)
    assert more["mos"] == pytest.approx(expected["mos"], abs=1e-3)
    assert more["cer"] == pytest.approx((1 + len(SENTENCES[31])) / len(SENTENCES[30]), abs=0.1)
    assert is_the_input(tsv_rows((folder / "files.tsv").read_text())[0]["input_transcript"])
    assert (silent["cer"], silent["target_sim"] < 0.6, silent["mos"] < 3) == (1, True, True)
    assert "Warning" not in done.stderr

    again = evaluate(arguments, PYTHONPROFILEIMPORTTIME="1")
    assert again.stdout == done.stdout
    assert " torch\n" not in again.stderr


def test_another_encoder_and_whisper(evaluate, expected, folder):
    models = "--encoder=xvector --recogniser=openai/whisper-tiny --language=en-GB"
    done = evaluate(f"--target=her/1.wav --measures=target_sim,cer --per-file=w.tsv {models} more")
    assert done.returncode == 0, done.stderr
    (row,) = tsv_rows((folder / "w.tsv").read_text())
    assert row["target_sim"] == pytest.approx(expected["xvector_sim"], abs=1e-4)
    assert is_the_input(row["input_transcript"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--encoder=trunk", "trunk: lacks the weights of a speaker encoder"),
        ("--encoder=./no/such/folder", "./no/such/folder: is not a folder"),
    ],
)
def test_a_model_that_would_give_nonsense_is_refused(evaluate, expected, option, message):
    done = evaluate(f"--target=her {option} more")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr.splitlines()[-1]
