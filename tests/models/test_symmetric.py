import numpy as np
import pytest
from planted import random_covariance, relative_error

from ivc_tools.models.symmetric import Symmetric


def loaded(square):
    matrix = Symmetric(len(square))
    packed = np.empty(matrix.packed_size, np.float32)
    matrix.pack(np.asfortranarray(square, np.float32), packed)
    matrix.unpack(packed)
    return matrix


@pytest.mark.parametrize("n", [1, 2, 56, 57, 201])
def test_inverses_and_solutions_are_numpys(n):
    rng = np.random.default_rng(n)
    square, rows = random_covariance(rng, n), rng.standard_normal((3, n), np.float32)
    matrix, exact = loaded(square), rows @ np.linalg.inv(square)
    assert matrix.invert() == pytest.approx(np.linalg.slogdet(square)[1], abs=1e-3)
    assert relative_error(matrix.lower, np.tril(np.linalg.inv(square))) < 1e-5
    assert loaded(square).solve(rows)
    assert relative_error(rows, exact) < 1e-5


@pytest.mark.parametrize("row", [0, 70, 149])
def test_an_indefinite_matrix_is_noticed(row):
    square = random_covariance(np.random.default_rng(0), 150)
    square[row, row] = -1
    assert np.isnan(loaded(square).invert())
    assert not loaded(square).solve(np.ones((1, 150), np.float32))
