"""Fingerprints, by which statistics, tables and later models name the model that they came from."""

import hashlib

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError

UNKNOWN = ""
"""The fingerprint recorded for what another program made. It matches any model."""


def fingerprint(*parameters: Floats) -> str:
    digest = hashlib.sha256()
    for array in parameters:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:12]


def require_same_model(kind: str, ids: dict[str, str]) -> None:
    """Refuse things that go back to different models. `ids` has each one's name and fingerprint."""
    known = {name: each for name, each in ids.items() if each != UNKNOWN}
    if len(set(known.values())) > 1:
        sides = ", but ".join(f"{name} goes with {kind} {each}" for name, each in known.items())
        raise IvcError(f"{sides}; make them all with one {kind}")


def require_shapes(owner: str, **arrays: tuple[Floats, tuple[int, ...]]) -> None:
    """Refuse a model whose arrays, each given beside its proper shape, do not fit together."""
    for name, (array, shape) in arrays.items():
        if array.shape != shape or not array.size:
            raise IvcError(f"the {owner}'s {name} have shape {array.shape}, not {shape}")
