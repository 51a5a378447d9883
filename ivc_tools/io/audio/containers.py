"""What libsndfile lets pass in an audio file's header: a missing end, and a length left open."""

import os
import re
import shutil
import struct
import tempfile
import threading
from contextlib import suppress
from typing import NoReturn

from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, file_size, read_exactly, reopened, scratch_space

_OPEN_LENGTH = 0x7F000000  # a program that writes to a pipe claims no data, or about 2 or 4 GB
_ESTIMATE_SLACK = 0.05  # or else its best guess, as sox does from an MP3
_MAX_CHUNKS = 1000
_MAX_PADDING = 4096
_MAX_OGG_PAGE = 65307
_LENGTH_NOTE = re.compile(rb".{4,44}?(?:Xing|Info)\0\0\0(.).{4}(.{4})", re.DOTALL)
_JOINED = "is several files joined, of which only the first can be decoded; convert it to WAV"


def whole_audio(file: Stream, piped: bool = False) -> Stream:
    """`file`, or a copy that libsndfile will read to the end. A truncated file is refused."""
    size = file_size(file)
    if not size:
        raise IvcError("the file is empty; record or copy it again")
    with reopened(file) as view:
        head = view.read(1024)
        form = head[:4] + head[8:12]
        if form in (b"RIFFWAVE", b"RIFXWAVE", b"FORMAIFF", b"FORMAIFC"):
            start, length = _find_samples(view, form)
            if length == 0 and form == b"RIFFWAVE" and _little(head[4:8]) != size - 8:
                return _with_open_length(view, start)
            slack = _ESTIMATE_SLACK * max(length, 1 << 18) if piped else 0
            if size - start + slack < length < _OPEN_LENGTH:
                truncated(size - start, length, "bytes")
        elif form == b"RF64WAVE":
            present = size - _find_samples(view, form)[0]
            if present < (length := _little(head[28:36])) < 2**63 - 1:
                truncated(present, length, "bytes")
        elif head.startswith(b"NIST_1A"):
            _check_sphere(head, size)
        elif head.startswith(b"OggS"):
            view.seek(max(0, size - _MAX_OGG_PAGE))
            _check_ogg(view.read(), serial=head[14:18])
        elif frame := _first_mp3_frame(view):
            _check_mp3(view, frame, size)
    return file


def truncated(present: int, claimed: int, unit: str) -> NoReturn:
    raise IvcError(f"truncated, with {present} of its {claimed} {unit}; copy it again")


def read_riff(archive: Stream) -> bytes:
    """The WAV file at an archive's position, as Kaldi's `wav-copy` writes it."""
    head = read_exactly(archive, 8)
    if not head.startswith(b"RIFF"):
        raise IvcError("not WAV data; check the file, and its ark: or scp: prefix")
    return bytes(head + read_exactly(archive, _little(head[4:])))


def descriptor_for_decoding(file: Stream) -> int:
    """A new file descriptor for libsndfile, which is to close it.

    If an MP3 does not give its length, libsndfile guesses one from the file's size and stops there,
    often far too early. From a pipe, it reads to the end.
    """
    view = reopened(file)
    if not (frame := _first_mp3_frame(view)) or _LENGTH_NOTE.match(frame):
        os.lseek(file.fileno(), 0, os.SEEK_SET)
        return os.dup(file.fileno())
    reading, writing = os.pipe()

    def feed() -> None:
        with (
            suppress(OSError, ValueError),
            os.fdopen(writing, "wb") as pipe,
        ):  # the reader may leave
            shutil.copyfileobj(view, pipe)

    threading.Thread(target=feed, daemon=True).start()
    return reading


def _little(data: bytes | bytearray) -> int:
    return int.from_bytes(data, "little")


def _find_samples(file: Stream, form: bytes) -> tuple[int, int]:
    """Where the chunk of samples starts, and the length that it claims."""
    layout = struct.Struct("<4sI" if form.startswith((b"RIFF", b"RF64")) else ">4sI")
    position = 12
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        if len(head := file.read(layout.size)) < layout.size:
            break
        name, length = layout.unpack(head)
        position += layout.size
        if name in (b"data", b"SSND"):
            return position, length
        position += length + length % 2
    return 0, _OPEN_LENGTH  # libsndfile may know better


def _with_open_length(file: Stream, start: int) -> Stream:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with scratch_space():
        file.seek(0)
        shutil.copyfileobj(file, copy)
        for position in (4, start - 4):
            copy.seek(position)
            copy.write(b"\xff" * 4)
        copy.flush()
    return copy


def _check_sphere(head: bytes, size: int) -> None:
    if b"shorten" in head:
        raise IvcError("SPHERE with shorten compression cannot be decoded; use sph2pipe -f wav")
    fields = dict(re.findall(rb"(\w+) -(?:i|s1) ([0-9]{1,18})", head))
    claimed = len(head) + (
        int(fields.get(b"sample_count", 0))
        * int(fields.get(b"channel_count", 1))
        * int(fields.get(b"sample_n_bytes", 1))
    )
    if size < claimed:
        truncated(size, claimed, "bytes")


def _check_ogg(tail: bytes, serial: bytes) -> None:
    """The last page must be whole, say that it is the last, and be of the first page's stream."""
    last_pages = re.finditer(rb"OggS\x00[\x04-\x07].{8}(.{4}).{8}(.)", tail, re.DOTALL)
    for page in reversed(list(last_pages)):
        body = page.end() + page[2][0]
        if page[1] != serial:
            raise IvcError(_JOINED)
        if body + sum(tail[page.end() : body]) <= len(tail):
            return
    raise IvcError("truncated before its last Ogg page; copy it again")


def _first_mp3_frame(file: Stream) -> bytes:
    """The first bytes after any ID3 tag, if they are an MP3's. The file is left at their start."""
    file.seek(0)
    head = file.read(10)
    tag = 10 + sum(byte << 7 * i for i, byte in enumerate(head[:5:-1])) if head[:3] == b"ID3" else 0
    file.seek(tag)
    frame = file.read(_MAX_PADDING).lstrip(b"\0")
    file.seek(-len(frame), os.SEEK_CUR)
    return frame if frame[:2] >= b"\xff\xe0" else b""


def _check_mp3(file: Stream, frame: bytes, size: int) -> None:
    note = _LENGTH_NOTE.match(frame)
    if note and note[1][0] & 3 == 3:  # it counts both its frames and its bytes
        claimed = int.from_bytes(note[2], "big")
        if size < 0.99 * claimed:
            truncated(size, claimed, "bytes")
        file.seek(claimed, os.SEEK_CUR)
        if re.match(rb"(TAG.{125})?(ID3|\xff[\xe0-\xff]).{2000}", file.read(4096), re.DOTALL):
            raise IvcError(_JOINED)
