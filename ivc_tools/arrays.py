"""Names for the arrays that pass between modules."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Spectra: TypeAlias = NDArray[np.complexfloating[Any, Any]]

Recording: TypeAlias = tuple[Floats, int]
"""Mono samples in -1..1, and their rate in Hz."""


class Posteriors(NamedTuple):
    """Each frame's likeliest Gaussians. Frames that have fewer are padded with zero weights."""

    indices: Ints  # [T, K]
    weights: Floats  # [T, K]
