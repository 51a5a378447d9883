"""Kaldi data directories: made from audio, read as they come, and split."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.datadir.segments import parse_segment
from ivc_tools.io.datadir.tree import name_files
from ivc_tools.io.text import read_entries, read_groups, read_map

Level: TypeAlias = Literal["utterance", "speaker", "recording"]

_LEVELS: dict[Level, str] = {
    "utterance": r"text|segments|feats\.scp|vad\.scp|utt2\w+",
    "speaker": r"cmvn\.scp|spk2\w+",
    "recording": r"wav\.scp|reco2\w+",
}


def level_of(name: str) -> Level | None:
    """What the keys of the file `name` stand for, if it is one of Kaldi's."""
    return next((level for level, names in _LEVELS.items() if re.fullmatch(names, name)), None)


@dataclass(frozen=True)
class DataDir:
    """Each file but spk2utt, as a map from key to the rest of the line. utt2spk is always there."""

    files: Mapping[str, Mapping[str, str]]

    def __str__(self) -> str:
        return f"{len(self.utt2spk)} utterances of {len(set(self.utt2spk.values()))} speakers"

    @property
    def utt2spk(self) -> Mapping[str, str]:
        return self.files["utt2spk"]

    def spk2utt(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for key, speaker in sorted(self.utt2spk.items()):
            groups.setdefault(speaker, []).append(key)
        return dict(sorted(groups.items()))

    def keys(self, utterances: Iterable[str] | None = None) -> dict[Level, set[str]]:
        """The keys that the utterances, by default all, bring with them at each level."""
        chosen = set(self.utt2spk if utterances is None else utterances)
        segments = self.files.get("segments")
        return {
            "utterance": chosen,
            "speaker": {self.utt2spk[key] for key in chosen},
            "recording": {segments[key].split()[0] for key in chosen} if segments else chosen,
        }

    def subset(self, utterances: Iterable[str]) -> "DataDir":
        keys = self.keys(utterances)
        return DataDir(
            {
                name: {key: table[key] for key in sorted(keys[level_of(name) or "utterance"])}
                for name, table in self.files.items()
            }
        )

    def on_channel(self, channel: int) -> "DataDir":
        """With `channel` as the fifth column of every segment that has none."""
        segments = self.files.get("segments") or {key: f"{key} 0 -1" for key in self.utt2spk}
        lines = {key: " ".join([*line.split(), str(channel)][:4]) for key, line in segments.items()}
        return DataDir({**self.files, "segments": lines})

    def split(self, shards: int, per_utterance: bool) -> list["DataDir"]:
        """Runs of whole speakers, or of utterances, with about as many utterances in each."""
        groups = list(self.spk2utt().values())
        if per_utterance:
            groups = [[key] for key in sorted(self.utt2spk)]
        if len(groups) < shards:
            unit, fix = ("utterances", "") if per_utterance else ("speakers", ", or use --per-utt")
            raise IvcError(f"{len(groups)} {unit} cannot fill {shards} shards; ask for fewer{fix}")
        runs: list[list[str]] = [[]]
        left = len(self.utt2spk)  # for this shard and the later ones
        for done, group in enumerate(groups):
            later = shards - len(runs)
            full = len(runs[-1]) + len(group) / 2 > left / (later + 1)
            if runs[-1] and later and (full or len(groups) - done == later):
                left -= len(runs[-1])
                runs.append([])
            runs[-1] += group
        return [self.subset(run) for run in runs]


def from_tree(tree: AudioFiles, speaker: str | None = None) -> DataDir:
    files = name_files(tree, speaker)
    for file in files:
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", str(file.path)):
            raise IvcError(f"{str(file.path)!r}: a wav.scp cannot hold this name; rename the file")
    return DataDir(
        {
            "wav.scp": {file.key: str(file.path) for file in files},
            "utt2spk": {file.key: file.speaker for file in files},
        }
    )


def is_data_dir(folder: Path) -> bool:
    return (folder / "wav.scp").is_file()


def table_files(folder: Path) -> list[Path]:
    """The files of `folder` that have one of Kaldi's names."""
    if not folder.is_dir():
        raise IvcError(f"{folder}: not a folder; give a Kaldi data directory")
    return sorted(path for path in folder.iterdir() if level_of(path.name) and path.is_file())


def read_listing(folder: Path, speaker: str | None = None) -> DataDir:
    """Only the files that list the utterances and their speakers, in the order of their lines.

    With `speaker`, all the utterances are that speaker's.
    """
    present = {path.name for path in table_files(folder)}
    names = present & {"wav.scp", "segments"} or present & {"feats.scp"}
    if not names:
        raise IvcError(f"{folder}: has no wav.scp or feats.scp; run make-data-dir")
    files = {name: _read_file(folder / name) for name in sorted(names)}
    utterances = files[_listed_in(files)]
    files["utt2spk"] = (
        dict.fromkeys(utterances, speaker) if speaker else _read_speakers(folder, utterances)
    )
    if "segments" in files and "wav.scp" in files:
        _require_keys(folder / "wav.scp", files["wav.scp"], DataDir(files).keys(utterances))
    return DataDir(files)


def read_data_dir(folder: Path, speaker: str | None = None, skip: Collection[str] = ()) -> DataDir:
    """The listing and every other table, sorted. Spare lines are left out; none may be missing."""
    files = dict(read_listing(folder, speaker).files)
    listing = _listed_in(files)
    if not (utterances := files[listing]):
        raise IvcError(f"{folder / listing}: lists no utterances; run make-data-dir")
    if unlisted := files["utt2spk"].keys() - utterances.keys():
        raise IvcError(
            f"{folder / listing}: has no key '{min(unlisted)}', which has a speaker; "
            "add its line, or remove the utterance from utt2spk and spk2utt"
        )
    keys = DataDir(files).keys()
    for path in table_files(folder):
        replaced = speaker and level_of(path.name) == "speaker"
        if path.name not in (*files, *skip, "spk2utt") and not replaced:
            files[path.name] = _read_file(path)
            _require_keys(path, files[path.name], keys)
    for path in sorted(folder.glob("[!.]*.scp")):  # such as pitch.scp or ivector.scp
        if path.name not in files and (table := _read_file(path)).keys() >= utterances.keys():
            files[path.name] = table
    return DataDir(files).subset(utterances)


def _listed_in(files: Mapping[str, object]) -> str:
    """The file whose keys are the utterances."""
    return next(name for name in ("segments", "wav.scp", "feats.scp") if name in files)


def _require_keys(path: Path, table: Mapping[str, str], keys: dict[Level, set[str]]) -> None:
    level = level_of(path.name) or "utterance"
    if missing := keys[level] - table.keys():
        raise IvcError(f"{path}: has no {level} '{min(missing)}'; add a line for it")


def _read_speakers(folder: Path, utterances: Iterable[str]) -> dict[str, str]:
    """From utt2spk, or else spk2utt. With neither, each utterance is its own speaker."""
    if (path := folder / "utt2spk").exists():
        speakers = read_map(path)
    elif (path := folder / "spk2utt").exists():
        speakers = {}
        for speaker, keys in read_groups(path).items():
            for key in keys:
                if speakers.setdefault(key, speaker) != speaker:
                    raise IvcError(f"{path}: '{key}' is listed under two speakers; remove one")
    else:
        return {key: key for key in utterances}
    if missing := next((key for key in utterances if key not in speakers), None):
        raise IvcError(f"{path}: has no utterance '{missing}'; add it, with its speaker")
    return speakers


def _read_file(path: Path) -> dict[str, str]:
    table = {}
    for where, key, value in read_entries(path, bare_keys=path.name == "text"):
        if path.name == "segments":
            parse_segment(value, where)
        table[key] = value if path.suffix == ".scp" else " ".join(value.split())
    return table
