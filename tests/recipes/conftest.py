"""A real Slurm, and the recipe on a small synthetic corpus."""

import os
import shutil
import subprocess
import tempfile
import time
from types import SimpleNamespace

import pytest
from recipe_support import TINY, Recipe, audio_in
from support import ROOT, require
from voices import synthetic_corpus, synthetic_speaker


@pytest.fixture(scope="session")
def slurm():
    """The environment in which Slurm's commands reach a private one-node cluster."""
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    programs = ("slurmctld", "slurmd", "munged", "sbatch")
    require(all(shutil.which(name, path=path) for name in programs), "needs Slurm and munge")
    with tempfile.TemporaryDirectory() as state:  # short enough for the name of a socket
        subprocess.run([ROOT / ".ci/slurm", "start", state], check=True)
        yield {"SLURM_CONF": f"{state}/slurm.conf"}
        subprocess.run([ROOT / ".ci/slurm", "stop", state], check=True)


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """The recipe's inputs, under names that a careless shell script would trip over."""
    root = tmp_path_factory.mktemp("speech") / 'it\'s "my" $HOME, é'
    root.mkdir()
    (root / "tiny.conf").write_text(TINY)
    return {
        "background": synthetic_corpus(root / "background", speakers=6, count=3, seconds=1),
        "source": synthetic_speaker(root / "him", 110, 0.95, seconds=2),
        "target": synthetic_speaker(root / "her", 210, 1.15, seconds=2, seed=1),
        "input": synthetic_speaker(root / "new", 110, 0.95, count=2, seconds=1, seed=2),
        "conf": root / "tiny.conf",
    }


@pytest.fixture(scope="session")
def new_recipe(tmp_path_factory, speech):
    bytecode = tmp_path_factory.mktemp("bytecode")

    def make():
        return Recipe(tmp_path_factory.mktemp("run"), bytecode, exp="a JOB's $exp", **speech)

    return make


@pytest.fixture
def recipe(new_recipe):
    """A recipe that has not run yet."""
    return new_recipe()


@pytest.fixture(scope="session")
def unbroken(new_recipe):
    """What one plain run does and makes. Tests may go on working in its EXP."""
    recipe, started = new_recipe(), time.monotonic()
    commands = recipe.run()
    return SimpleNamespace(
        recipe=recipe,
        commands=commands,
        seconds_a_command=(time.monotonic() - started) / len(commands),
        audio=audio_in(recipe.exp / "converted"),
        model=shutil.copytree(recipe.exp / "model", recipe.folder / "first-model"),
        converted=shutil.copytree(recipe.exp / "converted", recipe.folder / "first-converted"),
    )


@pytest.fixture
def finished(unbroken):
    """The recipe after a whole run. Putting back what that delivered is faster than a rerun."""
    for name in ("model", "converted"):
        shutil.rmtree(unbroken.recipe.exp / name, ignore_errors=True)
        shutil.copytree(getattr(unbroken, name), unbroken.recipe.exp / name)
    return unbroken.recipe
