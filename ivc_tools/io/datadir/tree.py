"""Kaldi keys and speakers for a tree of audio files."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.audio.formats import without_extensions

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


def distinct_names(texts: Iterable[str]) -> dict[str, str]:
    """A safe name for each text, spelt out further where two would be alike."""
    spellings = {text: [safe_name(text), *_exact_names(text, text)] for text in texts}
    return dict(zip(spellings, _shortest_distinct([*spellings.values()]), strict=True))


def in_kaldi_order(utt2spk: Iterable[tuple[str, str]]) -> bool:
    """Whether the keys are unique, and sorting them also sorts their speakers."""
    return all(a[0] != b[0] and a[1] <= b[1] for a, b in pairwise(sorted(utt2spk)))


def speakers_of(folder: Path, paths: Iterable[Path]) -> list[str]:
    """Each file's, as a safe name: its first subfolder's, or else the folder's own."""
    own = Path(os.path.abspath(folder)).name  # noqa: PTH100
    owners = [x[0] if x[1:] else own for x in (path.relative_to(folder).parts for path in paths)]
    return [*map(distinct_names(owners).__getitem__, owners)]


def name_files(tree: AudioFiles, speaker: str | None = None) -> list[NamedFile]:
    """The files, sorted by key. The first level names the speaker, if none is given.

    A key is the file's stem, lengthened only as far as it takes for keys to be unique and to sort
    in the order of their speakers, as Kaldi requires.
    """
    folder, paths, _ = tree
    if not folder.is_dir():
        raise IvcError(f"{folder}: not a folder; give one that holds audio")
    if not paths:
        raise IvcError(f"{folder}: holds no audio; give a folder of audio or video files")
    owners = [safe_name(speaker)] * len(paths) if speaker else speakers_of(folder, paths)
    parts = (path.relative_to(folder).parts for path in paths)
    names = [Path(*each[speaker is None and len(each) > 1 :]) for each in parts]
    stems = {owner: iter(_stems(own)) for owner, own in _grouped(owners, names).items()}
    named = [(next(stems[owner]), owner) for owner in owners]
    for separator in (None, *SEPARATORS):
        files = sorted(
            NamedFile(_prefixed(stem, name, separator), name, path)
            for (stem, name), path in zip(named, paths, strict=True)
        )
        if in_kaldi_order((file.key, file.speaker) for file in files):
            return files
    a, b = next((a, b) for a, b in pairwise(files) if a.key == b.key)
    raise IvcError(f"{a.path} and {b.path} would share the key '{a.key}'; rename one")


def _grouped(owners: list[str], names: list[Path]) -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    for owner, name in zip(owners, names, strict=True):
        groups.setdefault(owner, []).append(name)
    return groups


def _stems(names: list[Path]) -> list[str]:
    """One speaker's. Where two are alike, they get their subfolders, and then their extensions."""
    stems = [safe_name(name.stem) for name in names]
    if len(set(stems)) == len(stems):
        return stems
    spellings = []
    for stem, name, bare in zip(stems, names, without_extensions(names), strict=True):
        spellings.append(
            [
                stem if bare != name else safe_name(name.name),
                safe_name("-".join(bare.parts)),
                safe_name("-".join(name.parts)),
                *_exact_names("-".join(bare.parts), str(bare)),
                _exact_names("-".join(name.parts), str(name))[-1],
            ]
        )
    return _shortest_distinct(spellings)


def _exact_names(text: str, identity: str) -> list[str]:
    """With its combining marks; with a hash if it needed `_` for anything else; and with one."""
    composed, digest = unicodedata.normalize("NFC", text), hashlib.sha256(os.fsencode(identity))
    marked = "".join(
        char if unicodedata.category(char).startswith("M") else safe
        for char, safe in zip(composed, safe_name(text), strict=False)
    )
    hashed = f"{marked}-{digest.hexdigest()[:6]}"
    return [marked, marked if marked == text else hashed, hashed]


def _shortest_distinct(spellings: Sequence[Sequence[str]]) -> list[str]:
    """Each thing's first spelling, or its next for as long as another thing has the same."""
    chosen = [""] * len(spellings)
    for step, candidates in enumerate(zip(*spellings, strict=True)):
        counts = Counter(chosen)
        chosen = [
            old if step and counts[old] == 1 else new
            for old, new in zip(chosen, candidates, strict=True)
        ]
    return chosen


def _prefixed(stem: str, speaker: str, separator: str | None) -> str:
    prefix = speaker + separator if separator else ""
    return stem if stem.startswith(prefix) else prefix + stem
