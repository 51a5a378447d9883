"""Running our commands as users do."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from forked import run_forked

ROOT = Path(__file__).resolve().parents[1]


def require(present, reason):
    """Skip a test whose outside need is missing. In CI, nothing may be missing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def attempt(*args, **kwargs):
    command = [str(ROOT / "bin/ivc"), *map(str, args)]
    if set(kwargs) <= {"cwd"} and not re.search(r"[ :](-|/dev/\w+)( |$)", " ".join(command)):
        done = run_forked(command, **kwargs)
    else:  # it needs real pipes, or its own surroundings from the start
        done = subprocess.run(command, capture_output=True, **kwargs)
    done.stderr = done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def ivc(*args, **kwargs):
    """Run a command that must succeed. Its `stdout` is bytes, and its `stderr` is text."""
    done = attempt(*args, **kwargs)
    assert done.returncode == 0, done.stderr
    return done


def run(*args, **kwargs):
    """Run any program that must succeed, and return what it printed."""
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, **kwargs)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def tsv_rows(text):
    """Each row by its header's names, with numbers as numbers and empty cells as None."""

    def value(cell):
        return float(cell) if re.fullmatch(r"-?[\d.]+(e[+-]\d+)?", cell) else cell or None

    text = text.decode() if isinstance(text, bytes) else text
    header, *lines = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, map(value, line), strict=False)) for line in lines]


def refused(*args, **kwargs):
    """Run a command that must fail, and return its last line."""
    done = attempt(*args, **kwargs)
    assert done.returncode > 0, done.stderr
    return done.stderr.splitlines()[-1]
