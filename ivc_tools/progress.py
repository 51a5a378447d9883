"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 15


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, showing how many `unit`s are done once the work proves long."""
    if isinstance(items, Sized):
        total = len(items)
    if sys.stderr.isatty():
        from tqdm import tqdm

        yield from tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log(f"{done} of {total} {unit} done" if total else f"{done} {unit} done")
            last_line = time.monotonic()


def log_objective(name: str, iteration: int, value: float) -> None:
    log(f"iteration {iteration}: {name} {value:.6f}")
