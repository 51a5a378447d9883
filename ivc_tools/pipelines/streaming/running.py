"""A stream from its input to its output, until the one ends, the other closes, or Ctrl-C."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from threading import Event

from ivc_tools.arrays import Floats
from ivc_tools.pipelines.streaming.stream import Stream


def run_stream(stream: Stream, blocks: Iterable[Floats], write: Callable[[Floats], None]) -> None:
    """`blocks` gives an empty one now and then while it waits."""
    with stream, _interruption() as interrupted, suppress(BrokenPipeError):
        try:
            for block in blocks:
                if len(output := stream.push(block)):
                    write(output)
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
