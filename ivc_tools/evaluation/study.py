"""What is to be measured or heard: sentences, each as several systems converted it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from ivc_tools.errors import IvcError, blaming
from ivc_tools.evaluation.pairs import Pair, read_pairs
from ivc_tools.evaluation.sentences import Named, by_name, by_speaker, counterparts
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.datadir.tree import SEPARATORS
from ivc_tools.io.datadir.utterances import Utterance
from ivc_tools.io.models.stored import is_stored

INPUT, REFERENCE = "(input)", "(reference)"
"""Natural speech, in the place of a system."""
LONE_PAIR = Pair("source", "target")


@dataclass(frozen=True)
class Places:
    """Where the audio is. With `pairs`, each place is divided by speaker, or by pair."""

    systems: dict[str, str]  # by name
    input: str
    target: str
    source: str | None = None
    reference: str | None = None  # the target, reading the input's sentences
    pairs: str | None = None


@dataclass(frozen=True, eq=False)
class Sentence:
    name: str
    pair: Pair
    readings: dict[str, Utterance]  # `INPUT`, each system's, and `REFERENCE` if there is one

    @property
    def title(self) -> str:
        return self.name if self.pair == LONE_PAIR else f"{'-'.join(self.pair)}/{self.name}"


@dataclass(frozen=True, eq=False)
class Study:
    systems: list[str]
    sentences: list[Sentence]
    speakers: dict[str, list[Utterance]]  # other speech, by the targets and maybe others

    @property
    def pairs(self) -> list[Pair]:
        return list(dict.fromkeys(each.pair for each in self.sentences))

    @property
    def has_reference(self) -> bool:
        return any(REFERENCE in each.readings for each in self.sentences)

    def with_baselines(self, reference: bool = True) -> "Study":
        last = [REFERENCE] if reference and self.has_reference else []
        return replace(self, systems=[INPUT, *self.systems, *last])


def name_systems(places: Sequence[str]) -> dict[str, str]:
    """By as little of their paths as tells them apart: `exp/a/wav` and `exp/b/wav` are a and b."""
    paths = [Path(os.path.abspath(each)).parts for each in places]  # noqa: PTH100
    for place, path in zip(places, paths, strict=True):
        if paths.count(path) > 1:
            raise IvcError(f"{place}: is given twice; name each system once")
    while paths[1:] and len({parts[-1] for parts in paths}) == 1:
        paths = [parts[:-1] for parts in paths]
    tails = ([str(Path(*parts[-depth:])) for parts in paths] for depth in count(1))
    names = next(each for each in tails if len({*each, INPUT, REFERENCE}) == len(each) + 2)
    return dict(zip(names, places, strict=True))


def read_study(places: Places, channel: Channel = MIXED, partial: bool = False) -> Study:
    """If `partial`, an input may lack a reference, and one that no system converted is dropped."""
    for place in filter(None, (places.source, places.target)):
        if is_stored(place):
            raise IvcError(f"{place}: a voice file holds no audio; give the recordings")

    def divide(place: str | None, lone_name: str) -> dict[str, Named]:
        if not place:
            return {}
        return by_speaker(place, channel) if places.pairs else {lone_name: by_name(place, channel)}

    source, target = LONE_PAIR
    inputs, references = divide(places.input, source), divide(places.reference, target)
    sources, targets = divide(places.source, source), divide(places.target, target)
    systems = {name: divide(place, f"{source}-{target}") for name, place in places.systems.items()}
    sentences: list[Sentence] = []
    for pair in read_pairs(places.pairs, inputs, targets) if places.pairs else [LONE_PAIR]:
        if places.source and pair.source not in sources:
            raise IvcError(f"{places.source}: has no speaker '{pair.source}'; add their speech")
        found = {name: _of_pair(own, pair, places.systems[name]) for name, own in systems.items()}
        if places.reference:
            found[REFERENCE] = references.get(pair.target, {})
        sentences += _match(pair, inputs[pair.source], found, places, partial)
    speakers = {name: [*own.values()] for name, own in (sources | targets).items()}
    return Study(list(systems), sentences, speakers)


def read_privacy_study(systems: dict[str, str], original: str, channel: Channel = MIXED) -> Study:
    """Each system has the original's speakers and names. A speaker is their own pair."""
    places = Places(systems, original, target=original, pairs=original)
    sentences: list[Sentence] = []
    found = {name: by_speaker(place, channel) for name, place in systems.items()}
    for speaker, inputs in by_speaker(original, channel).items():
        for name, own in found.items():
            if speaker not in own:
                raise IvcError(f"{systems[name]}: has no speaker '{speaker}'; keep the names")
        outputs = {name: own[speaker] for name, own in found.items()}
        sentences += _match(Pair(speaker, speaker), inputs, outputs, places, partial=False)
    return Study(list(systems), sentences, {})


def _of_pair(parts: dict[str, Named], pair: Pair, place: str) -> Named:
    """A folder or a speaker SOURCE-TARGET, or PREFIX-TARGET-SOURCE from `convert-data-dir`."""
    endings = tuple(mark.join(["", pair.target, pair.source]) for mark in SEPARATORS)
    names = [name for name in ("-".join(pair), "_".join(pair)) if name in parts]
    names = names or [name for name in parts if name.endswith(endings)]
    if len(names) != 1:
        raise IvcError(f"{place}: needs one folder '{'-'.join(pair)}', with that pair's audio")
    return parts[names[0]]


def _match(
    pair: Pair, inputs: Named, others: dict[str, Named], places: Places, partial: bool
) -> Iterator[Sentence]:
    where, found = places.systems | {REFERENCE: places.reference or ""}, {}
    of_pair = f" for {'-'.join(pair)}" if places.pairs else ""
    for role, own in others.items():
        lone = partial or any(Path(each).is_file() for each in (places.input, where[role]))
        with blaming(where[role]):
            found[role] = counterparts(inputs, own, lone)
            if not found[role]:
                raise IvcError(f"has no recording{of_pair} named like those of {places.input}")
    converted = {name for role in places.systems for name in found[role]}
    names = [name for name in inputs if name in converted or not partial]
    for role, own in found.items():
        missing = [name for name in names if name not in own]
        if missing and not (partial and role == REFERENCE):
            more = f", nor {len(missing) - 1} more of the input's" if missing[1:] else ""
            raise IvcError(
                f"{where[role]}: has no '{missing[0]}'{of_pair}{more}; "
                "add it, or leave it out of --input"
            )
    for name in names:
        readings = {role: own[name] for role, own in found.items() if name in own}
        yield Sentence(name, pair, {INPUT: inputs[name], **readings})
