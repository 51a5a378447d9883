"""The recordings to anonymize, and what is known of who speaks in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ivc_tools.conversion.anonymity.turns import Turn, turns_within
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import audio_opener
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.datadir.directory import DataDir
from ivc_tools.io.datadir.segments import parse_segment
from ivc_tools.io.datadir.tree import speakers_of
from ivc_tools.io.datadir.utterances import Utterance, utterances_of
from ivc_tools.io.rttm import read_rttm
from ivc_tools.progress import log


@dataclass(frozen=True)
class Source:
    utterance: Utterance  # a file's key is its path within the folder
    aliases: Sequence[str]  # by which an RTTM may know its recording, the most exact first
    span: tuple[float, float] = (0, math.inf)  # of that recording, in seconds
    turns: Sequence[Turn] = ()


def file_sources(files: AudioFiles, channel: Channel) -> list[Source]:
    folder = files.root if files.root.is_dir() else files.root.parent
    sources = []
    for path, speaker in zip(files.paths, speakers_of(folder, files.paths), strict=True):
        name = path.relative_to(folder)
        utterance = Utterance(str(name), speaker, audio_opener(path), channel)
        aliases = [str(name), str(name.with_suffix("")), name.name, name.stem]
        sources.append(Source(utterance, aliases))
    return sources


def data_dir_sources(data: DataDir, folder: Path, channel: Channel) -> list[Source]:
    segments, sources = data.files.get("segments", {}), []
    for utterance in utterances_of(data, folder).on_channel(channel):
        segment = parse_segment(segments.get(utterance.key, f"{utterance.key} 0 -1"), "segments")
        span = segment.start, segment.end if segment.end > 0 else math.inf
        sources.append(Source(utterance, [segment.recording], span))
    return sources


def with_turns(sources: list[Source], rttm: str, lone: bool) -> list[Source]:
    """A `lone` file takes an RTTM of one recording, whatever that is called."""
    turns = read_rttm(rttm)
    if lone and len(turns) == 1:
        return [replace(sources[0], turns=turns.popitem()[1])]
    names = [next(filter(turns.__contains__, each.aliases), "") for each in sources]
    _require_unambiguous(sources, names, rttm)
    missing = [each.aliases[-1] for each, name in zip(sources, names, strict=True) if not name]
    if len(missing) == len(sources):
        raise IvcError(
            f"{rttm}: names none of the recordings; its second column has '{min(turns)}' "
            f"where one such as '{missing[0]}' should stand"
        )
    if missing:
        log(f"{rttm}: lacks {len(missing)} of them, such as '{missing[0]}'; each gets one voice")
    return [
        replace(x, turns=turns_within(turns[name], *x.span)) if name else x
        for x, name in zip(sources, names, strict=True)
    ]


def _require_unambiguous(sources: list[Source], names: list[str], rttm: str) -> None:
    recordings: dict[str, str] = {}
    for source, name in zip(sources, names, strict=True):
        if name and (other := recordings.setdefault(name, source.aliases[0])) != source.aliases[0]:
            raise IvcError(
                f"{rttm}: '{name}' may be {other} or {source.aliases[0]}; write its whole path"
            )
