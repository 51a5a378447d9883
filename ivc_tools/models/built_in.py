"""The built-in networks and voices. They are as fixed as the code, so no caller passes them in."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ivc_tools.models.network import Network

FOLDER = Path(__file__).parents[1] / "data"


@cache
def built_in(name: str) -> Network:
    arrays = built_in_arrays(name)
    return Network(tuple(map(int, arrays.pop("dilations"))), **arrays)


def built_in_arrays(name: str) -> dict[str, NDArray[Any]]:
    with np.load(FOLDER / f"{name}.npz") as file:
        return {key: _floats_as(np.float32, array) for key, array in file.items()}


def replace_built_in(name: str, arrays: Mapping[str, Any]) -> None:
    halved: Any = {key: _floats_as(np.float16, np.asarray(each)) for key, each in arrays.items()}
    np.savez(FOLDER / f"{name}.npz", **halved)
    built_in.cache_clear()


def _floats_as(precision: type[np.floating], array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(precision) if array.dtype.kind == "f" else array
