"""Float32 BLAS and LAPACK routines, applied in place to parts of arrays.

SciPy's Python wrappers copy a matrix that is part of a larger one, and hold the GIL. Its tables of
C entry points, called through ctypes, do neither, so threads can share the work.
"""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ivc_tools.arrays import Floats

Call = Callable[[], None]

INFO = 0
"""Stands where LAPACK wants to put its status."""


def bind(routine: str, *args: str | int | float | Floats) -> Call:
    """A routine with its arguments, which must outlive it.

    A matrix is column-major, and stands for two arguments: itself and its leading dimension.
    """
    references: list[Any] = []
    for arg in args:
        if isinstance(arg, np.ndarray):
            assert arg.dtype == np.float32
            assert len(arg) == 1 or arg.strides[0] == arg.itemsize
            references.append(ctypes.c_void_p(arg.ctypes.data))
            if arg.ndim == 2:
                leading = max(arg.strides[1] // arg.itemsize, len(arg))
                references.append(ctypes.byref(ctypes.c_int(leading)))
        elif isinstance(arg, str):
            references.append(arg.encode())
        else:
            number = ctypes.c_int(arg) if isinstance(arg, int) else ctypes.c_float(arg)
            references.append(ctypes.byref(number))
    return partial(_entry_point(routine), *references)


@cache
def _entry_point(routine: str) -> Callable[..., None]:
    from scipy.linalg import cython_blas, cython_lapack

    capsule = ctypes.py_object((cython_blas.__pyx_capi__ | cython_lapack.__pyx_capi__)[routine])
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.CFUNCTYPE(None)(pointer(capsule, label(capsule)))


def add_product(total: Floats, left: Floats, right: Floats) -> None:
    """total += leftᵀ right, for row-major matrices, with no temporary."""
    bind("sgemm", "N", "T", *total.T.shape, len(left), 1.0, right.T, left.T, 1.0, total.T)()
