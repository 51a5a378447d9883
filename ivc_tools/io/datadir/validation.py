"""The checks of Kaldi's `validate_data_dir.sh`, each naming its line and its fix."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.datadir.directory import DataDir, level_of, read_data_dir, table_files
from ivc_tools.io.specifiers import is_command, parse_location
from ivc_tools.io.text import read_entries

_TIDY = "`make-data-dir DIR NEW_DIR` writes a clean copy"
_POSITIVE = r"(?=[0-9.]*[1-9])[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?"
_WARPS = ("spk2warp", "utt2warp")
_VALUES = {
    "spk2gender": (r"[mf]", "m or f"),
    "utt2dur": (_POSITIVE, "a positive number of seconds"),
    "reco2dur": (_POSITIVE, "a positive number of seconds"),
    "utt2num_frames": (r"0*[1-9][0-9]*", "a positive whole number"),
    "reco2file_and_channel": (r"\S+\s+[AB1]", "a file name, and A or B"),
    "segments": (r"\S+\s+\S+\s+([^-\s]\S*|\S+\s+\d+)", "the end time in seconds, not -1"),
    "text": (r"(?!.*(?<!\w)(<s>|</s>|#0)(?!\w)).*", "words other than <s>, </s> and #0"),
}


def validate_data_dir(
    folder: Path,
    speaker_order: bool = True,
    *,
    printable: bool = True,
    require: Collection[str] = (),
    skip: Collection[str] = (),
) -> DataDir:
    """Raise the first fault that would stop Kaldi's scripts, or ours."""
    data = read_data_dir(folder, skip=skip)
    for name in ("utt2spk", "spk2utt"):
        if not (folder / name).is_file():
            raise IvcError(f"{folder / name}: is missing; {_TIDY}")
    for name in (*require, *(["wav.scp"] if "segments" in data.files else [])):
        if name not in data.files:
            raise IvcError(f"{folder / name}: is missing; make it")
    if "text" in data.files:
        _check_characters(folder / "text", printable)
    keys = data.keys()
    for path in (path for path in table_files(folder) if path.name not in skip):
        _check_layout(path)
        level = level_of(path.name) or "utterance"
        last = ""
        for where, key, value in read_entries(path, bare_keys=True):
            if key < last:
                raise IvcError(f"{where}: '{key}' sorts before '{last}' (LC_ALL=C); {_TIDY}")
            if key not in keys[level]:
                raise IvcError(f"{where}: the {level} '{key}' is not in use; remove the line")
            _check_value(path.name, value, where)
            last = key
    _check_spk2utt(folder / "spk2utt", data)
    if speaker_order:
        _check_speaker_order(folder / "utt2spk")
    return data


def _check_layout(path: Path) -> None:
    """What our readers forgive, and Kaldi's scripts do not."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            faults = {
                "a byte-order mark": line.startswith(b"\xef\xbb\xbf"),
                "a carriage return": b"\r" in line,
                "a blank line": line.isspace(),
                "no newline at the end": not line.endswith(b"\n"),
            }
            if fault := next((fault for fault, found in faults.items() if found), None):
                raise IvcError(f"{path}:{number}: {fault}, which Kaldi refuses; {_TIDY}")


def _check_characters(text: Path, printable: bool) -> None:
    with text.open(encoding="utf-8", newline="\n") as file:
        for number, line in enumerate(file, 1):
            for char in sorted(set(line) - set(" \t\r\n")):
                if char.isspace() or (printable and unicodedata.category(char) in ("Cc", "Cn")):
                    raise IvcError(
                        f"{text}:{number}: holds U+{ord(char):04X}, which Kaldi refuses; remove it"
                    )


def _check_value(name: str, value: str, where: str) -> None:
    if name in _WARPS and not (re.fullmatch(_POSITIVE, value) and 0.5 < float(value) < 1.5):
        raise IvcError(f"{where}: '{value[:60]}' is not valid; write a warp between 0.5 and 1.5")
    if name in _VALUES and not re.fullmatch(_VALUES[name][0], value):
        raise IvcError(f"{where}: '{value[:60]}' is not valid; write {_VALUES[name][1]}")
    if name.endswith(".scp") and not is_command(value):
        source = parse_location(value).source
        if not Path(source).exists():
            raise IvcError(f"{where}: {source} does not exist; give its full path, without ~")


def _check_spk2utt(path: Path, data: DataDir) -> None:
    expected = data.spk2utt()
    for where, speaker, value in read_entries(path):
        if value.split() != expected.pop(speaker):
            raise IvcError(f"{where}: '{speaker}' has other utterances in utt2spk; {_TIDY}")
    if expected:
        raise IvcError(f"{path}: has no speaker '{min(expected)}'; {_TIDY}")


def _check_speaker_order(path: Path) -> None:
    for (_, _, before), (where, _, speaker) in pairwise(read_entries(path)):
        if speaker < before:
            raise IvcError(
                f"{where}: the speaker '{speaker}' follows '{before}', but Kaldi needs speakers in "
                "order too; start each key with its speaker and a dash"
            )
