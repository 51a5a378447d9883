"""Outputs that appear whole or not at all, and never in place of an input."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ivc_tools.errors import IvcError
from ivc_tools.io.specifiers import (
    is_command,
    is_plain_file,
    parse_location,
    split_specifier,
)
from ivc_tools.io.streams import Stream, command_pipe
from ivc_tools.io.text import read_lines

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_device(path: str | Path) -> bool:
    """Whether `path` is `-`, /dev/stdout, a FIFO or the like: something to write into in place."""
    file = Path(path)
    if str(path) in ("-", "/dev/stdout", "/dev/stderr") or str(file.parent) == "/dev/fd":
        return True
    return file.exists() and not file.is_file() and not file.is_dir()


@contextmanager
def atomic_write(path: str | Path, mode: str = "wb") -> Iterator[IO[Any]]:
    """Write to a hidden `.partial` file beside `path`, which takes its name on success."""
    encoding = None if "b" in mode else "utf-8"
    if str(path) in ("-", "/dev/stdout"):
        sys.stdout.flush()
        with _naming(path), open(1, mode, encoding=encoding, closefd=False) as stream:
            yield stream
        return
    if is_device(path):
        with _naming(path), Path(path).open(mode, encoding=encoding) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # write through a link, as a shell does
    if target.is_dir():
        raise IvcError(f"{path}: is a folder; give the name of a file")
    partial = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.partial")
    try:
        with _naming(path, opening=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            stream = partial.open(mode, encoding=encoding)
        with _naming(path), stream:
            yield stream
        with _naming(path, opening=True):
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def open_output(target: str) -> AbstractContextManager[Stream]:
    """`atomic_write`, or a pipe into `| command`."""
    return command_pipe(target, reading=False) if is_command(target) else atomic_write(target)


@contextmanager
def _naming(path: str | Path, opening: bool = False) -> Iterator[None]:
    """Blame `path` for the failures that are its own, not for those of the work that fills it."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            fix = "free some space, or write elsewhere"
        elif opening:
            fix = "choose a folder that you can write to"
        else:
            raise
        raise IvcError(f"{path}: cannot be written ({error.strerror}); {fix}") from None


def output_path(folder: str | Path, key: str, suffix: str = ".wav") -> Path:
    """The file for `key` in `folder`. Slashes in a key make subfolders."""
    if any(part in ("", ".", "..") for part in key.split("/")):
        raise IvcError(f"the key '{key}' does not name a file inside {folder}; rename it")
    return Path(folder, key + suffix)


def refuse_overwrite(inputs: Iterable[str | Path], outputs: Iterable[str | Path]) -> None:
    """Refuse an output that is also an input or another output. Each is a path or a specifier."""
    written: dict[object, str] = {}
    for output in outputs:
        for file in _named_files(output):
            if (identity := _identity(file)) in written:
                raise IvcError(f"{file}: two outputs would go to this file; rename one")
            written[identity] = file
    if not any(Path(file).exists() for file in written.values()):
        return
    for source in inputs:
        for file in (*_named_files(source), *_files_behind(source)):
            if (identity := _identity(file)) in written:
                through = "" if str(source) == written[identity] else f" ({source})"
                raise IvcError(
                    f"{written[identity]}: the output is also an input{through}; write elsewhere"
                )


def _named_files(name: str | Path) -> list[str]:
    words, rest = split_specifier(name) if isinstance(name, str) else ([], str(name))
    files = rest.split(",", 1) if "ark" in words and "scp" in words else [rest]
    return [file for file in files if not is_command(file) and not is_device(file)]


def _files_behind(name: str | Path) -> set[str]:
    """The files that `name` points into, if it is an scp."""
    words, script = split_specifier(str(name))
    if not (("scp" in words if words else script.endswith(".scp")) and is_plain_file(script)):
        return set()
    values = (line.split(maxsplit=1)[-1] for _, line in read_lines(script))
    sources = {parse_location(value).source for value in values}
    return {source for source in sources if not is_command(source)}


def _identity(file: str) -> object:
    """What two names for one file share, through links of either kind."""
    try:
        status = Path(file).stat()
    except OSError:
        return os.path.realpath(file)
    return status.st_dev, status.st_ino
