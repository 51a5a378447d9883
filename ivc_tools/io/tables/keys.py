"""The keys of a table: reading them from an archive, and seeing that none comes twice."""

import io
import re
import tempfile
from typing import cast

from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, scratch_space

MAX_KEY_BYTES = 4096

_SPACE = re.compile(rb"\s")
_KEY = re.compile(r"[^\s\x00-\x1f\x7f\ud800-\udfff]+")


def check_key(key: str) -> None:
    if not _KEY.fullmatch(key) or len(key.encode()) > MAX_KEY_BYTES:
        raise IvcError(f"{key[:80]!r} cannot be a key; use one word of UTF-8 text")


def read_key(stream: Stream) -> str | None:
    """The next key of an archive, with the space after it. None at the archive's end."""
    word = b""
    while len(word) <= MAX_KEY_BYTES and (ahead := cast(io.BufferedReader, stream).peek()):
        space = _SPACE.search(ahead)
        word = (word + stream.read(space.end() if space else len(ahead))).lstrip()
        if space and word:
            key = word[:-1].decode("utf-8-sig", "surrogateescape")
            if word[-1] in b" \t" and _KEY.fullmatch(key):
                return key
            break
    if word:
        raise IvcError("truncated, or not a Kaldi archive; check the file, and its ark: prefix")
    return None


class SeenKeys:
    """Refuses a repeated key. Keys wait on disk for as long as they come in sorted order."""

    def __init__(self) -> None:
        self._last = ""
        self._sorted = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._unsorted: set[str] = set()

    def __enter__(self) -> "SeenKeys":
        return self

    def __exit__(self, *_: object) -> None:
        self._sorted.close()

    def add(self, key: str) -> None:
        if not self._unsorted:
            if key > self._last:
                self._last = key
                with scratch_space():
                    self._sorted.write(key.encode() + b"\n")
                return
            self._sorted.seek(0)
            self._unsorted = {line[:-1].decode() for line in self._sorted}
        if key in self._unsorted:
            raise IvcError(f"duplicate key '{key}'; remove or rename one of the two")
        self._unsorted.add(key)
