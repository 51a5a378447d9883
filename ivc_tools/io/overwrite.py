"""Seeing that no output takes the place of an input, or of another output."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.output import is_device
from ivc_tools.io.specifiers import is_command, is_plain_file, split_specifier
from ivc_tools.io.text import read_sources


class Guard:
    """What one command reads, and what it has claimed to write. Each is a path or a specifier."""

    def __init__(self, inputs: Iterable[str | Path]) -> None:
        self._inputs = list(inputs)
        self._claimed: set[object] = set()

    def claim(self, outputs: Iterable[str | Path]) -> None:
        existing: dict[object, str] = {}
        for file in (file for output in outputs for file in _named_files(output)):
            if (identity := _identity(file)) in self._claimed:
                raise IvcError(f"{file}: two outputs would go to this file; rename one")
            self._claimed.add(identity)
            if Path(file).exists():
                existing[identity] = file
        for source in self._inputs if existing else ():
            for file in (*_named_files(source), *_files_behind(source)):
                if output := existing.get(_identity(file)):
                    through = "" if str(source) == output else f" ({source})"
                    raise IvcError(
                        f"{output}: the output is also an input{through}; write elsewhere"
                    )


@dataclass(frozen=True)
class Destination:
    """An output whose files are known only once the inputs are. Each is claimed as it is named."""

    path: Path
    guard: Guard

    def whole(self) -> Path:
        self.guard.claim([self.path])
        return self.path

    def files(self, names: Iterable[str | Path]) -> list[Path]:
        paths = [self.path / name for name in names]
        self.guard.claim(paths)
        return paths

    def wav_files(self, keys: list[str], subfolder: str = "") -> dict[str, Path]:
        """KEY.wav for each key. Slashes in a key make subfolders."""
        for key in keys:
            if any(part in ("", ".", "..") for part in key.split("/")):
                raise IvcError(
                    f"the key '{key}' does not name a file inside {self.path}; rename it"
                )
        return dict(
            zip(keys, self.files(Path(subfolder, f"{key}.wav") for key in keys), strict=True)
        )


def _named_files(name: str | Path) -> list[str]:
    words, rest = split_specifier(name) if isinstance(name, str) else ([], str(name))
    files = rest.split(",", 1) if "ark" in words and "scp" in words else [rest]
    return [file for file in files if file and not is_command(file) and not is_device(file)]


def _files_behind(name: str | Path) -> set[str]:
    """The files that `name` points into, if it is an scp."""
    words, script = split_specifier(str(name))
    if not (("scp" in words if words else script.endswith(".scp")) and is_plain_file(script)):
        return set()
    return {source for source in read_sources(script) if not is_command(source)}


def _identity(file: str) -> object:
    """What two names for one file share, through links of either kind."""
    try:
        status = Path(file).stat()
    except OSError:
        return os.path.realpath(file)
    return status.st_dev, status.st_ino
