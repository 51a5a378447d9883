"""The parts of a Kaldi model file, in binary or in text: tokens, numbers and arrays.

A symmetric matrix is stored as its lower triangle, row by row.
"""

import struct

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, read_exactly
from ivc_tools.io.tables.plain import BINARY_MARK, encode_plain, read_plain
from ivc_tools.io.tables.records import check_finite, format_array, format_rows, read_text_rows

_LONGEST_WORD = 64
_INT, _FLOAT, _DOUBLE = struct.Struct("<bi"), struct.Struct("<f"), struct.Struct("<d")


def _damaged(expected: str, found: object) -> IvcError:
    return IvcError(f"truncated or damaged: {expected} is due, not {found!r}; copy it again")


class ObjectReader:
    """Reads from a seekable stream. Arrays come in float64."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._binary = stream.read(len(BINARY_MARK)) == BINARY_MARK
        if not self._binary:
            stream.seek(0)

    def word(self) -> str:
        word = b""
        while len(word) < _LONGEST_WORD and (byte := self._stream.read(1)):
            if not byte.isspace():
                word += byte
            elif word:
                break
        return word.decode("utf-8-sig", "replace")

    def expect(self, *words: str) -> str:
        if (word := self.word()) not in words:
            raise _damaged(words[0], word)
        return word

    def count(self) -> int:
        if self._binary:
            size, count = _INT.unpack(read_exactly(self._stream, _INT.size))
        else:
            size, count = 4, self.number()
        if size != 4 or count < 0 or count % 1:
            raise _damaged("a count", count)
        return int(count)

    def number(self) -> float:
        if self._binary:
            layout = _FLOAT if self._stream.read(1) == b"\4" else _DOUBLE
            (word,) = layout.unpack(read_exactly(self._stream, layout.size))
        else:
            word = self.word()
        try:
            return float(self._checked(np.array(float(word))))
        except ValueError:
            raise _damaged("a number", word) from None

    def vector(self) -> Floats:
        if self._binary:
            return self._checked(read_plain(self._stream, self.expect("FV", "DV")))
        return self._checked(np.concatenate([[], *self._rows()]))

    def matrix(self) -> Floats:
        if self._binary:
            return self._checked(read_plain(self._stream, self.expect("FM", "DM")))
        rows = self._rows()
        if len(lengths := {len(row) for row in rows}) > 1:
            raise _damaged("one length of row", lengths)
        return self._checked(np.array(rows) if rows else np.zeros((0, 0)))

    def symmetric(self, dim: int) -> Floats:
        size = dim * (dim + 1) // 2
        if self._binary:
            dtype = np.dtype("<f4" if self.expect("FP", "DP") == "FP" else "<f8")
            if (rows := self.count()) != dim:
                raise _damaged(f"a covariance of {dim} rows", rows)
            data = read_exactly(self._stream, size * dtype.itemsize)
            triangle = self._checked(np.frombuffer(data, dtype))
        elif len(triangle := self.vector()) != size:
            raise _damaged(f"a covariance of {size} numbers", len(triangle))
        matrix, lower = np.empty((dim, dim)), np.tril_indices(dim)
        matrix[lower] = matrix.T[lower] = triangle
        return matrix

    def _rows(self) -> list[Floats]:
        self.expect("[")
        return read_text_rows(self._stream, b"")

    @staticmethod
    def _checked(array: Floats) -> Floats:
        check_finite(array)
        return array.astype(np.float64)


class ObjectWriter:
    """Arrays keep their precision."""

    def __init__(self, stream: Stream, binary: bool) -> None:
        self._stream, self._binary = stream, binary
        stream.write(BINARY_MARK if binary else b"")

    def word(self, word: str) -> None:
        self._stream.write(f"{word} ".encode())

    def count(self, count: int) -> None:
        self._stream.write(_INT.pack(4, count) if self._binary else f"{count} ".encode())

    def number(self, number: float) -> None:
        self._stream.write(b"\x08" + _DOUBLE.pack(number) if self._binary else b"%r " % number)

    def array(self, array: Floats) -> None:
        self._stream.write(encode_plain(array) if self._binary else format_array(array).encode())

    def symmetric(self, matrix: Floats) -> None:
        if self._binary:
            self.word("FP" if matrix.dtype == np.float32 else "DP")
            self.count(len(matrix))
            self._stream.write(matrix[np.tril_indices(len(matrix))].tobytes())
        else:
            self._stream.write(format_rows([row[: i + 1] for i, row in enumerate(matrix)]).encode())
