"""Outputs that appear whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ivc_tools.errors import IvcError
from ivc_tools.io.specifiers import (
    is_command,
)
from ivc_tools.io.streams import Stream, command_pipe, open_file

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


def copy_file(source: Path, target: Path) -> None:
    """A copy that shares nothing with its source, and appears whole or not at all."""
    with open_file(source) as original, atomic_write(target) as copy:
        shutil.copyfileobj(original, copy)


def remove_partial_files(folder: Path) -> None:
    """Clear up after an `atomic_write` that was killed. None may be under way."""
    for path in list(folder.rglob(f".*.{'[0-9a-f]' * 8}.partial")):
        path.unlink()


def make_folder(folder: Path) -> None:
    with _naming(folder, opening=True):
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))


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
