"""The tables of a converted corpus: new keys and speakers that combine with the original's."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.datadir.directory import DataDir, level_of
from ivc_tools.io.datadir.tree import SEPARATORS, in_kaldi_order, safe_name
from ivc_tools.io.text import read_groups

_OF_THE_OLD_AUDIO = {"segments", "spk2gender"}
_MEASURED = {"utt2num_frames", "utt2warp", "spk2warp"}


@dataclass(frozen=True)
class Target:
    name: str
    gender: str | None = None
    voice_file: str | None = None
    seed: int | None = None  # to invent it from; with neither, it is a speaker of a data directory


@dataclass(frozen=True)
class Copy:
    """One utterance in one target's voice."""

    key: str
    speaker: str
    original_key: str
    original_speaker: str
    target: Target


def read_pairs(path: str, target_data: DataDir) -> dict[str, list[Target]]:
    """Each source speaker's targets: speakers of `target_data`, or else voice files."""
    speakers, genders = target_data.spk2utt(), target_data.files.get("spk2gender", {})

    def target(word: str) -> Target:
        if word in speakers:
            return Target(word, genders.get(word))
        if Path(word).is_file():
            return Target(safe_name(Path(word).stem), voice_file=word)
        raise IvcError(
            f"{path}: the target '{word}' is not a speaker or a file; check it, and --target-data"
        )

    if not (pairs := read_groups(path)):
        raise IvcError(f"{path}: is empty; write a source speaker and its target on each line")
    return {source: [*map(target, words)] for source, words in pairs.items()}


def invented_pairs(data: DataDir, count: int, seed: int) -> dict[str, list[Target]]:
    """Targets for each speaker alone, which do not depend on who else is in the directory."""

    def target(speaker: str, number: int) -> Target:
        drawn = int.from_bytes(
            hashlib.sha256(f"{seed} {speaker} {number}".encode()).digest(), "big"
        )
        return Target(f"inv{number}", "fm"[drawn % 2], seed=drawn)

    return {x: [target(x, number) for number in range(1, count + 1)] for x in data.spk2utt()}


def plan_copies(data: DataDir, pairs: Mapping[str, Sequence[Target]], prefix: str) -> list[Copy]:
    """The speaker SOURCE in the voice TARGET is PREFIX-TARGET-SOURCE, and so start its keys."""
    spk2utt, original = data.spk2utt(), list(data.utt2spk.items())
    if unknown := pairs.keys() - spk2utt.keys():
        raise IvcError(
            f"the source '{min(unknown)}' is not in utt2spk; check it, or remove its line"
        )
    beside = original if in_kaldi_order(original) else []
    for separator in SEPARATORS:
        copies = []
        for source, targets in pairs.items():
            for target in targets:
                speaker = separator.join([prefix, target.name, source])
                for key in spk2utt[source]:
                    new_key = speaker + separator + key.removeprefix(f"{source}-")
                    copies.append(Copy(new_key, speaker, key, source, target))
        utt2spk = [(copy.key, copy.speaker) for copy in copies]
        if in_kaldi_order(utt2spk + beside):
            return copies
    if len(dict(utt2spk)) < len(utt2spk):
        raise IvcError("two copies would have one key; give each voice file a name of its own")
    raise IvcError(
        f"keys that start with '{prefix}' would not sort by speaker among the original's; "
        "choose a --prefix that sorts after all its keys and speakers, such as zz"
    )


def shard_of(copies: list[Copy], job: int, jobs: int) -> list[Copy]:
    """Shard number `job`, from 1, of a split by new speaker."""
    whole = DataDir({"utt2spk": {copy.key: copy.speaker for copy in copies}})
    if not job <= jobs <= (pairs := len(whole.spk2utt())):
        raise IvcError(f"there is no shard {job} of {jobs} for {pairs} pairs; lower --shard")
    keys = whole.split(jobs, per_utterance=False)[job - 1].utt2spk
    return [copy for copy in copies if copy.key in keys]


def is_derived(name: str) -> bool:
    """Whether a table was computed from the audio, and so is untrue of any other."""
    return name in _MEASURED or (name.endswith(".scp") and name != "wav.scp")


def converted_data_dir(data: DataDir, audio: Mapping[Copy, tuple[Path, float]]) -> DataDir:
    """The directory for copies whose files and lengths in seconds are `audio`."""
    files: dict[str, dict[str, str]] = {}
    for name, table in data.files.items():
        if name not in _OF_THE_OLD_AUDIO and not is_derived(name):
            if level_of(name) == "utterance":
                files[name] = {copy.key: table[copy.original_key] for copy in audio}
            elif level_of(name) == "speaker":
                files[name] = {copy.speaker: table[copy.original_speaker] for copy in audio}
    files["utt2spk"] = {copy.key: copy.speaker for copy in audio}
    files["wav.scp"] = {copy.key: str(path) for copy, (path, _) in audio.items()}
    lengths = {copy.key: f"{seconds:.6f}" for copy, (_, seconds) in audio.items()}
    files["utt2dur"] = files["reco2dur"] = lengths
    # Kaldi keeps utterances with one utt2uniq value on the same side of a held-out split.
    files.setdefault("utt2uniq", {copy.key: copy.original_key for copy in audio})
    if "segments" in data.files:
        files["segments"] = {key: f"{key} 0 {length}" for key, length in lengths.items()}
    if all(copy.target.gender for copy in audio):
        files["spk2gender"] = {copy.speaker: str(copy.target.gender) for copy in audio}
    return DataDir(files)
