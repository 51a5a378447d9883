"""Checksums of the contents of files, of what commands print, and of code."""

import fnmatch
import hashlib
import os
import re
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import ivc_tools
from ivc_tools.errors import IvcError
from ivc_tools.io.output import atomic_write
from ivc_tools.io.specifiers import is_command
from ivc_tools.io.streams import CHUNK_BYTES, open_input
from ivc_tools.parallel import available_threads, parallel_map

CLOCK_TICK_NS = 2 * 10**9  # of the coarsest file system: a file this new may change unseen

_PATH = re.compile(r"(\$\{?\w+\}?/)?([\w./-]+)")  # perhaps after a variable


def of_words(words: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(words)).encode()).hexdigest()[:32]


def of_content(source: str | Path) -> str:
    """Of a file, or of the output of `command |`."""
    digest = hashlib.sha256()
    with open_input(source) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def of_package() -> str:
    """Of our own code, which can change while its version number does not."""
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(ivc_tools.__path__[0]):  # thrice as fast as `rglob`
        folders[:] = sorted({*folders} - {"__pycache__"})
        for name in sorted(fnmatch.filter(names, "*.py")):
            digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()[:32]


def of_script(script: Path) -> str:
    """Of a step, of the files that it names, and of those that the shell scripts among them name.

    The default runner, in cmd.sh, changes no result.
    """
    files = [script.resolve()]
    for file in files:
        if file == files[0] or file.suffix == ".sh":
            files += [x for x in _files_named_in(file) if x not in files and x.name != "cmd.sh"]
    return of_words(map(of_content, files))


def _files_named_in(script: Path) -> list[Path]:
    """Whatever a path starts with, it is tried from the script's folder and from the one above."""
    code = re.sub(r"(?m)(^|\s)#.*", "", script.read_text(errors="replace"))
    candidates = []
    for variable, name in _PATH.findall(code):
        if "/" in name or "." in name:
            candidates += [f"{script.parent}/{name}", f"{script.parent.parent}/{name}"]
        if "/" in name and not variable:
            candidates.append(name)
    return list(dict.fromkeys(Path(x).resolve() for x in filter(os.path.isfile, candidates)))


class ChecksumCache:
    """Spares reading a set of files again while their sizes, times and inodes stay the same.

    Nothing but its output shows that a command's has not changed, so that is kept for one `run`.
    """

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._run = folder, run

    def of(self, sources: Sequence[str]) -> str:
        """Of the contents of files and commands, in this order, whatever their names."""
        states = list(map(self._state, sources))
        entry, state = self._folder / of_words(sources), of_words(states)
        with suppress(OSError, ValueError):
            known_state, checksum = entry.read_text().split()
            if known_state == state:
                return checksum

        def read(source: str) -> str:
            if not is_command(source) and not Path(source).is_file():
                return str(self._state(source))
            try:
                return of_content(source)
            except IvcError:  # a job may yet read it, on another machine; if not, it will say why
                return self._run

        settled = time.time_ns() - CLOCK_TICK_NS
        checksum = of_words(parallel_map(read, sources, available_threads()))
        if self._run in states or all(x[0] < settled for x in states if isinstance(x, tuple)):
            with atomic_write(entry, "w") as file:
                print(state, checksum, file=file)
        return checksum

    def _state(self, source: str) -> tuple[int, ...] | str:
        """Any write to a file moves its ctime, which no program can set back."""
        if is_command(source):
            return self._run
        try:
            status = Path(source).stat()
        except OSError:
            return "missing"
        if not stat.S_ISREG(status.st_mode):
            return self._run
        return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
