"""What holds for all commands: their launchers, their help, and Kaldi's option syntax."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from support import ROOT, ivc, refused
from voices import DEMO

from ivc_tools import __version__
from ivc_tools.cli._command import command
from ivc_tools.cli._main import ivc as group
from ivc_tools.cli._main import load
from ivc_tools.io.tables.table import open_table

NAMES = group.list_commands(click.Context(group))


def test_help_gives_every_command_one_whole_line():
    modules = {path.stem.replace("_", "-") for path in ROOT.glob("ivc_tools/cli/[a-z]*.py")}
    lines = dict(re.findall(r"^  ([a-z-]+)  +(.*)$", ivc("--help").stdout.decode(), re.M))
    assert set(NAMES) == modules == lines.keys() - {"--version"}
    assert NAMES[0] == "convert"
    for name in NAMES:
        assert lines[name] == load(name).help.splitlines()[0]
        assert len(lines[name]) <= 58


@pytest.mark.parametrize("kind", [None, str, Path, click.Path()])
def test_a_command_cannot_leave_a_file_undeclared(kind):
    with pytest.raises(TypeError, match="out needs a type"):
        command(example="")(click.argument("out", type=kind)(lambda out: None))


def test_help_needs_no_heavy_import():
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = ivc("--help", env=env).stderr
    assert "click" in imports
    assert "numpy" not in imports


def test_the_reference_the_launchers_and_the_entry_points_agree():
    reference = subprocess.check_output([sys.executable, "docs/commands.py"], cwd=ROOT, text=True)
    assert reference == (ROOT / "docs/commands.md").read_text(), "run make docs"
    executables = {"ivc", *re.findall(r"^## ([\w-]+)$", reference, re.M)}
    assert {path.name for path in (ROOT / "bin").iterdir()} == executables
    scripts = re.findall(r"^(\S+) = .*_main:main", (ROOT / "pyproject.toml").read_text(), re.M)
    assert set(scripts) == executables


def test_no_name_is_one_of_kaldis(kaldi):
    assert not {path.name for path in (ROOT / "bin").iterdir()} & set(os.listdir(kaldi.folder))  # noqa: PTH208


def test_a_launcher_runs_its_own_command_from_any_folder(tmp_path):
    done = subprocess.run([ROOT / "bin/train-ubm", "--help"], cwd=tmp_path, capture_output=True)
    assert done.stdout.startswith(b"Usage: train-ubm ")
    assert ivc("train-ubm", "--version").stdout.decode() == f"ivc-tools {__version__}\n"


@pytest.mark.parametrize(
    ("words", "expected"), [("ivc train-u", "train-ubm"), ("ivc convert --me", "--method")]
)
def test_shell_completion(words, expected):
    env = {
        "_IVC_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert ivc(env=os.environ | env).stdout.decode().split() == [f"plain,{expected}"]


def test_the_command_line_overrides_a_config_file(tmp_path):
    config = tmp_path / "mfcc.conf"
    config.write_bytes(b"\xef\xbb\xbf--num_ceps=5 # few\r\n\r\n--snip-edges\r\n--frame-shift=50")
    args = "--frame-shift", "20", "--config", config, DEMO / "test/john/31.flac", tmp_path / "f.ark"
    ivc("extract-mfcc", *args)
    table = open_table(f"ark:{tmp_path}/f.ark")
    assert table["31"].shape[1] == 5
    assert "--frame-shift=20 --snip-edges=true" in table.origin["front_end"]
    config.write_text("--num-cepz=5")
    error = refused("extract-mfcc", *args)
    assert "mfcc.conf" in error
    assert "--num-cepz" in error
