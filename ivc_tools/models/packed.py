"""Symmetric float32 matrices in LAPACK's rectangular full packed (RFP) format.

An RFP matrix is a flat array of n(n+1)/2 numbers. So a weighted sum of many is one matrix product,
at half the cost of the square form, and LAPACK still factors it at full speed, in place.

SciPy's Python wrappers of these routines hold the GIL. Its table of C entry points, called through
ctypes, does not, and so threads can share the work.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import cython_lapack

from ivc_tools.arrays import Floats, Ints

LAYOUT = (b"T", b"U")  # LAPACK's TRANSR and UPLO: the pair that OpenBLAS inverts fastest


@cache
def _routine(name: str) -> Callable[..., None]:
    capsule = ctypes.py_object(cython_lapack.__pyx_capi__[name])
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.CFUNCTYPE(None)(pointer(capsule, label(capsule)))


def _by_reference(value: bytes | int | float | Floats) -> Any:
    if isinstance(value, np.ndarray):
        assert value.dtype == np.float32
        assert value.flags.c_contiguous
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, bytes):
        return value
    return ctypes.byref(ctypes.c_int(value) if isinstance(value, int) else ctypes.c_float(value))


def _call(name: str, *args: bytes | int | float | Floats) -> bool:
    """Whether the routine succeeded. Those that have no INFO ignore the extra argument."""
    info = ctypes.c_int(0)
    _routine(name)(*map(_by_reference, (*LAYOUT, *args)), ctypes.byref(info))
    return info.value == 0


class Packing:
    """Operations on packed n×n matrices."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.size = n * (n + 1) // 2
        identity = self.pack(np.eye(n, dtype=np.float32), np.empty(self.size, np.float32))
        self.diagonal: Ints = np.flatnonzero(identity)

    def pack(self, square: Floats, out: Floats) -> Floats:
        _call("strttf", self.n, square, self.n, out)
        return out

    def unpack(self, packed: Floats) -> Floats:
        lower = np.zeros((self.n, self.n), np.float32)
        _call("stfttr", self.n, packed, lower, self.n)
        return lower + np.tril(lower, -1).T

    def factor(self, packed: Floats) -> bool:
        """A ← its Cholesky factor. False if A is not positive definite."""
        return _call("spftrf", self.n, packed)

    def solve(self, factor: Floats, rows: Floats) -> None:
        """rows ← rows A⁻¹"""
        _call("spftrs", self.n, rows.size // self.n, factor, rows, self.n)

    def log_det(self, factor: Floats) -> float:
        return 2 * float(np.log(factor[self.diagonal]).sum(dtype=np.float64))

    def invert(self, factor: Floats) -> None:
        """factor ← A⁻¹"""
        _call("spftri", self.n, factor)

    def add_outer(self, packed: Floats, vector: Floats) -> None:
        """A ← A + v vᵀ"""
        _call("ssfrk", b"N", self.n, 1, 1.0, vector, self.n, 1.0, packed)
