"""What all scorers share. Each gives a few measures, from one analysis of the audio."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.bootstrap import Interval, bootstrap
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.scoring.analysis import Cache, Clip
from ivc_tools.evaluation.study import Study
from ivc_tools.io.datadir.utterances import Utterance
from ivc_tools.models.model import Model
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import progress

Description = TypeVar("Description")

Scores: TypeAlias = dict[str, Any]
"""One file's, by measure. None stands for one that it cannot have."""


@dataclass(frozen=True)
class Settings:
    model: Model
    cache: Cache
    measures: str | None = None  # between commas; by default, all that can be had
    encoder: str | None = None
    recogniser: str | None = None
    language: str = "en"
    threads: int = 1


class Measure(NamedTuple):
    name: str  # of its column
    title: str
    meaning: str
    form: str = "{:.3f}"
    pooled: bool = False  # so that no one file has it


class Case(NamedTuple):
    """What an output is judged against."""

    pair: Pair
    input: Clip
    reference: Clip | None


class Scorer(ABC):
    MEASURES: ClassVar[tuple[Measure, ...]]
    DETAILS: ClassVar[tuple[str, ...]] = ()  # further columns, for a table of files

    @classmethod
    def measures(cls, study: Study) -> list[Measure]:
        """Those that the study has the audio for."""
        return list(cls.MEASURES)

    @abstractmethod
    def __init__(self, study: Study, settings: Settings) -> None: ...

    @abstractmethod
    def score(self, output: Clip, case: Case) -> Scores: ...

    def summarise(self, name: str, pairs: dict[Pair, list[Scores]]) -> Interval:
        known = ([each[name] for each in own if each[name] is not None] for own in pairs.values())
        return bootstrap(np.mean, known)


def describe_speakers(
    describe: Callable[[Clip], Description], study: Study, names: Iterable[str], threads: int
) -> dict[str, list[Description]]:
    """A description of each recording of theirs that is not silent."""

    def hear(recording: tuple[str, Utterance]) -> list[Description]:
        return [] if (clip := Clip(recording[1])).silent else [describe(clip)]

    found: dict[str, list[Description]] = {name: [] for name in names}
    recordings = [(name, each) for name in found for each in study.speakers[name]]
    heard = progress(parallel_map(hear, recordings, threads), "enrollments", len(recordings))
    for (name, _), descriptions in zip(recordings, heard, strict=True):
        found[name] += descriptions
    for name, own in found.items():
        if not own:
            raise IvcError(f"the audio of '{name}' is silent; give recordings of speech")
    return found
