"""Delivery never deletes, and replaces only its own, unchanged files."""

from pathlib import Path

import pytest
from recipe_support import audio_in

from ivc_tools.errors import IvcError
from ivc_tools.pipelines.recipe import delivery

OUT = Path("exp/converted")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def deliver(**files):
    result = Path(f"result-{len(list(Path().iterdir()))}")
    (result / "wav").mkdir(parents=True)
    (result / "provenance.json").write_text("{}")
    for name, content in files.items():
        (result / f"wav/{name}.wav").write_bytes(content)
    owner = delivery.Owner(Path("him"), Path("her"), Path("in"), "vtln")
    delivery.deliver_audio(result, Path("exp"), owner, None)


def test_an_edited_file_stays_and_stops_only_a_delivery_that_would_replace_it():
    deliver(a=b"1", b=b"1")
    (OUT / "b.wav").write_bytes(b"edited")
    deliver(a=b"2", b=b"1")
    with pytest.raises(IvcError, match=r"b\.wav: .* edited since"):
        deliver(a=b"3", b=b"3")
    assert audio_in(OUT) == {"a.wav": b"2", "b.wav": b"edited"}


def test_a_file_is_not_replaced_through_a_link():
    deliver(a=b"1")
    (OUT / "a.wav").rename("kept.wav")
    (OUT / "a.wav").symlink_to(Path("kept.wav").absolute())
    with pytest.raises(IvcError, match="did not write"):
        deliver(a=b"2")
    assert Path("kept.wav").read_bytes() == b"1"


def test_what_an_interrupted_delivery_copied_is_still_ours(monkeypatch):
    deliver(a=b"1", b=b"1")
    copy = delivery.copy_file
    with monkeypatch.context() as patch:
        patch.setattr(delivery, "copy_file", lambda *paths: copy(*paths) or 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deliver(a=b"2", b=b"2")
    assert audio_in(OUT) == {"a.wav": b"2", "b.wav": b"1"}
    deliver(a=b"3", b=b"3")
    assert audio_in(OUT) == {"a.wav": b"3", "b.wav": b"3"}
