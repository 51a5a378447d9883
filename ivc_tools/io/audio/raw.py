"""Raw 16-bit mono on standard input and output, with nothing held back in a buffer."""

import os
import select
from collections.abc import Callable, Iterator

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.pcm import from_pcm, to_pcm

_INPUT, _OUTPUT = 0, 1
_SAMPLE = np.dtype("<i2")
_MOST_BYTES = 1 << 14
_LULL = 0.1  # seconds
_HEADERS = (b"RIFF", b"RF64", b"fLaC", b"OggS", b"FORM")


def require_pipes() -> None:
    if os.isatty(_INPUT) or os.isatty(_OUTPUT):
        raise IvcError(
            "raw audio cannot come from or go to a terminal; "
            "pipe it in and out, or give --input-device or --output-device"
        )


def read_raw(needed: Callable[[], int]) -> Iterator[Floats]:
    """Samples once that many have come, or once there is a lull, when there may be none."""
    data, started, ended = b"", False, False
    while not ended:
        while len(data) < needed() * _SAMPLE.itemsize and not ended:
            if not select.select([_INPUT], [], [], _LULL)[0]:
                break
            chunk = os.read(_INPUT, _MOST_BYTES)
            data, ended = data + chunk, not chunk
        if not started and data.startswith(_HEADERS):
            raise IvcError(
                "standard input: is an audio file with a header; give raw 16-bit mono, "
                "or use ivc convert"
            )
        samples = np.frombuffer(data, _SAMPLE, len(data) // _SAMPLE.itemsize)
        yield from_pcm(samples)
        data, started = data[samples.nbytes :], started or bool(data)
    if data:
        raise IvcError("standard input: ends half way through a sample; give raw 16-bit mono")


def write_raw(samples: Floats) -> None:
    data = to_pcm(samples).astype(_SAMPLE).tobytes()
    while data:
        data = data[os.write(_OUTPUT, data) :]
