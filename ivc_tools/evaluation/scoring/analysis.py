"""Audio as every measure hears it, and slow analyses of it, cached by its content."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from ivc_tools import __version__
from ivc_tools.arrays import Floats
from ivc_tools.conversion.segments import cut_at_pauses
from ivc_tools.dsp.spectra import RATE
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.imports import LOADING
from ivc_tools.evaluation.measures.distortion import is_silent
from ivc_tools.evaluation.pretrained.loading import Pretrained
from ivc_tools.io.datadir.utterances import Utterance
from ivc_tools.io.output import atomic_write
from ivc_tools.progress import log, progress

PEAK = 0.5
SHORTEST = RATE // 2  # samples, that any network takes


class Clip:
    """A recording in mono at 16 kHz, scaled to one peak."""

    def __init__(self, utterance: Utterance) -> None:
        blocks, self.original_rate = utterance.stream()
        resample = soxr.ResampleStream(self.original_rate, RATE, 1).resample_chunk
        last = np.zeros(0, np.float32)
        samples = np.concatenate([*map(resample, blocks), resample(last, last=True)])
        self.silent = is_silent(samples)
        samples *= 0 if self.silent else PEAK / max(samples.max(), -samples.min(), 1e-30)
        self.samples = _padded(samples)
        self.analyses: dict[str, NDArray[Any]] = {}

    @property
    def pieces(self) -> list[Floats]:
        """Up to 30 s each."""
        return [_padded(segment.core) for segment in cut_at_pauses([self.samples], RATE)]

    def average(self, by_piece: Floats) -> Floats:
        return np.asarray(np.average(by_piece, axis=0, weights=[*map(len, self.pieces)]))


def _padded(samples: Floats) -> Floats:
    return samples if len(samples) >= SHORTEST else np.pad(samples, (0, SHORTEST - len(samples)))


class Cache:
    """Arrays in a folder that only its owner can read, since they hold voices and words."""

    def __init__(self, folder: str | None = None) -> None:
        """`None` is the user's cache folder, and the empty string no cache at all."""
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self._folder = Path(home, "ivc-tools/analyses") if folder is None else folder

    def analysis(
        self, identity: str, analyse: Callable[[Clip], ArrayLike]
    ) -> Callable[[Clip], NDArray[Any]]:
        def cached(clip: Clip) -> NDArray[Any]:
            if identity not in clip.analyses:
                key = hashlib.sha256(os.fsencode(f"{__version__} {identity}"))
                key.update(clip.samples.data)
                clip.analyses[identity] = self._fetch(key.hexdigest(), lambda: analyse(clip))
            return clip.analyses[identity]

        return cached

    def by_piece(self, model: Pretrained) -> Callable[[Clip], NDArray[Any]]:
        """The model's result for each of a clip's pieces. It loads when one is not in the cache."""
        loaded: list[Callable[[Floats], Any]] = []

        def analyse(clip: Clip) -> ArrayLike:
            with LOADING:
                loaded[:] = loaded or [model.load()]
            pieces = clip.pieces
            results = map(loaded[0], pieces)
            return [*(progress(results, "pieces", len(pieces)) if len(pieces) > 2 else results)]

        return self.analysis(f"{model.name} {model.revision}", analyse)

    def _fetch(self, key: str, compute: Callable[[], ArrayLike]) -> NDArray[Any]:
        if not self._folder:
            return np.asarray(compute())
        entry = Path(self._folder, key[:2], f"{key[2:]}.npy")
        with suppress(OSError, ValueError, EOFError):  # it is missing, or damaged
            return np.asarray(np.load(entry))
        result = np.asarray(compute())
        try:
            entry.parent.mkdir(0o700, parents=True, exist_ok=True)
            with atomic_write(entry) as file:
                np.save(file, result)
        except (OSError, IvcError):
            if folder := self._folder:
                self._folder = ""
                log(f"{folder}: cannot be written, so nothing is cached; see --cache-dir")
        return result
