"""Tables as the models read them: of one width, from the right model, and with speech marked."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ivc_tools.arrays import Floats, Posteriors
from ivc_tools.dsp.front_end import FrontEnd, parse_front_end
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.options import read_options
from ivc_tools.io.tables.table import open_table
from ivc_tools.models.extractor import Speech
from ivc_tools.models.identity import UNKNOWN, require_same_model
from ivc_tools.models.ubm import Ubm
from ivc_tools.parallel import in_bursts
from ivc_tools.progress import progress

MOST_DIMENSIONS = 4096


def read_front_end(path: str) -> FrontEnd:
    """An mfcc.conf, as Kaldi would read it."""
    options = read_options(path)
    with blaming(path):
        return parse_front_end(options)


class Width:
    """The number of columns that all of a table's records must have, and who says so."""

    def __init__(self, table: str) -> None:
        self.table = table
        self.expected: tuple[int, str] | None = None

    def check(self, key: str, record: Floats) -> Floats:
        width = record.shape[-1]
        if record.ndim == 2 and not len(record):  # Kaldi writes an empty matrix as 0×0
            return record.reshape(0, self.expected[0] if self.expected else width)
        if not 0 < width <= MOST_DIMENSIONS:
            raise IvcError(
                f"{self.table}: key '{key}' has {width} dimensions; "
                f"the limits are 1 and {MOST_DIMENSIONS}"
            )
        self.expected = self.expected or (width, f"key '{key}'")
        if width != self.expected[0]:
            raise IvcError(
                f"{self.table}: key '{key}' has {width} dimensions, but {self.expected[1]} has "
                f"{self.expected[0]}; make both with the same options"
            )
        return record


class Features:
    """A table of frames, with the tables that say which are speech and how they align."""

    def __init__(
        self, feats: str, vad: str | None = None, posteriors: str | None = None, once: bool = True
    ) -> None:
        self.table = open_table(feats, "matrix", once=once)
        self._vad = open_table(vad, "vector") if vad else None
        self._posteriors = open_table(posteriors, "posterior") if posteriors else None
        self._width = Width(feats)

    @cached_property
    def front_end(self) -> FrontEnd | None:
        """Known if extract-mfcc wrote the table to a file."""
        options = self.table.origin.get("front_end")
        with blaming(self.table.name):
            return parse_front_end(options.split()) if options else None

    def settle_front_end(self, mfcc_config: str | None) -> FrontEnd | None:
        """The front end that the table records, or that the user declares. They must agree."""
        if mfcc_config is None:
            return self.front_end
        declared = read_front_end(mfcc_config)
        if self.front_end:
            self.front_end.require_same(declared, self.table.name, mfcc_config)
        return declared

    def require_fit(self, ubm: Ubm, model: str) -> None:
        self._width.expected = ubm.dim, model
        if self.front_end and ubm.front_end:
            self.front_end.require_same(ubm.front_end, self.table.name, model)

    def __iter__(self) -> Iterator[tuple[str, Floats]]:
        """Every frame."""
        for key, frames in progress(self.table, "utterances"):
            yield key, self._width.check(key, frames)

    def speech(self) -> Iterator[tuple[str, Speech]]:
        """The frames of speech, with their posteriors if those were given."""
        return in_bursts(self._speech(), lambda entry: _bytes_of(*entry[1]))

    def _speech(self) -> Iterator[tuple[str, Speech]]:
        for key, frames in self:
            posteriors = self._posteriors[key] if self._posteriors else None
            if self._vad:
                speech = self._vad[key] > 0.5
                self._require_length(key, frames, len(speech), self._vad.name)
                if posteriors and len(posteriors.indices) == len(frames):
                    posteriors = Posteriors(posteriors.indices[speech], posteriors.weights[speech])
                frames = frames[speech]
            if posteriors and self._posteriors:
                self._require_length(key, frames, len(posteriors.indices), self._posteriors.name)
            yield key, (frames, posteriors)

    def speech_frames(self) -> Iterator[Floats]:
        return (frames for _, (frames, _) in self.speech())

    def _require_length(self, key: str, frames: Floats, length: int, other: str) -> None:
        if length != len(frames):
            raise IvcError(
                f"key '{key}' has {len(frames)} frames in {self.table.name}, but {length} in "
                f"{other}; make both from the same features"
            )


def _bytes_of(frames: Floats, posteriors: Posteriors | None) -> int:
    return sum(array.nbytes for array in (frames, *(posteriors or ())))


class Vectors:
    """A table of i-vectors or of speaker latents."""

    def __init__(self, rspecifier: str, once: bool = False) -> None:
        self.table = open_table(rspecifier, "vector", once=once)
        self._width = Width(rspecifier)

    def made_by(self, kind: str) -> str:
        """The fingerprint of the "extractor" or the "PLDA" behind the table."""
        return self.table.origin.get(kind.lower(), UNKNOWN)

    def require_fit(self, dim: int, kind: str, fingerprint: str, model: str) -> None:
        self._width.expected = dim, model
        require_same_model(kind, {self.table.name: self.made_by(kind), model: fingerprint})

    def __iter__(self) -> Iterator[tuple[str, Floats]]:
        return ((key, self._width.check(key, vector)) for key, vector in self.table)

    def __getitem__(self, key: str) -> Floats:
        return self._width.check(key, self.table[key])

    def by_speaker(self, spk2utt: dict[str, list[str]]) -> Iterator[tuple[str, Floats]]:
        """Each speaker's i-vectors, [N, R], without the zero ones of silent utterances."""
        for speaker, utterances in spk2utt.items():
            ivectors = np.array([self[utterance] for utterance in utterances])
            yield speaker, ivectors[ivectors.any(axis=1)]
