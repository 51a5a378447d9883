"""A parallel corpus: speakers' folders, at any depth, whose files share names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from ivc_tools.arrays import Recording
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.pairs import Pair, read_pairs
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.text import read_map

LEAST_SENTENCES = 3  # one to test on, and one each for the source and the target to train on
DRAWN_PAIRS = 12


@dataclass(frozen=True)
class Corpus:
    sentences: list[str]  # that every speaker reads
    files: dict[str, list[Path]]  # each speaker's readings of them
    women: set[str]
    pairs: list[Pair]  # the sources and targets whose waveforms are converted
    channel: Channel = MIXED

    def read(self, path: Path) -> Recording:
        return read_audio(path, self.channel)

    def require_apart(self, background: Iterable[Path]) -> None:
        own = {path.resolve() for files in self.files.values() for path in files}
        if shared := own.intersection(path.resolve() for path in background):
            raise IvcError(f"{min(shared)}: is in the background too; train on other speakers")


def read_corpus(
    folder: Path, most_sentences: int, pairs: str | None = None, channel: Channel = MIXED
) -> Corpus:
    """`pairs` is a file, or "all"."""
    readings = _readings(folder)
    if len(readings) < 2:
        raise IvcError(f"{folder}: holds under two speakers; give each one a folder of audio")
    shared = sorted(set.intersection(*map(set, readings.values())))[:most_sentences]
    if len(shared) < LEAST_SENTENCES:
        raise IvcError(
            f"{folder}: its {len(readings)} speakers share {len(shared)} file names, and "
            f"{LEAST_SENTENCES} is the least; name each sentence alike in every speaker's folder"
        )
    speakers = sorted(readings)
    genders = read_map(path) if (path := folder / "spk2gender").exists() else {}
    return Corpus(
        shared,
        {speaker: [readings[speaker][name] for name in shared] for speaker in speakers},
        {speaker for speaker in speakers if genders.get(speaker, "").lower() in ("f", "female")},
        _choose_pairs(pairs, folder / "pairs", speakers),
        channel,
    )


def _readings(folder: Path) -> dict[str, dict[str, Path]]:
    """The speaker is the innermost folder whose name varies. The rest of a path is the sentence."""
    paths = {path: path.relative_to(folder).parent.parts for path in find_audio(folder)}
    paths = {path: folders for path, folders in paths.items() if folders}
    while all(paths.values()) and len({folders[-1] for folders in paths.values()}) == 1:
        paths = {path: folders[:-1] for path, folders in paths.items()}
    readings: dict[str, dict[str, Path]] = {}
    for path, folders in paths.items():
        *part, speaker = folders or ("",)
        sentence = "/".join([*part, re.sub(rf"^{re.escape(speaker)}[-_]", "", path.stem)])
        if (first := readings.setdefault(speaker, {}).setdefault(sentence, path)) != path:
            raise IvcError(f"{first} and {path} are the same sentence; remove one")
    return readings


def _choose_pairs(choice: str | None, default: Path, speakers: list[str]) -> list[Pair]:
    pairs = [Pair(*each) for each in permutations(speakers, 2)]
    if choice == "all":
        return pairs
    if choice or default.exists():
        return read_pairs(Path(choice or default), speakers, speakers)
    return sorted(pairs[n] for n in np.random.default_rng(0).permutation(len(pairs))[:DRAWN_PAIRS])
