"""Finding a conversion's audio, and reading as much of it as a report needs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Recording
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.sentences import by_name, counterparts
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.datadir.utterances import Utterance
from ivc_tools.io.models.stored import is_stored
from ivc_tools.io.text import read_entries
from ivc_tools.pipelines.recipe.delivery import OWNER

MOST_RECORDINGS = 50  # of each kind are read
CLIP_SECONDS = 12  # of each are played,
LONGEST_SECONDS = 30  # and these are measured,
_STRETCHES = 15  # in so many stretches, spread over the whole of it


@dataclass(frozen=True)
class Places:
    """Where the audio is."""

    converted: str
    input: str | None = None
    target: str | None = None
    reference: str | None = None  # the target, reading the input's sentences
    model: str | None = None
    method: str | None = None

    def with_recipes_notes(self) -> "Places":
        """Fill in what the recipe knows, if `converted` is its --exp folder or an output of it."""
        folder = Path(self.converted)
        if (folder / "converted" / OWNER).is_file():
            folder /= "converted"
        if not (folder / OWNER).is_file():
            return self
        notes = {key: value for _, key, value in read_entries(folder / OWNER)}
        model = folder.resolve().parent / "model"
        return replace(
            self,
            converted=str(folder),
            input=self.input or notes.get("input"),
            target=self.target or notes.get("target"),
            model=self.model or (str(model) if model.is_dir() else None),
            method=notes.get("method"),
        )


class Excerpts(NamedTuple):
    played: Recording
    measured: Recording


@dataclass(frozen=True, eq=False)
class Sentence:
    name: str
    source: Excerpts
    converted: Excerpts
    reference: Excerpts | None


@dataclass(frozen=True, eq=False)
class Conversion:
    sentences: list[Sentence]
    total: int  # of which those are a sample
    target: list[Excerpts]
    description: str


def read_conversion(places: Places, channel: Channel = MIXED) -> Conversion:
    converted = by_name(places.converted, channel)
    if not places.input or not places.target:
        raise IvcError(f"{places.converted}: is no output of the recipe; give --input and --target")
    if is_stored(places.target):
        raise IvcError(f"{places.target}: a voice file has no audio to play; give the recordings")
    inputs = counterparts(converted, places.input, channel)
    references = counterparts(converted, places.reference, channel) if places.reference else {}
    sentences = [
        Sentence(
            name,
            _excerpts(inputs[name]),
            _excerpts(converted[name]),
            _excerpts(references[name]) if name in references else None,
        )
        for name in evenly_spaced(list(inputs), MOST_RECORDINGS)
    ]
    targets = list(by_name(places.target, channel).values())
    samples = map(_excerpts, evenly_spaced(targets, MOST_RECORDINGS))
    source, target = (Path(each).resolve().name for each in (places.input, places.target))
    return Conversion(sentences, len(inputs), list(samples), f"{source} in the voice of {target}")


def _excerpts(utterance: Utterance) -> Excerpts:
    blocks, rate = utterance.stream()
    period = sum(map(len, blocks)) / _STRETCHES
    played, measured, start = [], [], 0
    for block in utterance.stream()[0]:
        positions = np.arange(start, start := start + len(block))
        played.append(block[positions < CLIP_SECONDS * rate])
        measured.append(block[positions % period < LONGEST_SECONDS * rate / _STRETCHES])
    return Excerpts((np.concatenate(played), rate), (np.concatenate(measured), rate))
