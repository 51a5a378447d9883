"""Plain WAV, through libsndfile, which opens it ten times as fast as FFmpeg does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import soundfile

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.pcm import from_pcm
from ivc_tools.io.audio.track import BLOCK_FRAMES, Track
from ivc_tools.io.streams import Stream


@contextmanager
def open_track(file: Stream) -> Iterator[Track]:
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    try:
        with soundfile.SoundFile(os.dup(file.fileno())) as sound:
            yield Track(
                coding=f"{sound.format} {sound.subtype}",
                rate=sound.samplerate,
                channels=sound.channels,
                floating=sound.subtype in ("FLOAT", "DOUBLE"),
                seconds=sound.frames / sound.samplerate,
                comment=sound.comment,
                blocks=_blocks(sound),
            )
    except soundfile.LibsndfileError as error:
        raise IvcError(f"is a damaged WAV file ({error.error_string}); export it again") from None


def _blocks(sound: Any) -> Iterator[Floats]:
    short = sound.subtype == "PCM_16"  # NumPy scales these far faster than libsndfile
    while len(block := sound.read(BLOCK_FRAMES, "int16" if short else "float32", always_2d=True)):
        yield from_pcm(block) if short else block
