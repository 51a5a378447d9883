"""A stream from its input to its output, until the one ends, the other closes, or Ctrl-C."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event

from ivc_tools.arrays import Floats
from ivc_tools.pipelines.streaming.stream import Stream

Reader = Callable[[Callable[[], int]], Iterator[Floats]]
"""Gives blocks of about the size that is asked for, and any now and then while it waits."""


def run_stream(stream: Stream, read: Reader, write: Callable[[Floats], None]) -> None:
    with stream, _interruption() as interrupted, suppress(BrokenPipeError):
        try:
            for block in read(lambda: stream.needed):
                write(stream.push(block))
                if interrupted.is_set():
                    break
        finally:
            write(stream.finish())


@contextmanager
def _interruption() -> Iterator[Event]:
    """The first Ctrl-C only asks, so that no block is lost half way. A second one interrupts."""
    asked = Event()

    def ask(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, ask)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)
