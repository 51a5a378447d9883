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
from ivc_tools.conversion import mapping as mappings
from ivc_tools.conversion import voice as voices
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.enrollment import sample_speech
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.methods import DEFAULT_METHOD, find_method
from ivc_tools.conversion.voice import Voice
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import as_mono
from ivc_tools.io.models import stored
from ivc_tools.io.models.folder import load_model
from ivc_tools.io.models.voices import load_mapping, load_voice
from ivc_tools.models.model import Model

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
    """Enroll a speaker for every method, from recordings at any rates."""
    streams = (([as_mono(samples, rate)], int(rate)) for samples, rate in recordings)
    with threadpool_limits(1, "blas"):
        return voices.enroll(sample_speech(streams), model or _default_model())


def learn(
    source: Voice, target: Voice, method: str = DEFAULT_METHOD, model: Model | None = None
) -> Mapping:
    """Learn to turn one voice into another, by any method that `ivc convert --help` lists."""
    find_method(method)  # refuses an unknown one
    model = model or _default_model()
    source.require_fit(model, [method], "the source")
    target.require_fit(model, [method], "the target")
    with threadpool_limits(1, "blas"):
        return mappings.learn(source, target, method, model)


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
    """Mono float32 of the same rate and length, as loud, and within full scale."""
    controls, mono = Controls(amount, keep_pitch, pitch_shift), as_mono(samples, rate)
    converter = mappings.Converter(mapping, controls, lambda: model or _default_model())
    with threadpool_limits(1, "blas"):
        segments = converter.convert([mono], int(rate))
        return np.concatenate([mono[:0], *segments], dtype=np.float32)


def save(path: str | Path, thing: Voice | Mapping) -> None:
    """Write the file that the commands read."""
    stored.save(path, thing)
