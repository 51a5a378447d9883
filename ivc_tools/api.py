"""Voice conversion on arrays. docs/python.md has an example.

A recording is `(samples, rate)`, as `soundfile.read` returns it: floats in -1..1, either [N] or
[N, channels]. Bad input raises `IvcError`.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ivc_tools.arrays import Floats
from ivc_tools.conversion import METHODS
from ivc_tools.conversion import mapping as mappings
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.sample import take_sample
from ivc_tools.conversion.voice import Voice, enrol
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import as_mono
from ivc_tools.io.models import stored
from ivc_tools.models.model import Model
from ivc_tools.pipelines.conversion import load_model

__all__ = [
    "IvcError",
    "Mapping",
    "Model",
    "Voice",
    "convert",
    "enroll",
    "learn",
    "load_mapping",
    "load_model",
    "load_voice",
    "save",
]

_default_model = cache(load_model)


def enroll(recordings: Iterable[tuple[ArrayLike, int]], model: Model | None = None) -> Voice:
    """Describe a speaker, from recordings at any rates."""
    streams = (([as_mono(samples, rate)], int(rate)) for samples, rate in recordings)
    with threadpool_limits(1, "blas"):
        return enrol(take_sample(streams), model or _default_model())


def learn(
    source: Voice, target: Voice, method: str = METHODS[0], model: Model | None = None
) -> Mapping:
    """Learn to turn one voice into another, by "refined", "ivector" or "vtln"."""
    with threadpool_limits(1, "blas"):
        return mappings.learn(source, target, method, model or _default_model())


def convert(
    samples: ArrayLike,
    rate: int,
    mapping: Mapping,
    *,
    amount: float = 1.0,
    keep_pitch: bool = False,
    pitch_shift: float = 0.0,
    model: Model | None = None,
) -> Floats:
    """Mono float32 of the same rate and length, scaled down if it would pass full scale."""
    controls, mono = Controls(amount, keep_pitch, pitch_shift), as_mono(samples, rate)
    with threadpool_limits(1, "blas"):
        pieces = mappings.convert(
            [mono], int(rate), mapping, controls, lambda: model or _default_model()
        )
        output = np.concatenate([mono[:0], *pieces], dtype=np.float32)
    output /= np.abs(output).max(initial=1)
    return output


def save(path: str | Path, thing: Voice | Mapping) -> None:
    """Write the file that the commands read."""
    stored.save(path, thing)


def load_voice(path: str | Path) -> Voice:
    return stored.load(path, Voice)


def load_mapping(path: str | Path) -> Mapping:
    return stored.load(path, Mapping)
