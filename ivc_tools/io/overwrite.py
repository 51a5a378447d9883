"""Seeing that no output takes the place of an input, of another output, or of a user's file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.kinds import CONVERTED_AUDIO, Kind
from ivc_tools.io.output import is_device
from ivc_tools.io.specifiers import is_command, is_plain_file, split_specifier
from ivc_tools.io.text import read_sources


class Guard:
    """What one command reads, and what it has claimed to write. Each is a path or a specifier."""

    def __init__(self, inputs: Iterable[str | Path], overwrite: bool = False) -> None:
        self._inputs, self._overwrite = list(inputs), overwrite
        self._claimed: set[object] = set()

    def claim(self, outputs: Iterable[str | Path], kind: Kind | None = None) -> None:
        """Outputs of some `kind` are files. Those of none are folders."""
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
        for file in existing.values() if kind else ():
            if Path(file).is_dir():
                raise IvcError(f"{file}: is a folder; give the name of a file")
            if kind and not (self._overwrite or _is_expendable(file) or kind.fits(file)):
                raise IvcError(
                    f"{file}: exists, and is not {kind.name}; "
                    "name another output, or give --overwrite to replace it"
                )


@dataclass(frozen=True)
class Destination:
    """An output whose files are known only once the inputs are. Each is claimed as it is named."""

    path: Path
    guard: Guard

    def whole(self, kind: Kind | None = None) -> Path:
        self.guard.claim([self.path], kind)
        return self.path

    def files(self, names: Iterable[str | Path], kind: Kind | None = None) -> list[Path]:
        paths = [self.path / name for name in names]
        self.guard.claim(paths, kind)
        return paths

    def wav_files(self, keys: list[str], subfolder: str = "") -> dict[str, Path]:
        """KEY.wav for each key. Slashes in a key make subfolders."""
        for key in keys:
            if any(part in ("", ".", "..") for part in key.split("/")):
                raise IvcError(
                    f"the key '{key}' does not name a file inside {self.path}; rename it"
                )
        paths = self.files((Path(subfolder, f"{key}.wav") for key in keys), CONVERTED_AUDIO)
        return dict(zip(keys, paths, strict=True))


def _is_expendable(file: str) -> bool:
    """An empty file, or one in the folder of the recipe's step that is running, which owns it."""
    step = os.environ.get("IVC_STEP_DIR")
    return not Path(file).stat().st_size or bool(step and Path(file).resolve().is_relative_to(step))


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
