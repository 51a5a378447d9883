"""What made a table, kept beside its archive as `ARCHIVE.origin`.

Kaldi's archives have no room for this. The sidecar holds a fingerprint of the archive, and counts
only while that still fits.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.output import atomic_write

_SAMPLES, _SAMPLE_BYTES = 64, 1 << 14


def write_origin(archive: str, contents: str, origin: Mapping[str, str]) -> None:
    """Record the origin of `archive`, whose bytes are for now in the file `contents`."""
    if not origin:
        _sidecar(archive).unlink(missing_ok=True)
        return
    with atomic_write(_sidecar(archive), "w") as file:
        note = {"fingerprint": _fingerprint(contents), "origin": dict(origin)}
        print(json.dumps(note, indent=2, sort_keys=True), file=file)


def shared_origin(archives: Iterable[str]) -> dict[str, str]:
    """What all the archives say of themselves. They must not contradict each other."""
    origins = {archive: _read_origin(archive) for archive in archives}
    first: dict[str, tuple[str, str]] = {}
    for archive, origin in origins.items():
        for name, value in origin.items():
            other, expected = first.setdefault(name, (archive, value))
            if value != expected:
                raise IvcError(
                    f"{other} has {name.replace('_', ' ')} '{expected}', but {archive} has "
                    f"'{value}'; make them the same way"
                )
    return {
        name: value
        for name, (_, value) in first.items()
        if all(name in origin for origin in origins.values())
    }


def _read_origin(archive: str) -> dict[str, str]:
    try:
        note = json.loads(_sidecar(archive).read_bytes())
        if note["fingerprint"] == _fingerprint(archive):
            return {name: str(value) for name, value in dict(note["origin"]).items()}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        pass  # no sidecar of ours
    return {}


def _sidecar(archive: str) -> Path:
    return Path(f"{Path(archive).resolve()}.origin")


def _fingerprint(path: str) -> str:
    """A hash of the size and of 1 MB spread over the file. Unlike a date, it survives a copy."""
    size = Path(path).stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with Path(path).open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(max(0, size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]
