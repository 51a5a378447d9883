"""Many positive definite R×R matrices: packed for storage, and unpacked one at a time for algebra.

A packed matrix is its triangle, as a flat array. So a weighted sum of many is one matrix product,
at half the cost of the square form.
"""

import threading
from functools import cached_property

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.models.lapack import INFO, Call, bind

SMALL = 56  # rows: below this, LAPACK's own routines are the fastest


class Symmetric(threading.local):
    """One matrix to work on, which stays in the cache. Each thread has its own."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.packed_size = n * (n + 1) // 2
        self.lower = np.zeros((n, n), np.float32, order="F")
        self.diagonal = np.einsum("ii->i", self.lower)

    def unpack(self, packed: Floats) -> None:
        assert packed.shape == (self.packed_size,)
        bind("stpttr", "L", self.n, packed, self.lower, INFO)()

    def pack(self, square: Floats, packed: Floats) -> None:
        """Pack any symmetric matrix that is column-major, such as `lower`."""
        bind("strttp", "L", self.n, square, packed, INFO)()

    def solve(self, rows: Floats) -> bool:
        """rows ← rows A⁻¹, if A is positive definite. `lower` becomes its Cholesky factor."""
        bind("spotrf", "L", self.n, self.lower, INFO)()
        if not self.diagonal.min() > 0:
            return False
        if len(rows) == 1:  # for which LAPACK's routine is several times slower
            for side in "NT":
                bind("strsv", "L", side, "N", self.n, self.lower, rows[0], 1)()
        else:
            bind("spotrs", "L", self.n, len(rows), self.lower, rows.T, INFO)()
        return True

    def invert(self) -> float:
        """A ← A⁻¹. Gives the old log |A|, or NaN if A was not positive definite."""
        for step in self._inverse_factor_steps:
            step()
        if not self.diagonal.min() > 0:
            return np.nan
        log_det = -2 * float(np.log(self.diagonal).sum(dtype=np.float64))
        bind("slauum", "L", self.n, self.lower, INFO)()
        return log_det

    def times(self, vector: Floats, out: Floats) -> None:
        """out ← A v"""
        bind("ssymv", "L", self.n, 1.0, self.lower, vector, 1, 0.0, out, 1)()

    def add_outer(self, vector: Floats) -> None:
        """A ← A + v vᵀ"""
        bind("ssyr", "L", self.n, 1.0, vector, 1, self.lower)()

    @cached_property
    def _inverse_factor_steps(self) -> list[Call]:
        return _inverse_factor(self.lower)


def _inverse_factor(a: Floats) -> list[Call]:
    """The calls that replace A = G Gᵀ with X = G⁻¹, by halves.

    LAPACK does this with triangular solves, which OpenBLAS runs at a third of the speed of the
    triangular products here:

        G₂₁ = A₂₁ X₁₁ᵀ       G₂₂ G₂₂ᵀ = A₂₂ − G₂₁ G₂₁ᵀ       X₂₁ = −X₂₂ G₂₁ X₁₁
    """
    if (n := len(a)) <= SMALL:
        return [bind("spotrf", "L", n, a, INFO), bind("strtri", "L", "N", n, a, INFO)]
    half = round(n / 32) * 16  # on a whole register
    a11, a21, a22 = a[:half, :half], a[half:, :half], a[half:, half:]
    return [
        *_inverse_factor(a11),
        bind("strmm", "R", "L", "T", "N", *a21.shape, 1.0, a11, a21),
        bind("ssyrk", "L", "N", *a21.shape, -1.0, a21, 1.0, a22),
        *_inverse_factor(a22),
        bind("strmm", "R", "L", "N", "N", *a21.shape, 1.0, a11, a21),
        bind("strmm", "L", "L", "N", "N", *a21.shape, -1.0, a22, a21),
    ]
