"""Taking turns with other processes, which may be on other machines."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ivc_tools.progress import log


@contextmanager
def locked(path: Path, quiet: bool = False) -> Iterator[int]:
    """Hold a lock file. A child that is given the descriptor holds it even if we are killed."""
    with path.open("ab") as file:
        with suppress(OSError):  # a file system may have no locks
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if not quiet:
                    log(f"  waiting for another run to finish with {path.parent}")
                fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()
