"""Finding the audio files of a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.formats import FORMATS, UNDECODABLE


class AudioFiles(NamedTuple):
    root: Path  # a file, `-` or a folder
    paths: list[Path]


def list_audio(name: str) -> AudioFiles:
    root = Path(name)
    if not root.exists() and name != "-":
        raise IvcError(f"{root}: not found; check the path")
    return AudioFiles(root, find_audio(root) if root.is_dir() else [root])


def find_audio(folder: str | Path) -> list[Path]:
    """The audio files in and below `folder`, sorted. Hidden files and folders are passed over."""
    return sorted(_walk(Path(folder), frozenset()))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link that leads back up
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError as error:
        raise IvcError(f"{folder}: cannot be listed ({error.strerror}); check the path") from None
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, above | {real})
        elif (suffix := path.suffix.lower()) in FORMATS or suffix in UNDECODABLE:
            yield path
