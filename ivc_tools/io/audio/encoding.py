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
from ivc_tools.io.audio.formats import check_audio_output
from ivc_tools.io.audio.pcm import to_pcm
from ivc_tools.io.audio.track import BLOCK_FRAMES, MAX_FRAMES
from ivc_tools.io.kinds import CONVERTED_COMMENT
from ivc_tools.io.output import atomic_write
from ivc_tools.io.streams import Stream, scratch_space

_SPHERE_HEADER = 1024  # bytes


def write_audio(path: str | Path, blocks: Iterable[Floats], rate: int, comment: str = "") -> None:
    """Write mono audio, which must lie within full scale. `-` is WAV on standard output."""
    form = check_audio_output(path, rate)
    with atomic_write(path) as file, closing(_Scratch()) as coded:
        try:
            with soundfile.SoundFile(
                coded, "w", rate, 1, form.coding, format=form.container
            ) as sound:
                if comment and form.container != "NIST":
                    sound.comment = comment
                for block in blocks:
                    _write_block(sound, block, path)
        except soundfile.LibsndfileError as error:
            raise IvcError(
                f"{path}: cannot be encoded ({error.error_string}); write .wav"
            ) from None
        with blaming(path):
            result = coded.rewound()
        if comment and form.container == "NIST":
            file.write(_with_comment(result.read(_SPHERE_HEADER), comment))
        shutil.copyfileobj(result, file)


def write_converted(path: str | Path, blocks: Iterable[Floats], rate: int) -> None:
    """`write_audio`, with a comment that says what the audio is."""
    write_audio(path, blocks, rate, CONVERTED_COMMENT)


def _write_block(sound: Any, block: Floats, path: str | Path) -> None:
    if not np.abs(block).max(initial=0) <= 1:
        raise IvcError(f"{path}: the audio to write would clip, or holds NaN; check the input")
    if sound.frames + len(block) > MAX_FRAMES:
        raise IvcError(f"{path}: would be longer than a WAV file can be; cut the input up")
    coded = to_pcm(block) if sound.subtype == "PCM_16" else block
    for start in range(0, len(block), BLOCK_FRAMES):  # the Vorbis encoder takes each on its stack
        sound.write(coded[start : start + BLOCK_FRAMES])


def _with_comment(sphere_header: bytes, comment: str) -> bytes:
    field = f"comment -s{len(comment)} {comment}\nend_head".encode()
    return sphere_header.replace(b"end_head", field)[:_SPHERE_HEADER]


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
