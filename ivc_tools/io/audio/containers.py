"""What FFmpeg lets pass: a truncated file, and a WAV header whose length is wrong."""

import re
import struct
from typing import NamedTuple, NoReturn

from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, file_size, reopened

# A program that writes to a pipe claims no data, or about 2 or 4 GB,
_OPEN_LENGTHS = range(0x7F000000, 0x80010000), range(0xFFFF0000, 1 << 32), range(1 << 62, 1 << 64)
_ESTIMATE_SLACK = 0.05  # or else its best guess, as sox does from an MP3.
_UNCOMPRESSED = (b"\1\0", b"\3\0", b"\6\0", b"\7\0")  # integers, floats, A-law and µ-law
_CHUNKED = (b"RIFFWAVE", b"RF64WAVE", b"RIFXWAVE", b"FORMAIFF", b"FORMAIFC")
_EXTENSIBLE = b"\xfe\xff"
_XING_BYTES = re.compile(rb"\0*\xff.{3,43}?(?:Xing|Info)\0\0\0[\3\7\13\17].{4}(.{4})", re.DOTALL)
_MAX_CHUNKS = 1000
_MAX_PADDING = 4096
_MAX_OGG_PAGE = 65307


class Layout(NamedTuple):
    plain_wav: bool = False  # uncompressed, and no longer than it claims
    past_its_claim: bool = False  # a WAV whose samples go on to the end of the file


def check_container(file: Stream, piped: bool = False) -> Layout:
    """Refuse a file that is shorter than its header says."""
    if not (size := file_size(file)):
        raise IvcError("the file is empty; record or copy it again")
    with reopened(file) as view:
        head = view.read(_MAX_PADDING)
        if head[:4] + head[8:12] in _CHUNKED:
            return _check_chunks(view, head, size, piped)
        if head.startswith(b"riff"):  # W64
            _require_bytes(size, int.from_bytes(head[16:24], "little"))
        elif head.startswith(b"caff") and (start := head.find(b"data\0\0") + 12) > 12:
            _require_bytes(size - start, int.from_bytes(head[start - 8 : start], "big"))
        elif head.startswith(b"OggS"):
            view.seek(max(0, size - _MAX_OGG_PAGE))
            _require_whole_page(view.read())
        else:
            tag = 10 + sum(byte << 7 * i for i, byte in enumerate(head[9:5:-1]))
            view.seek(tag if head.startswith(b"ID3") else 0)
            if xing := _XING_BYTES.match(view.read(_MAX_PADDING)):
                _require_bytes(size, claimed := int.from_bytes(xing[1], "big"), 0.01 * claimed)
    return Layout()


def _check_chunks(file: Stream, head: bytes, size: int, piped: bool) -> Layout:
    chunk = struct.Struct("<4sI" if head.startswith((b"RIFF", b"RF64")) else ">4sI")
    start, coding = 12, b""
    for _ in range(_MAX_CHUNKS):
        file.seek(start)
        name, length = chunk.unpack(file.read(chunk.size).ljust(chunk.size, b"\0"))
        start += chunk.size
        if name in (b"data", b"SSND"):
            break
        if name == b"fmt ":
            fields = file.read(26)
            coding = fields[24:] if fields.startswith(_EXTENSIBLE) else fields[:2]
        if (start := start + length + length % 2) >= size:
            return Layout()
    else:
        return Layout()
    if head.startswith(b"RF64"):
        length = int.from_bytes(head[28:36], "little")
    _require_bytes(size - start, length, _ESTIMATE_SLACK * max(length, 1 << 18) if piped else 0)
    file.seek(min(start + length, size))
    more = name == b"data" and _holds_samples(file, size, length)
    return Layout(plain_wav=coding in _UNCOMPRESSED and not more, past_its_claim=more)


def _holds_samples(file: Stream, size: int, claimed: int) -> bool:
    """Whether what follows the claimed samples is more of them, and not a chunk, tag or padding."""
    left, start = size - file.tell(), file.read(16)
    if re.match(rb"\0?RIFF....WAVE", start, re.DOTALL):
        raise IvcError("is several WAV files joined end to end; give them one by one")
    chunk = re.match(rb"\0?[\w ]{4}(....)", start, re.DOTALL)
    if chunk and int.from_bytes(chunk[1], "little") < left:
        return False
    return left > (_MAX_PADDING if claimed else 0) and not re.match(rb"\0?ID3[\2-\4]\0", start)


def _require_bytes(present: int, claimed: int, slack: float = 0) -> None:
    if present + slack < claimed and not any(claimed in lengths for lengths in _OPEN_LENGTHS):
        truncated(f"with {present} of its {claimed} bytes")


def _require_whole_page(tail: bytes) -> None:
    pages = list(re.finditer(rb"OggS\0.{21}(.)", tail, re.DOTALL))
    body = pages[-1].end() + pages[-1][1][0] if pages else 0
    if pages and body + sum(tail[pages[-1].end() : body]) > len(tail):
        truncated("within an Ogg page")


def truncated(where: str) -> NoReturn:
    raise IvcError(f"truncated or damaged, {where}; copy it again")
