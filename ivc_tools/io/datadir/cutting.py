"""Cutting utterances from a long recording, which is decoded only once."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import AudioStream
from ivc_tools.io.audio.track import BLOCK_FRAMES
from ivc_tools.io.datadir.segments import SegmentTimes
from ivc_tools.io.streams import file_size, reopened, scratch_space

MAX_OVERSHOOT_SECONDS = 0.5  # as in Kaldi's extract-segments


class DecodedRecording:
    """A recording that is decoded once, to disk, when the first of its segments is wanted."""

    def __init__(self, stream: Callable[[], AudioStream]) -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self._rate = 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.raw.close)

    def cut(self, segment: SegmentTimes, name: str) -> AudioStream:
        with self._lock, blaming(name):
            if not self._rate:
                self._decode()
        rate, length = self._rate, file_size(self._file) // 4
        seconds = length / rate
        first = int(min(segment.start, seconds) * rate + 0.5)
        last = length if segment.end < 0 else int(min(segment.end, seconds) * rate + 0.5)
        if first >= last or segment.end > seconds + MAX_OVERSHOOT_SECONDS:
            raise IvcError(
                f"{name}: {segment.start} to {segment.end} s is not within '{segment.recording}', "
                f"which lasts {seconds:.2f} s; mend its line in segments"
            )
        return self._blocks(first, last), rate

    def _decode(self) -> None:
        blocks, rate = self._stream()
        self._file.seek(0)
        with scratch_space():
            for block in blocks:
                self._file.write(block.tobytes())
            self._file.flush()
        self._rate = rate

    def _blocks(self, first: int, last: int) -> Iterator[Floats]:
        with reopened(self._file) as file:
            file.seek(4 * first)
            for start in range(first, last, BLOCK_FRAMES):
                data = bytearray(file.read(4 * min(BLOCK_FRAMES, last - start)))
                yield np.frombuffer(data, np.float32)
