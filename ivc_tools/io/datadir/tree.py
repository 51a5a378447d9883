"""Kaldi keys and speakers for a tree of audio files."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.audio.formats import FORMATS

SEPARATORS = ("-", "+")
"""Between a speaker and a key. The second sorts before every character of a safe name."""


class NamedFile(NamedTuple):
    key: str
    speaker: str
    path: Path


def safe_name(text: str) -> str:
    """`text` as one word that is safe as a key, in Kaldi's scripts and as a file name."""
    word = re.sub(r"[^\w.-]", "_", unicodedata.normalize("NFC", text))
    return re.sub(r"^[.-]|^$", "_", word)


def in_kaldi_order(utt2spk: Iterable[tuple[str, str]]) -> bool:
    """Whether the keys are unique, and sorting them also sorts their speakers."""
    return all(a[0] != b[0] and a[1] <= b[1] for a, b in pairwise(sorted(utt2spk)))


def name_files(folder: Path, speaker: str | None = None) -> list[NamedFile]:
    """The audio below `folder`, sorted by key. The first level names the speaker, if none is given.

    A key is the file's stem, lengthened only as far as it takes for keys to be unique and to sort
    in the order of their speakers, as Kaldi requires.
    """
    paths = find_audio(folder)
    if not paths:
        raise IvcError(f"{folder}: holds no audio; give a folder with {', '.join(FORMATS)} files")
    owners, names = [], []
    for path in paths:
        parts = path.relative_to(folder).parts
        nested = speaker is None and len(parts) > 1
        owners.append(parts[0] if nested else speaker or Path(os.path.abspath(folder)).name)  # noqa: PTH100
        names.append(Path(*parts[nested:]))
    speakers = _speaker_names(owners, folder)
    stems = _stems(speakers, names)
    for separator in (None, *SEPARATORS):
        files = sorted(
            NamedFile(_prefixed(stem, name, separator), name, path)
            for stem, name, path in zip(stems, speakers, paths, strict=True)
        )
        if in_kaldi_order((file.key, file.speaker) for file in files):
            return files
    a, b = next((a, b) for a, b in pairwise(files) if a.key == b.key)
    raise IvcError(f"{a.path} and {b.path} would share the key '{a.key}'; rename one")


def _speaker_names(owners: list[str], folder: Path) -> list[str]:
    names = {owner: safe_name(owner) for owner in owners}
    first: dict[str, str] = {}
    for owner, name in names.items():
        if first.setdefault(name, owner) != owner:
            raise IvcError(
                f"{folder}: '{first[name]}' and '{owner}' would be one speaker, {name}; rename one"
            )
    return [names[owner] for owner in owners]


def _stems(speakers: list[str], names: list[Path]) -> list[str]:
    """Stems, with their subfolders and then their extensions where one speaker has two alike."""
    stems = [safe_name(name.stem) for name in names]
    for longer in ([name.with_suffix("") for name in names], names):
        counts = Counter(zip(speakers, stems, strict=True))
        stems = [
            stem if counts[speaker, stem] == 1 else safe_name("-".join(name.parts))
            for speaker, stem, name in zip(speakers, stems, longer, strict=True)
        ]
    return stems


def _prefixed(stem: str, speaker: str, separator: str | None) -> str:
    prefix = speaker + separator if separator else ""
    return stem if stem.startswith(prefix) else prefix + stem
