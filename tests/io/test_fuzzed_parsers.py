"""A short run of `tests/fuzz.py`."""

from itertools import islice

import fuzz
import pytest


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_damaged_files_are_read_or_refused(tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    assert set(islice(fuzz.cases(target, seed=0), 150)) == {True, False}
