"""From blocks of mono samples to an audio file."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import (
    BLOCK_FRAMES,
)
from ivc_tools.io.audio.formats import Format, check_audio_output
from ivc_tools.io.output import atomic_write
from ivc_tools.io.streams import Stream, scratch_space

_FULL_SCALE = 32768


def write_audio(path: str | Path, blocks: Iterable[Floats], rate: int, comment: str = "") -> None:
    """Write mono audio, scaled down as a whole if it would clip. `-` is WAV on standard output."""
    form = check_audio_output(path, rate)
    with atomic_write(path) as file, closing(_Scratch()) as samples, closing(_Scratch()) as coded:
        overshoot = 1.0
        for block in blocks:
            block = np.ascontiguousarray(block, np.float32)
            high, low = float(block.max(initial=0)), float(block.min(initial=0))
            if not np.isfinite(high - low):
                raise IvcError(f"{path}: the audio to write holds NaN or infinity; check the input")
            overshoot = max(overshoot, high * _FULL_SCALE / (_FULL_SCALE - 1), -low)
            samples.write(block.tobytes())
        with blaming(path):
            _encode(samples.rewound(), 1 / overshoot, coded, rate, form, comment)
            result = coded.rewound()
        shutil.copyfileobj(result, file)


def write_converted(path: str | Path, blocks: Iterable[Floats], rate: int) -> None:
    """`write_audio`, with a comment that says what the audio is."""
    write_audio(path, blocks, rate, "Converted speech, made by ivc-tools: not a real recording.")


def _encode(
    samples: Stream, gain: float, file: "_Scratch", rate: int, form: Format, comment: str
) -> None:
    try:
        with soundfile.SoundFile(file, "w", rate, 1, form.coding, format=form.container) as sound:
            if comment and form.has_comment:
                sound.comment = comment
            while data := samples.read(4 * BLOCK_FRAMES):
                block = gain * np.frombuffer(data, np.float32).astype(np.float64)
                exact = form.coding == "PCM_16"
                sound.write(np.rint(block * _FULL_SCALE).astype(np.int16) if exact else block)
    except soundfile.LibsndfileError as error:
        raise IvcError(f"cannot be encoded ({error.error_string}); write .wav") from None


class _Scratch:
    """A temporary file that keeps a write error for later, since libsndfile would lose it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._error: OSError | None = None
        self.seek, self.tell, self.close = self._file.seek, self._file.tell, self._file.close

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._error = error
        return len(data)

    def rewound(self) -> Stream:
        if self._error:
            with scratch_space():
                raise self._error
        self._file.seek(0)
        return self._file
