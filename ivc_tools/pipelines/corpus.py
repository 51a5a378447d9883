"""Conversion of a whole data directory: the voices and the mappings that its copies need."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from ivc_tools.arrays import Floats
from ivc_tools.conversion import mapping as mappings
from ivc_tools.conversion.sample import take_sample
from ivc_tools.conversion.voice import Voice, enrol
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import AudioStream
from ivc_tools.io.datadir.augmentation import Copy, Target
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.models.model import Model
from ivc_tools.parallel import batched, parallel_map
from ivc_tools.pipelines.conversion import Enrolment

SPEAKERS_A_THREAD = 8  # are learnt at a time


def enrol_targets(
    targets: Iterable[Target], speech: Utterances, model: Model, threads: int
) -> dict[Target, Voice]:
    by_speaker = speech.by_speaker()

    def voice(target: Target) -> tuple[Target, Voice]:
        if target.voice_file:
            return target, Enrolment(target.voice_file).voice(model)
        with blaming(f"the target '{target.name}'"):
            sample = take_sample(utterance.stream() for utterance in by_speaker[target.name])
            return target, enrol(sample, model)

    return dict(parallel_map(voice, dict.fromkeys(targets), threads))


def with_mappings(
    copies: Iterable[Copy],
    speech: Utterances,
    voices: Mapping[Target, Voice],
    method: str,
    model: Model,
    threads: int,
) -> Iterator[tuple[Copy, mappings.Mapping]]:
    """Each copy and its mapping, which is learnt from all of its speaker's `speech`."""
    by_speaker = speech.by_speaker()
    groups: dict[str, list[Copy]] = {}
    for copy in copies:
        groups.setdefault(copy.original_speaker, []).append(copy)

    def learn(speaker: str) -> list[tuple[Copy, mappings.Mapping]]:
        source = enrol(take_sample(_readable(by_speaker[speaker])), model, strict=False)
        targets = {copy.target for copy in groups[speaker]}
        learnt = {each: mappings.learn(source, voices[each], method, model) for each in targets}
        return [(copy, learnt[copy.target]) for copy in groups[speaker]]

    for speakers in batched(groups, SPEAKERS_A_THREAD * threads):
        for jobs in list(parallel_map(learn, speakers, threads)):  # done before the caller's turn
            yield from jobs


def _readable(utterances: Iterable[Utterance]) -> Iterator[AudioStream]:
    """A bad recording is reported when it is converted, and does not cost its speaker's others."""

    def up_to_a_fault(blocks: Iterator[Floats]) -> Iterator[Floats]:
        with suppress(IvcError):
            yield from blocks

    for utterance in utterances:
        with suppress(IvcError):
            blocks, rate = utterance.stream()
            yield up_to_a_fault(blocks), rate
