"""Bytes from files, standard input and commands. This is the one module that starts a shell."""

import io
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from ivc_tools.errors import IvcError
from ivc_tools.io.specifiers import is_command

Stream: TypeAlias = IO[bytes]

CHUNK_BYTES = 1 << 22
_STOPPED_BY_READER = (128 + signal.SIGPIPE, -signal.SIGPIPE)


@contextmanager
def open_input(source: str | Path) -> Iterator[Stream]:
    """Open a path, `-` or `command |`. A `Path` is only ever a path."""
    if source == "-":
        yield sys.stdin.buffer
    elif isinstance(source, str) and is_command(source):
        with command_pipe(source, reading=True) as pipe:
            yield pipe
            while pipe.read(CHUNK_BYTES):  # let the command finish, and give its verdict
                pass
    else:
        with open_file(source) as file:
            yield file


def open_file(path: str | Path) -> Stream:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise IvcError(f"{path}: cannot be read ({error.strerror}); check the path") from None


@contextmanager
def command_pipe(name: str, reading: bool) -> Iterator[Stream]:
    """Run `command |` to read from it, or `| command` to write to it. It must succeed."""
    if not (name.rstrip().endswith("|") if reading else name.lstrip().startswith("|")):
        raise IvcError(f"'{name}': write an input as 'command |', and an output as '| command'")
    command = name.strip().removesuffix("|").removeprefix("|").strip()
    process = subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=None if reading else subprocess.PIPE,
        stdout=subprocess.PIPE if reading else None,
    )
    pipe = process.stdout or process.stdin
    assert pipe

    def check(status: int) -> None:
        if status and not (reading and status in _STOPPED_BY_READER):
            raise IvcError(f"the command '{command}' failed with status {status}; try it alone")

    try:
        yield pipe
        pipe.close()
        process.wait()
    except (IvcError, BrokenPipeError) as error:
        with suppress(subprocess.TimeoutExpired):
            check(process.wait(0.2))  # a failed command explains whatever followed from it
        if isinstance(error, BrokenPipeError) and not reading:
            raise IvcError(f"the command '{command}' stopped reading; try it alone") from None
        raise
    finally:
        process.kill()
        process.wait()
        with suppress(BrokenPipeError):
            pipe.close()
    check(process.returncode)


def read_exactly(stream: Stream, size: int) -> bytearray:
    """Read `size` bytes. Memory is taken as they arrive, whatever a damaged header claims."""
    if size < 0:
        raise IvcError("the header gives a negative size; the file is damaged, so make it again")
    data = bytearray()
    while len(data) < size:
        chunk = stream.read(min(size - len(data), CHUNK_BYTES))
        if not chunk:
            raise IvcError(f"truncated, {size - len(data)} bytes short; make or copy it again")
        data += chunk
    return data


@contextmanager
def scratch_space() -> Iterator[None]:
    """Say where temporary files go, if writing one fails."""
    try:
        yield
    except OSError as error:
        if error.filename:
            raise
        folder = tempfile.gettempdir()
        raise IvcError(f"{folder}: {error.strerror}; set TMPDIR to a folder with room") from None


def spooled(source: str | Path) -> Stream:
    """All that `source` gives, in a temporary file that has no name."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with open_input(source) as stream, scratch_space():
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
    return copy


def open_seekable(path: str | Path) -> Stream:
    """A file, or a copy of what `-` or a FIFO gives. `path` is never taken for a command."""
    if Path(path).is_file():
        return open_file(path)
    return spooled("-" if str(path) == "-" else Path(path))


class Rereadable:
    """A path that opens at its start every time. What `-` or a FIFO gives is kept for that."""

    def __init__(self, path: str | Path) -> None:
        self._path = path
        self._copy: Stream | None = None

    def open(self) -> Stream:
        if Path(self._path).is_file():
            return open_file(self._path)
        if not self._copy:
            self._copy = open_seekable(self._path)
            weakref.finalize(self, self._copy.close)
        return open_file(f"/dev/fd/{self._copy.fileno()}")


def file_size(file: Stream) -> int:
    return os.fstat(file.fileno()).st_size


class _Cursor(io.RawIOBase):
    """A position of one's own in a file that others are reading too."""

    def __init__(self, file: Stream) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, file_size(self._file))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self._file.fileno(), len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def reopened(file: Stream) -> Stream:
    """Read `file` from its start, undisturbed by its other readers."""
    return io.BufferedReader(_Cursor(file))
