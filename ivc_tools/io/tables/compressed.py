"""Kaldi's compressed matrices, as in its `matrix/compressed-matrix.cc`.

All three forms start with the least value, the range and the shape. `CM2` and `CM3` then spread
16-bit or 8-bit codes evenly over that range, row by row. `CM` goes column by column, with 8-bit
codes that run piecewise linearly through each column's 0th, 25th, 75th and 100th percentiles.
"""

import struct

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, read_exactly

_HEADER = struct.Struct("<ffii")
_KNOTS = (0, 64, 192, 255)  # the codes of the four percentiles
_TOP = 65535
_COLUMNS_AT_ONCE = 1024  # each takes a look-up table of 1 kB, however few its rows


def read_compressed(stream: Stream, token: str) -> Floats:
    """The matrix that follows the token `CM`, `CM2` or `CM3`."""
    least, span, rows, columns = _HEADER.unpack(read_exactly(stream, _HEADER.size))
    if min(rows, columns) < 0:
        raise IvcError("the header gives a negative size; the file is damaged, so make it again")
    if columns == 0:
        if stream.read(4) != bytes(4):  # Kaldi writes an empty matrix with a longer header
            raise IvcError("a damaged empty matrix; make the file again")
        return np.zeros((0, 0), np.float32)

    def evenly(dtype: str, *shape: int) -> Floats:
        data = read_exactly(stream, shape[0] * shape[1] * np.dtype(dtype).itemsize)
        step = np.float32(span / np.iinfo(dtype).max)
        values: Floats = np.float32(least) + step * np.frombuffer(data, dtype).reshape(shape)
        return values

    if token != "CM":
        return evenly("<u2" if token == "CM2" else "u1", rows, columns)
    percentiles = evenly("<u2", columns, 4)
    codes = np.frombuffer(read_exactly(stream, rows * columns), np.uint8).reshape(columns, rows)
    matrix = np.empty((rows, columns), np.float32)
    for start in range(0, columns, _COLUMNS_AT_ONCE):
        part = slice(start, start + _COLUMNS_AT_ONCE)
        values = percentiles[part] @ _BLEND.T  # [columns, 256]
        matrix[:, part] = values.take(codes[part] + 256 * np.arange(len(values))[:, None]).T
    return matrix


_BLEND = np.stack([np.interp(np.arange(256), _KNOTS, unit) for unit in np.eye(4)], 1).astype("f4")
"""[256, 4]: the value of each code, as a blend of its column's percentiles."""


def compress(matrix: Floats) -> bytes:
    """The token and the data of a matrix that is not empty, in the form that Kaldi would choose."""
    rows, columns = matrix.shape
    least = float(np.float32(matrix.min()))
    span = float(matrix.max()) - least
    span = span if span > 1e-30 else 1 + abs(least)
    if not span + abs(least) < float(np.finfo(np.float32).max):
        raise IvcError("the values are too large to compress; write them uncompressed")
    header = _HEADER.pack(least, span, rows, columns)
    scaled = np.clip((matrix.astype(np.float64) - least) * (_TOP / span), 0, _TOP)
    if rows <= 8:
        return b"CM2 " + header + np.rint(scaled).astype("<u2").tobytes()
    quarter = rows // 4
    knots = np.rint(np.sort(scaled, axis=0)[[0, quarter, 3 * quarter, -1]].T)  # [columns, 4]
    steps = np.arange(4)  # the percentiles must differ, even in a constant column
    knots = np.maximum.accumulate(np.minimum(knots - steps, _TOP - 3), axis=1) + steps
    codes = [np.interp(scaled[:, column], knots[column], _KNOTS) for column in range(columns)]
    return b"CM " + header + knots.astype("<u2").tobytes() + np.rint(codes).astype("u1").tobytes()
