"""Parameter types, by which a command declares what it reads and what it writes.

Every textual parameter must have one. Before the command runs, `open_parameters` refuses an output
that would replace an input.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import list_audio
from ivc_tools.io.audio.formats import FORMATS
from ivc_tools.io.overwrite import Destination, Guard


class Declared(click.types.StringParamType):
    """Text whose role is known."""


@dataclass(frozen=True)
class Input(Declared):
    open: Callable[[str], Any] = str  # gives what the command receives
    paths: Callable[[Any], Iterable[str | Path]] = lambda name: [name]  # the files behind that


@dataclass(frozen=True)
class Output(Declared):
    open: Callable[[str, Guard], Any]


def _list_utterances(name: str) -> object:
    from ivc_tools.io.datadir.utterances import list_utterances

    return list_utterances(name)


def _model_folder(name: str) -> object:
    from ivc_tools.io.models.folder import ModelFolder

    return ModelFolder(name)


def _claim(name: str, guard: Guard) -> str:
    guard.claim([name])
    return name


def _claim_unless_audio(name: str, guard: Guard) -> str:
    """Catch `ivc enroll *.wav`, which would put a voice in place of the last recording."""
    if Path(name).suffix.lower() in FORMATS:
        raise IvcError(f"{name}: the last argument is the output, which is not audio; add its name")
    return _claim(name, guard)


TEXT = Declared()
"""Not the name of a file."""
INPUT = Input()
"""A path or an rspecifier."""
PATH = Input(Path)
"""A file or a folder, as a `Path`."""
DATA_DIR = Input(Path, lambda folder: [folder, folder / "wav.scp"])
"""A data directory, and the audio that it names."""
TREE_OR_DATA_DIR = Input(Path, lambda folder: [folder] if (folder / "wav.scp").exists() else [])
"""A tree of audio may take a data directory's tables beside it."""
AUDIO = Input(list_audio, attrgetter("paths"))
"""A file or a folder, as `AudioFiles`."""
WAVS = Input(_list_utterances, attrgetter("paths"))
"""Any list of audio, as `Utterances`."""
MODEL = Input(_model_folder, attrgetter("paths"))
"""A `ModelFolder`."""
OUTPUT = Output(_claim)
"""A path or a wspecifier."""
VOICE_OR_MAPPING = Output(_claim_unless_audio)
DESTINATION = Output(lambda name, guard: Destination(Path(name), guard))
"""A folder whose files depend on the inputs, as a `Destination`."""


def require_declared(param: click.Parameter) -> None:
    textual = click.types.StringParamType, click.types.FuncParamType, click.Path, click.File
    if isinstance(param.type, textual) and not isinstance(param.type, Declared):
        raise TypeError(f"{param.name} needs a type from {__name__}")


def open_parameters(ctx: click.Context, also_read: Iterable[str]) -> None:
    """Put what each input and output opens to in place of its name."""
    inputs: list[str | Path] = [*also_read]

    def open_input(role: Input, name: str) -> Any:
        opened = role.open(name)
        inputs.extend(role.paths(opened))
        return opened

    _replace(ctx, Input, open_input)
    guard = Guard(inputs)
    _replace(ctx, Output, lambda role, name: role.open(name, guard))


def _replace(ctx: click.Context, role: type, opener: Callable[[Any, str], Any]) -> None:
    for param in ctx.command.params:
        if isinstance(param.type, role) and (value := ctx.params.get(str(param.name))) is not None:
            opened = [opener(param.type, x) for x in ([value] if isinstance(value, str) else value)]
            ctx.params[str(param.name)] = opened[0] if isinstance(value, str) else opened
