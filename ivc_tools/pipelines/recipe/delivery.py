"""Copying results out of EXP/work, which may be deleted: the model, and converted audio.

Nothing that was delivered is ever deleted, and only our own, unchanged audio is replaced.
"""

import os
from dataclasses import astuple, dataclass, fields
from itertools import chain, count
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.locks import locked
from ivc_tools.io.output import atomic_write, copy_file, make_folder, remove_partial_files
from ivc_tools.pipelines.recipe.checksums import of_content
from ivc_tools.pipelines.recipe.provenance import PROVENANCE
from ivc_tools.progress import log

OWNER = ".conversion"
LEDGER = ".delivered"  # the checksum and name of every file that was ever put in the folder


@dataclass(frozen=True)
class Owner:
    """The conversion that an output folder belongs to."""

    source: Path
    target: Path
    input: Path
    method: str

    def __bytes__(self) -> bytes:
        lines = zip(fields(self), astuple(self), strict=True)
        return os.fsencode("".join(f"{field.name} {value}\n" for field, value in lines))

    def owns(self, folder: Path) -> bool:
        return _read(folder / OWNER) == bytes(self)


def deliver_model(result: Path, exp: Path) -> None:
    folder = exp / "model"
    with locked(_lock_of(exp), quiet=True):
        for name in ("extractor.mdl", "plda.mdl", PROVENANCE):
            _copy_if_different(result / name, folder / name)
        remove_partial_files(folder)
    log(f"Model: {folder}")


def check_output_folder(folder: Path, exp: Path, owner: Owner) -> None:
    if folder.is_relative_to(exp / "work") or exp.is_relative_to(folder):
        raise IvcError(f"{folder}: the recipe's own files go there; give --out a folder of its own")
    if not owner.owns(folder) and not _is_free(folder):
        raise IvcError(
            f"{folder}: it holds other audio, which would be lost or mixed; "
            "give another --out, or empty it"
        )
    make_folder(folder)


def deliver_audio(result: Path, exp: Path, owner: Owner, out: Path | None) -> None:
    """Copy `result`/wav to `out`, or else to the folder in `exp` that is this conversion's."""
    audio = result / "wav"
    if not (new := {name: of_content(audio / name) for name in _wav_files(audio)}):
        raise IvcError(f"{audio}: holds no WAV files; the last step must write them there")
    with locked(_lock_of(exp), quiet=True):
        folder = out or _default_folder(exp, owner)
        check_output_folder(folder, exp, owner)
        ledger = set(_read(folder / LEDGER).splitlines())
        due = [name for name in new if _is_due(folder, name, new[name], ledger)]
        # The ledger comes first, so that what a killed run has copied is known to be ours.
        entries = ledger | {_entry(checksum, name) for name, checksum in new.items()}
        _write_if_different(folder / OWNER, bytes(owner))
        _write_if_different(folder / LEDGER, b"".join(line + b"\n" for line in sorted(entries)))
        for name in due:
            copy_file(audio / name, folder / name)
        _copy_if_different(result / PROVENANCE, folder / f".{PROVENANCE}")
        remove_partial_files(folder)
    if others := [name for name in _wav_files(folder) if name not in new]:
        more = f" and {len(others) - 1} more" if others[1:] else ""
        log(f"  left as it is, though not from this input: {folder / others[0]}{more}")
    log(f"Converted audio, {len(new)} files: {folder}")


def _is_due(folder: Path, name: str, checksum: str, ledger: set[bytes]) -> bool:
    """Whether to copy a file. It is an error if that is needed, and would cost the user theirs."""
    path = folder / name
    if not os.path.lexists(path):
        return True
    present = of_content(path) if path.is_file() else ""
    if present == checksum:
        return False
    if _entry(present, name) in ledger and not path.is_symlink():
        return True
    if _entry(checksum, name) in ledger:
        log(f"  left as it is, since it was edited after it was delivered: {path}")
        return False
    raise IvcError(
        f"{path}: the recipe did not write this file, or it was edited since; "
        "move it away, or give another --out"
    )


def _default_folder(exp: Path, owner: Owner) -> Path:
    named = f"converted-{owner.source.name}-{owner.target.name}-{owner.method}"
    names = chain(["converted", named], (f"{named}-{number}" for number in count(2)))
    own = filter(owner.owns, sorted(exp.glob("converted*")))
    return next(chain(own, filter(_is_free, (exp / name for name in names))))


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not _wav_files(folder))


def _wav_files(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*.[wW][aA][vV]"))


def _entry(checksum: str, name: str) -> bytes:
    return os.fsencode(f"{checksum}  {name}")


def _lock_of(exp: Path) -> Path:
    make_folder(exp / "work")
    return exp / "work/.delivery.lock"


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _write_if_different(path: Path, content: bytes) -> None:
    """An unchanged file keeps its date, for make."""
    if _read(path) != content:
        with atomic_write(path) as file:
            file.write(content)


def _copy_if_different(source: Path, target: Path) -> None:
    _write_if_different(target, source.read_bytes())
