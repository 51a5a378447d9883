"""Conversion of a Kaldi data directory into another, with one mapping a pair of speakers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.invention import invent_voice
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.converter import Converter
from ivc_tools.conversion.mapping import learn
from ivc_tools.conversion.voice import Voice, enroll
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import AudioStream, audio_header
from ivc_tools.io.audio.track import MIN_RATE, Channel
from ivc_tools.io.datadir.augmentation import (
    Copy,
    Target,
    converted_data_dir,
    invented_pairs,
    is_derived,
    plan_copies,
    read_pairs,
    shard_of,
)
from ivc_tools.io.datadir.directory import DataDir, read_data_dir
from ivc_tools.io.datadir.tree import safe_name
from ivc_tools.io.datadir.utterances import Utterance, list_utterances, utterances_of
from ivc_tools.io.datadir.writing import retire, tables_in, write_data_dir
from ivc_tools.io.overwrite import Destination
from ivc_tools.models.model import Model
from ivc_tools.parallel import batched, parallel_map
from ivc_tools.pipelines.batch import run_batch
from ivc_tools.pipelines.conversion import convert_recording
from ivc_tools.pipelines.enrollment import enroll_speaker, read_speech, read_voice

SPEAKERS_A_THREAD = 8  # are learnt at a time


class Invented(NamedTuple):
    """Targets that belong to nobody."""

    each: int  # for each speaker
    seed: int


class CorpusPlan:
    """Which utterances get which voice, and each speaker's speech."""

    def __init__(
        self,
        folder: Path,
        pairs: str | Invented,
        target_folder: Path | None,
        prefix: str,
        shard: tuple[int, int],
        channel: Channel,
    ) -> None:
        self.folder = folder
        self.data = target_data = read_data_dir(folder)
        self.sources = self.targets = (
            utterances_of(self.data, folder).on_channel(channel).by_speaker()
        )
        if target_folder:
            target_data = read_data_dir(target_folder)
            wavs = utterances_of(target_data, target_folder)
            self.targets = wavs.on_channel(channel._replace(or_mono=True)).by_speaker()
        if isinstance(pairs, Invented):
            targets = invented_pairs(self.data, pairs.each, pairs.seed)
        else:
            targets = read_pairs(pairs, target_data)
        with blaming(folder if isinstance(pairs, Invented) else pairs):
            self.copies = shard_of(plan_copies(self.data, targets, safe_name(prefix)), *shard)


@dataclass(frozen=True, eq=False)
class CorpusConverter:
    method: str
    controls: Controls
    model: Model
    threads: int

    def convert(self, plan: CorpusPlan, output: Destination, skip_failed: bool) -> DataDir:
        """Write the audio into the folder `wav`, and then the tables beside it."""
        folder = output.whole().resolve()
        paths = output.wav_files([copy.key for copy in plan.copies], "wav")
        utterances = {each.key: each for own in plan.sources.values() for each in own}
        done: dict[Copy, tuple[Path, float]] = {}

        def convert(job: tuple[Copy, Converter]) -> None:
            (copy, converter), path = job, paths[job[0].key]
            convert_recording(converter, utterances[copy.original_key].stream(), path)
            done[copy] = folder / path.relative_to(output.path), audio_header(path).seconds or 0

        jobs = self._with_converters(plan, self._target_voices(plan))
        # Features of the earlier audio would stay behind if this run failed half way.
        retire(folder, [path for path in tables_in(folder) if is_derived(path.name)])
        run_batch(convert, jobs, self.threads, skip_failed)
        if not done:
            raise IvcError(f"{plan.folder}: no utterance could be converted; see the lines above")
        converted = converted_data_dir(plan.data, done)
        write_data_dir(folder, converted)
        return converted

    def _target_voices(self, plan: CorpusPlan) -> dict[Target, Voice]:
        """Of the real targets. An invented one serves one speaker, so it is made in its turn."""

        def voice(target: Target) -> Voice:
            if target.voice_file:
                return read_voice([list_utterances(target.voice_file)], self.model, [self.method])
            name = f"the target '{target.name}'"
            with blaming(name):
                speech = read_speech(plan.targets[target.name])
            return enroll_speaker(name, speech, self.model, [self.method])

        targets = dict.fromkeys(copy.target for copy in plan.copies if copy.target.seed is None)
        return dict(zip(targets, parallel_map(voice, targets, self.threads), strict=True))

    def _with_converters(
        self, plan: CorpusPlan, voices: dict[Target, Voice]
    ) -> Iterator[tuple[Copy, Converter]]:
        """Each copy and its converter, which is learnt from all of its speaker's speech."""
        groups: dict[str, list[Copy]] = {}
        for copy in plan.copies:
            groups.setdefault(copy.original_speaker, []).append(copy)

        def converter(source: Voice, target: Target) -> Converter:
            rng = np.random.default_rng(target.seed)
            voice = voices.get(target) or invent_voice(rng, target.gender, self.model)
            mapping = learn(source, voice, self.method, self.model)
            return Converter(mapping, self.controls, lambda: self.model)

        def jobs_of(speaker: str) -> list[tuple[Copy, Converter]]:
            speech = read_speech(plan.sources[speaker], _up_to_a_fault)
            source = enroll(speech, self.model, [self.method], strict=False)
            targets = {copy.target for copy in groups[speaker]}
            learnt = {target: converter(source, target) for target in targets}
            return [(copy, learnt[copy.target]) for copy in groups[speaker]]

        for speakers in batched(groups, SPEAKERS_A_THREAD * self.threads):
            # All of a batch is learnt before the caller's threads take their turn.
            for jobs in list(parallel_map(jobs_of, speakers, self.threads)):
                yield from jobs


def _up_to_a_fault(utterance: Utterance) -> AudioStream:
    """A bad recording is reported when it is converted, and does not cost its speaker's others."""

    def good(blocks: Iterator[Floats]) -> Iterator[Floats]:
        with suppress(IvcError):
            yield from blocks

    try:
        blocks, rate = utterance.stream()
    except IvcError:
        return iter(()), MIN_RATE
    return good(blocks), rate
