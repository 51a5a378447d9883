"""Recordings under names that an input, its conversion and the target's reading all share."""

from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import list_audio
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.datadir.directory import is_data_dir
from ivc_tools.io.datadir.tree import distinct_names
from ivc_tools.io.datadir.utterances import Utterance, list_utterances, utterances_in


def by_name(wavs: str, channel: Channel = MIXED) -> dict[str, Utterance]:
    """A file's name is its stem, without the speaker's prefix that its key might get."""
    if Path(wavs).is_dir() and not is_data_dir(Path(wavs)):
        files = utterances_in(list_audio(wavs), speaker="anyone")
        return {utterance.key: utterance for utterance in files.on_channel(channel)}
    utterances = list_utterances(wavs, channel)
    names = distinct_names(utterance.key for utterance in utterances)
    return {names[utterance.key]: utterance for utterance in utterances}


def counterparts(
    named: dict[str, Utterance], wavs: str, channel: Channel = MIXED
) -> dict[str, Utterance]:
    """Those of `wavs` that share a name with `named`. Two lone recordings need not."""
    others = by_name(wavs, channel)
    if len(named) == len(others) == 1:
        return dict(zip(named, others.values(), strict=True))
    if not (shared := {name: others[name] for name in named if name in others}):
        raise IvcError(
            f"{wavs}: has no recording named like the converted ones; "
            "give the same sentences under the same names"
        )
    return shared
