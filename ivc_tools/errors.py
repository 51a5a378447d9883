"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class IvcError(Exception):
    """Bad input. The message is one line: the file or key, the cause, and the fix."""


class BatchError(IvcError):
    """Some recordings failed, and the others were done."""


@contextmanager
def blaming(culprit: object) -> Iterator[None]:
    """Put a file's or key's name on the errors of code that only sees arrays."""
    try:
        yield
    except IvcError as error:
        if str(error).startswith(f"{culprit}: "):
            raise
        raise IvcError(f"{culprit}: {error}") from None
