"""The two files that must stay with whoever anonymizes: a key, and a table of replaced names."""

import os
from collections.abc import Mapping
from pathlib import Path

from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.kinds import Kind
from ivc_tools.io.output import atomic_write, is_device
from ivc_tools.io.overwrite import Destination
from ivc_tools.io.streams import open_input

_MOST_KEY_BYTES = 1 << 16
_THIS_TABLE = Kind("this run's key table", b"(?!)")  # another run's is the only way back from it


def read_key(path: str) -> Secret:
    with open_input(path) as file, blaming(path):
        key = file.read(_MOST_KEY_BYTES + 1)
        if len(key) > _MOST_KEY_BYTES:
            raise IvcError("is over 64 kB, which no key is; is this the right file?")
        return Secret(key)


def write_key_table(table: Destination, originals: Mapping[str, str]) -> None:
    """A line for each new name and its original, which only the owner can read."""
    lines = (f"{new} {old}".replace("\n", "\\n") + "\n" for new, old in sorted(originals.items()))
    content = os.fsencode("".join(lines))
    if table.path.is_file() and not is_device(table.path) and table.path.read_bytes() == content:
        return
    with atomic_write(table.whole(_THIS_TABLE)) as file:
        if not is_device(table.path):
            os.fchmod(file.fileno(), 0o600)
        file.write(content)


def require_outside(path: str | Path, output: Path) -> None:
    if Path(path).resolve().is_relative_to(output.resolve()):
        raise IvcError(f"{path}: would be shared with {output}; keep it outside that folder")
