"""Plain binary matrices and vectors. This is the one module that uses kaldi-io."""

import importlib
import io
import os
import warnings
from types import ModuleType

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, read_exactly

BINARY_MARK = b"\0B"


def _import_quietly() -> ModuleType:
    """On import, kaldi-io edits PATH, and prints a banner unless KALDI_ROOT exists."""
    before = {name: os.environ.get(name) for name in ("KALDI_ROOT", "PATH")}
    os.environ.update(KALDI_ROOT=os.sep, PATH=before["PATH"] or os.defpath)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "invalid escape sequence")  # in its source
            return importlib.import_module("kaldi_io")
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


_kaldi_io = _import_quietly()


class _Record:
    """A record as kaldi-io wants it, from its first byte, in which a short read is an error."""

    def __init__(self, head: bytes, rest: Stream) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def read(self, size: int) -> bytes | bytearray:
        return self._head.read(size) or read_exactly(self._rest, int(size))


class _Buffer(io.BytesIO):
    mode = "wb"  # kaldi-io checks this


def read_plain(stream: Stream, token: str) -> Floats:
    """The array that follows the token `FM`, `DM`, `FV` or `DV`."""
    read = _kaldi_io.read_mat if token.endswith("M") else _kaldi_io.read_vec_flt
    try:
        with np.errstate(over="raise"):  # kaldi-io counts bytes in 32 bits
            array: Floats = read(_Record(BINARY_MARK + f"{token} ".encode(), stream))
    except (AssertionError, FloatingPointError, ValueError):
        raise IvcError("the header is damaged or claims over 2 GB; make the file again") from None
    return array


def encode_plain(array: Floats) -> bytes:
    """The token and the data of a float32 or float64 array."""
    buffer = _Buffer()
    (_kaldi_io.write_mat if array.ndim == 2 else _kaldi_io.write_vec_flt)(buffer, array)
    return buffer.getvalue()[len(BINARY_MARK) :]
