"""The record in each result's folder: what made it, from what, and the files that it holds."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.datadir.directory import is_data_dir, table_files
from ivc_tools.io.output import atomic_write
from ivc_tools.io.text import read_sources
from ivc_tools.pipelines.recipe.checksums import ChecksumCache, of_words

PROVENANCE = "provenance.json"
LOGS, SCRATCH = "log", "scratch"


@dataclass(frozen=True)
class Provenance:
    command: str  # that makes the result again
    version: str  # of ivc-tools
    settings: dict[str, str]  # the options that affect the result
    depends_on: dict[str, Any]  # the result is up to date while this is the same
    folder: str  # where it was made, which its tables point into
    history: list[dict[str, Any]]  # the `summary` of each step that led to it
    files: list[str] = field(default_factory=list)
    checksum: str | None = None  # of those files, once the step has finished

    @property
    def summary(self) -> dict[str, Any]:
        return {"command": self.command, "version": self.version, "settings": self.settings}

    def is_intact(self, folder: Path, cache: ChecksumCache) -> bool:
        """Whether the step finished, and its files are as it left them."""
        return self.checksum is not None and self.checksum == of_files(folder, self.files, cache)

    def write(self, path: Path) -> None:
        with atomic_write(path, "w") as file:
            print(json.dumps(asdict(self), indent=2), file=file)


def read_provenance(folder: Path) -> Provenance | None:
    try:
        return Provenance(**json.loads((folder / PROVENANCE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def result_files(folder: Path) -> list[str]:
    """The files and subfolders that a step has made, without its bookkeeping."""
    names = (path.name for path in folder.glob("[!.]*"))
    return sorted(name for name in names if name not in (PROVENANCE, LOGS, SCRATCH))


def of_files(folder: Path, names: list[str], cache: ChecksumCache) -> str:
    """The checksum of these files and subfolders of `folder`, wherever that lies."""
    paths = []
    for path in (folder / name for name in names):
        paths += sorted(filter(Path.is_file, path.rglob("[!.]*"))) if path.is_dir() else [path]
    relative = [str(path.relative_to(folder)) for path in paths]
    return of_words([relative, cache.of(list(map(str, paths)))])


def of_listing(folder: Path, cache: ChecksumCache) -> str:
    """The checksum of a data directory's tables or of a tree's names, and not of their audio."""
    if is_data_dir(folder):
        return of_files(folder, [table.name for table in table_files(folder)], cache)
    return of_words(map(str, find_audio(folder)))


def of_input(path: Path, cache: ChecksumCache) -> str:
    """The checksum of all that a step can read through a file or a folder."""
    if not path.is_dir():
        return of_words([cache.of([str(path)]), *_behind([path], None, cache)])
    if provenance := read_provenance(path):
        if not provenance.checksum:
            raise IvcError(f"{path}: is unfinished; run its step again")
        names = provenance.files
    elif is_data_dir(path):
        names = []
    elif audio := list(map(str, find_audio(path))):  # among which a stray file changes nothing
        models = sorted(map(str, [*path.glob("*.mdl"), *path.glob("model/*.mdl")]))
        return of_words([audio, cache.of(audio), cache.of(models)])
    else:
        names = result_files(path)
    scripts = sorted(path.glob("[!.]*.scp"))
    names = sorted({*names, *(table.name for table in (*table_files(path), *scripts))})
    behind = _behind(scripts, path if provenance else None, cache)
    return of_words([of_files(path, names, cache), *behind])


def _behind(files: list[Path], covered: Path | None, cache: ChecksumCache) -> list[str]:
    """The checksum of what each scp points to, but for the files of the folder `covered`."""
    inside = (f"{covered}/",) if covered else ()
    return [
        cache.of(sorted(x for x in read_sources(file) if not x.startswith(inside)))
        for file in files
        if file.suffix == ".scp"
    ]
