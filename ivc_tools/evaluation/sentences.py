"""Recordings under names that an input, its conversion and the target's reading all share."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import AudioFiles, list_audio
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.datadir.directory import is_data_dir
from ivc_tools.io.datadir.tree import distinct_names
from ivc_tools.io.datadir.utterances import Utterance, list_utterances, utterances_in
from ivc_tools.io.text import read_lines

Named: TypeAlias = dict[str, Utterance]

PATH_LISTS = (".list", ".lst", ".txt")


def by_name(wavs: str, channel: Channel = MIXED) -> Named:
    """A file's name is its stem, without the speaker's prefix that its key might get."""
    path = Path(wavs)
    if _is_tree(path):
        return _files_by_name(list_audio(path), channel)
    if path.suffix.lower() in PATH_LISTS and path.is_file():
        return _files_by_name(_listed_files(path), channel)
    if not (utterances := list_utterances(wavs, channel)):
        raise IvcError(f"{wavs}: is empty; list some recordings in it")
    return _keys_by_name(utterances)


def by_speaker(wavs: str, channel: Channel = MIXED) -> dict[str, Named]:
    """The speakers are a folder's subfolders, or those of a data directory."""
    if _is_tree(path := Path(wavs)):
        folders = (each for each in sorted(path.iterdir()) if each.is_dir())
        found = (each for each in folders if not each.name.startswith(".") and _has_audio(each))
        return {folder.name: by_name(str(folder), channel) for folder in found}
    speakers = list_utterances(wavs, channel).by_speaker()
    return {speaker: _keys_by_name(own) for speaker, own in speakers.items()}


def _is_tree(path: Path) -> bool:
    return path.is_dir() and not is_data_dir(path)


def _has_audio(folder: Path) -> bool:
    return is_data_dir(folder) or bool(list_audio(folder).paths)


def _files_by_name(files: AudioFiles, channel: Channel) -> Named:
    utterances = utterances_in(files, speaker=files.root.resolve().name or "anyone")
    return {utterance.key: utterance for utterance in utterances.on_channel(channel)}


def _keys_by_name(utterances: Iterable[Utterance]) -> Named:
    names = distinct_names(utterance.key for utterance in utterances)
    return {names[utterance.key]: utterance for utterance in utterances}


def _listed_files(listing: Path) -> AudioFiles:
    paths = set()
    for number, line in read_lines(listing):
        if not Path(line).is_file():
            raise IvcError(
                f"{listing}:{number}: '{line}' is not a file; write one path a line, "
                f"or give scp:{listing} if each starts with a key"
            )
        paths.add(Path(line).parent.resolve() / Path(line).name)
    if not paths:
        raise IvcError(f"{listing}: is empty; write one path a line")
    return AudioFiles(Path(os.path.commonpath([path.parent for path in paths])), sorted(paths))


def counterparts(named: Named, others: Named, lone: bool = True) -> Named:
    """Those of `others` that answer to a name of `named`. If `lone`, one always answers to one.

    If no name is shared as it stands, a name may lie inside the other: `001` answers to `001_vc`.
    It may also lose its speaker first: `p225_001` answers to `p226_001`.
    """
    if lone and len(named) == len(others) == 1:
        return dict(zip(named, others.values(), strict=True))
    if shared := {name: others[name] for name in named if name in others}:
        return shared
    whole = {_words(name): name for name in named}
    bare = {_without(_words(each.speaker), _words(name)): name for name, each in named.items()}
    for wanted in (whole, bare):
        if len(wanted) == len(named) and (found := _holding(wanted, others)):
            return {name: others[found[name]] for name in named if name in found}
    return {}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"[-_.+]+", name.casefold()))


def _without(prefix: tuple[str, ...], words: tuple[str, ...]) -> tuple[str, ...]:
    return words[len(prefix) :] or words if words[: len(prefix)] == prefix else words


def _holding(wanted: dict[tuple[str, ...], str], names: Iterable[str]) -> dict[str, str]:
    """For each wanted name, the one in which it is the longest wanted run of words, or the last."""
    found: dict[str, str] = {}
    for name in names:
        words = _words(name)
        runs = (words[start:end] for end in range(len(words), 0, -1) for start in range(end))
        run = max((run for run in runs if run in wanted), key=len, default=None)
        if run and (first := found.setdefault(wanted[run], name)) != name:
            raise IvcError(f"'{first}' and '{name}' both answer to '{wanted[run]}'; keep only one")
    return found
