"""Finding the media files of a folder."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.formats import MEDIA
from ivc_tools.io.streams import open_file

# What lies beside a corpus's audio by the thousand, and is not worth opening.
_NEVER_MEDIA = {
    ".csv",
    ".jpg",
    ".json",
    ".lab",
    ".npy",
    ".phn",
    ".png",
    ".pt",
    ".textgrid",
    ".txt",
    ".wrd",
}


class AudioFiles(NamedTuple):
    root: Path  # a file, `-` or a folder
    paths: list[Path]
    passed_over: str = ""  # a line that counts the folder's other files, if it has any


def list_audio(name: str | Path) -> AudioFiles:
    """A file, or the media in and below a folder, sorted. Hidden names are passed over."""
    root = Path(name)
    if not root.exists() and name != "-":
        raise IvcError(f"{root}: not found; check the path")
    if not root.is_dir():
        return AudioFiles(root, [root])
    paths, others = [], Counter[str]()
    for path in _walk(root, frozenset()):
        if path.name.startswith("."):
            others["hidden"] += 1
        elif is_media(path):
            paths.append(path)
        else:
            others["not media"] += 1
    counts = ", and ".join(
        f"{count} {'file' if count == 1 else 'files'} as {why}"
        for why, count in sorted(others.items(), reverse=True)
    )
    return AudioFiles(root, sorted(paths), counts and f"{root}: passed over {counts}")


def find_audio(folder: str | Path) -> list[Path]:
    return list_audio(folder).paths


def is_media(path: Path) -> bool:
    """By its extension, or else by its contents."""
    if (suffix := path.suffix.lower()) in MEDIA or suffix in _NEVER_MEDIA or not path.is_file():
        return suffix in MEDIA
    from ivc_tools.io.audio import ffmpeg

    with open_file(path) as file:
        return ffmpeg.is_media(file)


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link that leads back up
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise IvcError(f"{folder}: cannot be listed ({error.strerror}); check the path") from None
    for entry in entries:
        if entry.is_dir() and not entry.name.startswith("."):
            yield from _walk(folder / entry.name, above | {real})
        else:
            yield folder / entry.name
