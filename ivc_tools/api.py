"""Voice conversion and anonymization on arrays. docs/python.md has an example.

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
from ivc_tools.conversion.anonymity import invention
from ivc_tools.conversion.anonymity.anonymizer import Anonymizer
from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.conversion.anonymity.turns import Turn
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.converter import Converter
from ivc_tools.conversion.enrollment import sample_speech
from ivc_tools.conversion.live_enrollment import LiveEnrollment
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.methods import DEFAULT_METHOD, find_method
from ivc_tools.conversion.voice import Voice
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import as_mono
from ivc_tools.io.models import stored
from ivc_tools.io.models.folder import load_model
from ivc_tools.io.models.voices import load_mapping, load_voice
from ivc_tools.models.model import Model
from ivc_tools.pipelines.streaming.stream import Stream, learning_stream

__all__ = [
    "IvcError",
    "Mapping",
    "Model",
    "Stream",
    "Voice",
    "anonymize",
    "convert",
    "enroll",
    "invent_voice",
    "learn",
    "load_mapping",
    "load_model",
    "load_voice",
    "save",
    "stream",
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
    mapping: Mapping | None = None,
    *,
    amount: float = 1.0,
    keep_pitch: bool = False,
    pitch_shift: float = 0.0,
    formant_shift: float = 0.0,
    pitch_range: float = 1.0,
    tempo: float = 1.0,
    model: Model | None = None,
) -> Floats:
    """Mono float32 of the same rate, as loud, and within full scale.

    The shifts are in semitones. With no mapping, they and the two factors edit the voice as it is.
    Only `tempo` changes the length.
    """
    controls = Controls(amount, keep_pitch, pitch_shift, formant_shift, pitch_range, tempo)
    converter = Converter(mapping, controls, lambda: model or _default_model())
    mono = as_mono(samples, rate)
    with threadpool_limits(1, "blas"):
        segments = converter.convert([mono], int(rate))
        return np.concatenate([mono[:0], *segments], dtype=np.float32)


def stream(
    rate: int,
    mapping: Mapping | None = None,
    *,
    target: Voice | None = None,
    method: str = DEFAULT_METHOD,
    amount: float = 1.0,
    keep_pitch: bool = False,
    pitch_shift: float = 0.0,
    formant_shift: float = 0.0,
    pitch_range: float = 1.0,
    model: Model | None = None,
) -> Stream:
    """`convert`, for blocks as they come. With a `target`, it learns the speaker as they talk."""
    controls = Controls(amount, keep_pitch, pitch_shift, formant_shift, pitch_range)
    if not target:
        return Stream(Converter(mapping, controls, lambda: model or _default_model()), int(rate))
    if mapping:
        raise IvcError("a mapping has its own target; give one or the other")
    find_method(method)  # refuses an unknown one
    target.require_fit(model := model or _default_model(), [method], "the target")
    return learning_stream(LiveEnrollment(target, method, model, int(rate)), controls)


def anonymize(
    samples: ArrayLike,
    rate: int,
    *,
    key: bytes | str | None = None,
    speaker: str | None = None,
    turns: Iterable[tuple[float, float, str]] = (),
    target: Voice | None = None,
) -> Floats:
    """The same words in a fresh invented voice: mono float32 of the same rate and length.

    `turns` are `(start, end, speaker)`, in seconds, and give each speaker their own voice. With a
    `key`, which is what a key file holds, a name always gets the same one.
    """
    mono, who = as_mono(samples, rate), [Turn(*each) for each in turns] or speaker
    if key is not None and (target or who is None):
        raise IvcError("a key chooses voices by name; give it a speaker or turns, and no target")
    anonymizer = Anonymizer(Secret(key.encode() if isinstance(key, str) else key), target)
    with threadpool_limits(1, "blas"):
        segments = anonymizer.anonymize([mono], int(rate), who or "")
        return np.concatenate([mono[:0], *segments], dtype=np.float32)


def invent_voice(
    seed: int | None = None, sex: str | None = None, model: Model | None = None
) -> Voice:
    """A voice that belongs to nobody. With no seed, it comes from the system's randomness."""
    with threadpool_limits(1, "blas"):
        return invention.invent_voice(np.random.default_rng(seed), sex, model or _default_model())


def save(path: str | Path, thing: Voice | Mapping) -> None:
    """Write the file that the commands read."""
    stored.save(path, thing)
