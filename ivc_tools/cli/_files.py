"""Parameter types, by which a command declares what it reads and what it writes.

Every textual parameter must have one. Before the command runs, `open_parameters` refuses an output
that would replace an input, or a file of another kind. A command with an output gets `--overwrite`,
and one that reads audio gets `--channel`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from ivc_tools.errors import IvcError
from ivc_tools.io import kinds
from ivc_tools.io.audio.finding import AudioFiles, list_audio
from ivc_tools.io.audio.formats import FORMATS
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.overwrite import Destination, Guard


class Declared(click.types.StringParamType):
    """Text whose role is known."""


@dataclass(frozen=True)
class Input(Declared):
    open: Callable[[str], Any] = str  # gives what the command receives
    paths: Callable[[Any], Iterable[str | Path]] = lambda name: [name]  # the files behind that
    audio: bool = False


@dataclass(frozen=True)
class Output(Declared):
    open: Callable[[str, Guard], Any]
    replaces: bool = True


def chosen_channel(or_mono: bool = False) -> Channel:
    """What `--channel` says."""
    return Channel(click.get_current_context().meta["channel"], or_mono)


def _list_utterances(name: str, or_mono: bool = False) -> object:
    from ivc_tools.io.datadir.utterances import list_utterances

    return list_utterances(name, chosen_channel(or_mono))


def _audio_or_data_dir(name: str) -> AudioFiles | Path:
    from ivc_tools.io.datadir.directory import is_data_dir

    return Path(name) if is_data_dir(Path(name)) else list_audio(name)


def _model_folder(name: str) -> object:
    from ivc_tools.io.models.folder import ModelFolder

    return ModelFolder(name)


def output(kind: kinds.Kind) -> Output:
    """A path or a wspecifier."""
    return Output(partial(_claim, kind))


def _claim(kind: kinds.Kind, name: str, guard: Guard) -> str:
    guard.claim([name], kind)
    return name


def _claim_unless_audio(kind: kinds.Kind, name: str, guard: Guard) -> str:
    """Catch `ivc enroll *.wav`, which would put a voice in place of the last recording."""
    if Path(name).suffix.lower() in FORMATS:
        raise IvcError(f"{name}: the last argument is the output, which is not audio; add its name")
    return _claim(kind, name, guard)


TEXT = Declared()
"""Not the name of a file."""
INPUT = Input()
"""A path or an rspecifier."""
PATH = Input(Path)
"""A file or a folder, as a `Path`."""
DATA_DIR = Input(Path, lambda folder: [folder, folder / "wav.scp"], audio=True)
"""A data directory, and the audio that it names."""
TREE_OR_DATA_DIR = Input(
    Path, lambda folder: [folder] if (folder / "wav.scp").exists() else [], audio=True
)
"""A tree of audio may take a data directory's tables beside it."""
AUDIO = Input(list_audio, attrgetter("paths"), audio=True)
"""A file or a folder, as `AudioFiles`."""
AUDIO_OR_DATA_DIR = Input(
    _audio_or_data_dir, lambda x: DATA_DIR.paths(x) if isinstance(x, Path) else x.paths, audio=True
)
"""As `AUDIO` or as `DATA_DIR`."""
WAVS = Input(_list_utterances, attrgetter("paths"), audio=True)
"""Any list of audio, as `Utterances`."""
SPEAKER = Input(partial(_list_utterances, or_mono=True), attrgetter("paths"), audio=True)
"""The same, beside other audio: so a mono file will do, whatever `--channel` says."""
AUDIO_NAME = Input(audio=True)
"""Audio that the command lists itself."""
MODEL = Input(_model_folder, attrgetter("paths"))
"""A `ModelFolder`."""
TABLE = output(kinds.TABLE)
VOICE = Output(partial(_claim_unless_audio, kinds.VOICE))
MAPPING = Output(partial(_claim_unless_audio, kinds.MAPPING))
DESTINATION = Output(lambda name, guard: Destination(Path(name), guard))
"""A folder whose files depend on the inputs, as a `Destination`."""
FOLDER = Output(DESTINATION.open, replaces=False)
"""The same, for a command that keeps whatever it finds there."""


def require_declared(param: click.Parameter) -> None:
    textual = click.types.StringParamType, click.types.FuncParamType, click.Path, click.File
    if isinstance(param.type, textual) and not isinstance(param.type, Declared):
        raise TypeError(f"{param.name} needs a type from {__name__}")


def implied_options(params: Iterable[click.Parameter]) -> Iterator[click.Option]:
    """Their values go to the context's `meta`."""

    def keep(ctx: click.Context, option: click.Parameter, value: object) -> None:
        ctx.meta[str(option.name)] = None if value == -1 else value  # Kaldi's "not given"

    roles = [param.type for param in params]
    kept = partial(click.Option, expose_value=False, callback=keep)
    if any(isinstance(role, Input) and role.audio for role in roles):
        meaning = "Read only this channel: 0 is the left, and 1 the right."
        yield kept(["--channel"], type=click.IntRange(min=-1), metavar="N", help=meaning)
    if any(isinstance(role, Output) and role.replaces for role in roles):
        meaning = "Replace a recording, or a file of another kind."
        yield kept(["--overwrite"], type=click.BOOL, default=False, metavar="[=BOOL]", help=meaning)


def open_parameters(ctx: click.Context, also_read: Iterable[str]) -> list[str]:
    """Put what each input and output opens to in place of its name. Give what was passed over."""
    inputs: list[str | Path] = [*also_read]
    remarks = []

    def open_input(role: Input, name: str) -> Any:
        opened = role.open(name)
        inputs.extend(role.paths(opened))
        remarks.append(getattr(opened, "passed_over", ""))
        return opened

    _replace(ctx, Input, open_input)
    guard = Guard(inputs, ctx.meta.get("overwrite", False))
    _replace(ctx, Output, lambda role, name: role.open(name, guard))
    return list(dict.fromkeys(filter(None, remarks)))


def _replace(ctx: click.Context, role: type, opener: Callable[[Any, str], Any]) -> None:
    for param in ctx.command.params:
        if isinstance(param.type, role) and (value := ctx.params.get(str(param.name))) is not None:
            opened = [opener(param.type, x) for x in ([value] if isinstance(value, str) else value)]
            ctx.params[str(param.name)] = opened[0] if isinstance(value, str) else opened
