"""Sharing work among threads.

BLAS runs on one thread, and the work is shared out above it: BLAS pools that compete for cores
are many times slower. Work is cut up, and results come back, in a way that does not depend on the
number of threads, so neither does any result.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BURST_BYTES = 1 << 25


def available_threads() -> int:
    """The cores that this job was given: by its runner, or else by the operating system."""
    for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK", "NSLOTS"):
        if os.environ.get(name, "").isdecimal():
            return max(1, int(os.environ[name]))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on several threads: in order, and reading only a few items ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # which most commands never need

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def for_each_slice(function: Callable[[slice], object], size: int, step: int, threads: int) -> None:
    """Call `function` on the slices of `range(size)`, `step` long, on several threads."""
    slices = (slice(start, min(start + step, size)) for start in range(0, size, step))
    deque(parallel_map(function, slices, threads), maxlen=0)


def in_bursts(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[Item]:
    """The same items, fetched `BURST_BYTES` at a time.

    Reading a record takes and drops the GIL many times, and each time it holds up a thread that
    computes. They lose half as much to a few long stops.
    """
    held: list[Item] = []
    size = 0
    for item in items:
        held.append(item)
        if (size := size + size_of(item)) >= BURST_BYTES:
            yield from held
            held, size = [], 0
    yield from held


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, and then of what is left."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])
