"""Working through many recordings, where one bad file must not cost the others."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

from ivc_tools.errors import BatchError, IvcError
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import log, progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def outcomes(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result | IvcError]:
    """Each item's result or error, in order."""

    def attempt(item: Item) -> Result | IvcError:
        try:
            return work(item)
        except IvcError as error:
            return error

    total = len(items) if isinstance(items, Sized) else None
    return progress(parallel_map(attempt, items, threads), "recordings", total)


def run_batch(
    work: Callable[[Item], object],
    items: Iterable[Item],
    threads: int,
    permissive: bool = False,
) -> None:
    """Do all that can be done, and then fail if anything did, unless asked to skip."""
    errors, count = [], 0
    for outcome in outcomes(work, items, threads):
        count += 1
        if isinstance(outcome, IvcError):
            errors.append(outcome)
    fatal = errors.pop() if errors and not permissive else None
    for error in errors:
        log(f"skipped {error}")
    if fatal:
        tally = f" ({len(errors) + 1} of {count} recordings failed)" if count > 1 else ""
        raise BatchError(f"{fatal}{tally}")
