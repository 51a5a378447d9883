"""Fixtures for what lies outside the package: our commands, real speech and real Kaldi."""

import os
import shutil
import subprocess
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # tests run side by side

import pytest
from hypothesis import settings
from support import ROOT, ivc, require
from voices import synthetic_speaker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


SLOWEST = (
    "unbroken",
    "test_outside_models",
    "test_examples",
    "test_recipe_reruns",
    "test_convert",
    "test_install",
    "test_recipe_editing",
    "test_runners",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole module, so that its fixtures are made once.

    The slowest start first. Tests that share a whole run of the recipe count as one module.
    """

    def group(item):
        return "unbroken" if "unbroken" in item.fixturenames else item.path.stem

    items.sort(key=lambda item: [*SLOWEST, group(item)].index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["IVC_CACHE_DIR"] = str(tmp_path_factory.mktemp("analyses"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real speech beside the checkout."""
    path = ROOT.parent / "shared"
    require((path / "speech").is_dir(), "needs real speech in ../shared")
    return path


@pytest.fixture(scope="session")
def mapping(tmp_path_factory):
    """A quick one, between two made-up speakers."""
    folder = tmp_path_factory.mktemp("pair")
    low, high = (synthetic_speaker(folder / str(f0), f0, count=1) for f0 in (100, 200))
    ivc("learn-mapping", "--method=vtln", low, high, folder / "mapping")
    return folder / "mapping"


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def kaldi():
    """Run a program of real Kaldi, from $KALDI_BIN or PATH, and return its standard output."""
    found = shutil.which("ivector-extract", path=os.environ.get("KALDI_BIN"))
    require(found, "needs Kaldi on PATH or in $KALDI_BIN")
    folder = Path(found).parent
    env = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def run(program, *args, **kwargs):
        done = subprocess.run(
            [folder / program, *map(str, args)], capture_output=True, env=env, **kwargs
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    run.folder = folder
    return run
