"""The audio, and a data directory's tables. Only what is known to be harmless is carried over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ivc_tools.conversion.anonymity.anonymizer import Anonymizer
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import audio_header
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.datadir.directory import DataDir, read_data_dir
from ivc_tools.io.datadir.writing import tables_in, write_data_dir
from ivc_tools.io.kinds import CONVERTED_AUDIO
from ivc_tools.io.overwrite import Destination
from ivc_tools.io.private import require_outside, write_key_table
from ivc_tools.pipelines.anonymization.renaming import hide_order, new_names, require_nothing_else
from ivc_tools.pipelines.anonymization.sources import (
    Source,
    data_dir_sources,
    file_sources,
    with_turns,
)
from ivc_tools.pipelines.batch import run_batch
from ivc_tools.pipelines.conversion import pair_files

Item = TypeVar("Item")

_TABLES = "wav.scp", "utt2spk", "spk2utt", "utt2dur", "reco2dur", "text"
_KEPT = "names are kept, and may identify people: --rename replaces them"


@dataclass(frozen=True)
class Anonymization:
    """Each method gives a line that says what was done, and what is not hidden."""

    anonymizer: Anonymizer
    output: Destination
    key_table: Destination | None = None  # if names are to be replaced
    rttm: str | None = None
    shard: tuple[int, int] = (1, 1)
    skip_failed: bool = False
    threads: int = 1

    def of_files(self, files: AudioFiles, channel: Channel, suffix: str) -> str:
        if not files.root.is_dir() and (self.key_table or self.shard != (1, 1)):
            raise IvcError(f"{files.root}: is one file; --rename and --shard are for many")
        if not files.paths:
            raise IvcError(f"{files.root}: holds no audio files, and no wav.scp; check the path")
        sources = self._with_turns(file_sources(files, channel), lone=not files.root.is_dir())
        paths = [path for _, path in pair_files(files, self.output, suffix)]
        jobs = self._shard([*zip(sources, paths, strict=True)])
        if self.key_table:
            names = new_names((each.utterance for each, _ in jobs), self.anonymizer.secret, "/")
            named = [name + paths[0].suffix for name in names.values()]
            paths = self.output.files(named, CONVERTED_AUDIO)
            self._begin_renaming(self.key_table, dict(zip(named, names, strict=True)), paths)
            jobs = [(source, path) for (source, _), path in zip(jobs, paths, strict=True)]
        done = self._write(jobs)
        return self._finish(f"{len(done)} recordings") if files.root.is_dir() else ""

    def of_data_dir(self, folder: Path, channel: Channel) -> str:
        data, output = read_data_dir(folder), self.output.whole()
        if tables_in(output) and not _has_our_audio(output / "wav"):
            raise IvcError(
                f"{output}: holds other tables, which would be shared; name a new folder"
            )
        sources = self._shard(self._with_turns(data_dir_sources(data, folder, channel)))
        utterances = [each.utterance for each in sources]
        names = {each.key: each.key for each in utterances}
        speakers = data.utt2spk
        if self.key_table:
            names = new_names(utterances, self.anonymizer.secret, "-")
            speakers = {key: name.partition("-")[0] for key, name in names.items()}
        paths = self.output.wav_files([*names.values()], "wav")
        if self.key_table:
            files = [*paths.values(), *(output / name for name in _TABLES)]
            self._begin_renaming(self.key_table, {new: old for old, new in names.items()}, files)
        done = self._write([(each, paths[names[each.utterance.key]]) for each in sources])
        tables = {
            "wav.scp": {key: str(path.resolve()) for key, path in done.items()},
            "utt2spk": speakers,
            "utt2dur": {key: f"{audio_header(path).seconds:.6f}" for key, path in done.items()},
            "text": data.files.get("text", {}),
        }
        tables["reco2dur"] = tables["utt2dur"]
        anonymous = DataDir(
            {name: {names[key]: x[key] for key in done} for name, x in tables.items() if x}
        )
        write_data_dir(output, anonymous)
        left_out = ", ".join(sorted(data.files.keys() - {*_TABLES, "segments"}))
        return self._finish(f"{anonymous}, without {left_out}" if left_out else str(anonymous))

    def _with_turns(self, sources: list[Source], lone: bool = False) -> list[Source]:
        return with_turns(sources, self.rttm, lone) if self.rttm is not None else sources

    def _shard(self, items: list[Item]) -> list[Item]:
        job, jobs = self.shard
        if not job <= jobs <= len(items):
            raise IvcError(f"there is no shard {job} of {jobs} for {len(items)} recordings")
        return items[len(items) * (job - 1) // jobs : len(items) * job // jobs]

    def _begin_renaming(
        self, table: Destination, originals: Mapping[str, str], outputs: list[Path]
    ) -> None:
        """The table comes first, so that a run that stops half way loses no name."""
        require_outside(table.path, self.output.path)
        require_nothing_else(self.output.path, outputs)
        write_key_table(table, originals)

    def _write(self, jobs: Sequence[tuple[Source, Path]]) -> dict[str, Path]:
        """The threads share out the recordings, or the segments of a lone one."""
        done, own_threads = {}, self.threads if len(jobs) == 1 else 1

        def write(job: tuple[Source, Path]) -> None:
            (source, path), utterance = job, job[0].utterance
            (blocks, rate), who = utterance.stream(), source.turns or utterance.speaker
            with blaming(self.rttm):
                spoken = self.anonymizer.anonymize(blocks, rate, who, own_threads)
            write_converted(path, spoken, rate)
            done[utterance.key] = path

        try:
            run_batch(write, jobs, min(self.threads, len(jobs)), self.skip_failed)
        finally:
            if self.key_table:
                hide_order(self.output.path)
        if not done:
            raise IvcError("no recording could be anonymized; see the lines above")
        return done

    def _finish(self, summary: str) -> str:
        names = f"keep {self.key_table.path} to yourself" if self.key_table else f"their {_KEPT}"
        return f"{self.output.path}: {summary}; {names}"


def _has_our_audio(folder: Path) -> bool:
    return any(CONVERTED_AUDIO.fits(str(path)) for path in islice(folder.rglob("*.wav"), 1))
