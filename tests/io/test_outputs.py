"""Outputs are whole or absent, and never take the place of an input."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from support import refused

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.output import atomic_write
from ivc_tools.io.overwrite import Destination, Guard
from ivc_tools.io.tables.table import write_table


@pytest.fixture(autouse=True)
def feats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with write_table("ark,scp:feats.ark,feats.scp") as write:
        write("a", np.ones((1000, 10)))


def test_an_output_appears_only_when_it_is_whole(tmp_path):
    with atomic_write("new/folder/a.wav", "w") as file:
        print("é", file=file, flush=True)
        (partial,) = (tmp_path / "new/folder").iterdir()  # what SIGKILL would leave
        assert partial.match(".*.partial")
        assert not find_audio(tmp_path)
    assert [path.read_bytes() for path in partial.parent.iterdir()] == ["é\n".encode()]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with atomic_write("link") as file:
        file.write(b"x")
    assert (tmp_path / "real").read_bytes() == b"x"


def test_an_output_that_is_an_input_is_refused(tmp_path):
    before = (tmp_path / "feats.ark").read_bytes()
    line = refused("copy-table", "scp:feats.scp", "ark,t:./feats.ark")
    assert "feats.ark: the output is also an input (scp:feats.scp)" in line
    assert (tmp_path / "feats.ark").read_bytes() == before


def test_one_file_is_known_under_any_name(tmp_path):
    (tmp_path / "soft").symlink_to("feats.ark")
    os.link("feats.ark", "hard")
    for output in ("soft", "ark:hard", tmp_path / "feats.ark", "ark,scp:new.ark,feats.ark"):
        with pytest.raises(IvcError, match="also an input"):
            Guard(["ark,s,cs:feats.ark"]).claim([output])
    with pytest.raises(IvcError, match="two outputs"):
        Guard([]).claim(["new", "ark:./new"])
    Guard(["ark:-", "feats.scp"]).claim(["ark:-", "/dev/null", "ark:/dev/null", "new"])


@pytest.mark.parametrize("key", ["../x", "a/../../x", "/x", "a/", ".."])
def test_a_key_cannot_leave_the_output_folder(key):
    with pytest.raises(IvcError, match="does not name a file inside out"):
        Destination(Path("out"), Guard([])).wav_files([key])


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    before = sorted(tmp_path.iterdir())
    line = refused("copy-table", "feats.ark", "ark,scp:out.ark,out.scp", preexec_fn=little_room)
    assert "out.ark: cannot be written (File too large); free some space" in line
    assert sorted(tmp_path.iterdir()) == before
    with pytest.raises(IvcError, match=r"/dev/full: cannot be written \(No space"):
        write_audio("/dev/full", [np.zeros(16000)], 16000)


def test_a_folder_that_cannot_be_written_is_named():
    line = refused("copy-table", "feats.ark", "feats.scp/out.ark")
    assert "feats.scp/out.ark: cannot be written" in line
    assert "choose a folder" in line
