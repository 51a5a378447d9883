"""The errors that users are meant to see."""


class IvcError(Exception):
    """Bad input. The message is one line: the file or key, the cause, and the fix."""


class BatchError(IvcError):
    """Some recordings failed, and the others were done."""


class blaming:
    """Put a file's or key's name on the errors of code that only sees arrays.

    It is entered several times for each record, and a generator would take four times as long.
    """

    def __init__(self, culprit: object) -> None:
        self._culprit = culprit

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, IvcError) and not str(error).startswith(f"{self._culprit}: "):
            raise IvcError(f"{self._culprit}: {error}") from None
