"""Recordings under names that an input, its conversion and the target's reading all share."""

from functools import partial
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import stream_audio
from ivc_tools.io.datadir.directory import is_data_dir
from ivc_tools.io.datadir.tree import name_files, safe_name
from ivc_tools.io.datadir.utterances import Utterance, list_utterances


def by_name(wavs: str) -> dict[str, Utterance]:
    """A file's name is its stem, without the speaker's prefix that its key might get."""
    if Path(wavs).is_dir() and not is_data_dir(Path(wavs)):
        files = name_files(Path(wavs), speaker="anyone")
        return {f.key: Utterance(f.key, f.speaker, partial(stream_audio, f.path)) for f in files}
    return {safe_name(utterance.key): utterance for utterance in list_utterances(wavs)}


def counterparts(named: dict[str, Utterance], wavs: str) -> dict[str, Utterance]:
    """Those of `wavs` that share a name with `named`. Two lone recordings need not."""
    others = by_name(wavs)
    if len(named) == len(others) == 1:
        return dict(zip(named, others.values(), strict=True))
    if not (shared := {name: others[name] for name in named if name in others}):
        raise IvcError(
            f"{wavs}: has no recording named like the converted ones; "
            "give the same sentences under the same names"
        )
    return shared
