"""One value of a table: a matrix, a vector or posteriors, in binary or in text."""

import re
from typing import Literal, TypeAlias

import numpy as np

from ivc_tools.arrays import Floats, Posteriors
from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, read_exactly
from ivc_tools.io.tables.compressed import compress, read_compressed
from ivc_tools.io.tables.plain import BINARY_MARK, encode_plain, read_plain
from ivc_tools.io.tables.posteriors import (
    encode_posteriors,
    parse_posteriors,
    read_binary_posteriors,
)
from ivc_tools.io.text import MAX_LINE_BYTES

Kind: TypeAlias = Literal["matrix", "vector", "posterior"]
Record: TypeAlias = Floats | Posteriors

_UNKNOWN = "not a Kaldi matrix, vector or posterior; check the file, and its ark: or scp: prefix"
_ROWS_PAST_END = 3  # Kaldi forgives a range this much, since segment times are rounded


def kind_of(record: Record) -> Kind:
    if isinstance(record, Posteriors):
        return "posterior"
    return "matrix" if record.ndim == 2 else "vector"


def read_record(stream: Stream, kind: Kind | None) -> Record:
    """The record at the stream's position. `kind` only settles what text leaves open."""
    first = bytes(read_exactly(stream, 1))
    with np.errstate(all="ignore"):  # what overflows is refused by `check_finite`
        if first != BINARY_MARK[:1]:
            return _read_text(stream, first if first == b"\n" else first + _line(stream), kind)
        head = bytes(read_exactly(stream, 4))
        if head[:2] == b"B\4":
            frames = int.from_bytes(head[2:] + read_exactly(stream, 2), "little", signed=True)
            return read_binary_posteriors(stream, frames)
        if head in (b"BFM ", b"BDM ", b"BFV ", b"BDV "):
            return read_plain(stream, head[1:3].decode())
        if head == b"BCM " or (head in (b"BCM2", b"BCM3") and stream.read(1) == b" "):
            return read_compressed(stream, head[1:].decode().strip())
    raise IvcError(_UNKNOWN)


def _line(stream: Stream) -> bytes:
    line = stream.readline(MAX_LINE_BYTES)
    if len(line) == MAX_LINE_BYTES:
        raise IvcError(_UNKNOWN)
    return line


def _read_text(stream: Stream, line: bytes, kind: Kind | None) -> Record:
    # One frame of posteriors differs from a vector only in the spaces that Kaldi puts around it.
    spaced_as_posteriors = line == b"\n" or (line.startswith(b"[") and line.endswith(b"] \n"))
    if kind == "posterior" or line.count(b"[") > 1 or (kind is None and spaced_as_posteriors):
        return parse_posteriors(line)
    if not line.lstrip().startswith(b"["):
        raise IvcError(_UNKNOWN)
    rows = read_text_rows(stream, line.lstrip()[1:])
    if not rows:
        return np.zeros((0, 0) if kind == "matrix" else 0, np.float32)
    if len({len(row) for row in rows}) > 1:
        raise IvcError("the matrix has rows of different lengths; make the file again")
    matrix = np.array(rows, np.float32)
    return matrix[0] if b"]" in line else matrix


def read_text_rows(stream: Stream, line: bytes) -> list[Floats]:
    """The lines of numbers up to the next `]`, of which `line` is the first."""
    rows: list[Floats] = []
    while True:
        numbers, closed, rest = line.partition(b"]")
        try:
            if words := numbers.split():
                rows.append(np.array([float(word) for word in words]))
        except ValueError:
            raise IvcError("text that is no number inside [ ]; make the file again") from None
        if rest.strip():
            raise IvcError("text follows the closing ]; start each record on a new line")
        if closed:
            return rows
        if not (line := _line(stream)):
            raise IvcError("truncated before the closing ]; make or copy it again")


def check_finite(record: Record) -> None:
    if not np.isfinite(record.weights if isinstance(record, Posteriors) else record).all():
        raise IvcError("holds NaN or infinity; remove the entry, or mend what made it")


def select_ranges(record: Record, ranges: str) -> Floats:
    """The part that an scp asks for with `[first:last]` or `[first:last,first:last]`."""
    parts = ranges.replace(" ", "").split(",")
    if isinstance(record, Posteriors) or len(parts) > record.ndim:
        raise IvcError(f"the range [{ranges}] does not suit a {kind_of(record)}; remove it")
    slices = []
    for part, size, slack in zip(parts, record.shape, (_ROWS_PAST_END, 0), strict=False):
        ends = re.fullmatch(r"([0-9]{1,10}):([0-9]{1,10})", part)
        if part == ":":
            slices.append(slice(None))
        elif ends and int(ends[1]) <= int(ends[2]) < size + slack and int(ends[1]) < size:
            slices.append(slice(int(ends[1]), int(ends[2]) + 1))
        else:
            shape = " x ".join(map(str, record.shape))
            raise IvcError(f"the range [{ranges}] is not within {shape}; give first:last, from 0")
    return record[tuple(slices)].copy()


def encode_record(record: Record, text: bool, compressed: bool = False) -> bytes:
    """What follows a key and its space in an archive."""
    check_finite(record)
    if isinstance(record, Posteriors):
        return (b"" if text else BINARY_MARK) + encode_posteriors(record, text)
    assert record.ndim in (1, 2), record.shape
    array = record if record.dtype == np.float64 else record.astype(np.float32, copy=False)
    if not array.size:
        array = array.reshape((0,) * array.ndim)  # Kaldi has no 0 x F matrix
    if text:
        return format_array(array).encode()
    if compressed and array.ndim == 2 and array.size:
        return BINARY_MARK + compress(array)
    return BINARY_MARK + encode_plain(array)


def format_array(array: Floats) -> str:
    """A vector or a matrix in Kaldi's text layout, with every digit that it takes to read back."""
    if array.ndim == 2 and array.size:
        return format_rows(list(array))
    return " [ " + "".join(f"{number!s} " for number in array.ravel()) + "]\n"


def format_rows(rows: list[Floats]) -> str:
    return " [" + "".join(f"\n  {' '.join(map(str, row))} " for row in rows) + "]\n"
