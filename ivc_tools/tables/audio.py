"""Audio files: finding, reading and writing them. A name here is never a command."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from ivc_tools.arrays import Floats, Recording
from ivc_tools.errors import IvcError, blaming
from ivc_tools.tables.decoding import (
    BLOCK_FRAMES,
    AudioHeader,
    AudioStream,
    decode,
    decode_header,
    joined,
)
from ivc_tools.tables.output import atomic_write, is_device
from ivc_tools.tables.streams import Stream, open_seekable, scratch_space


class Format(NamedTuple):
    container: str
    coding: str = "PCM_16"
    rates: tuple[int, ...] = ()  # any, if none is given
    has_comment: bool = True


FORMATS = {
    ".wav": Format("WAV"),
    ".flac": Format("FLAC"),
    ".ogg": Format("OGG", "VORBIS"),
    ".opus": Format("OGG", "OPUS", (8000, 12000, 16000, 24000, 48000)),
    ".mp3": Format(
        "MP3", "MPEG_LAYER_III", (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
    ),
    ".aiff": Format("AIFF"),
    ".aif": Format("AIFF"),
    ".sph": Format("NIST", has_comment=False),
}
UNDECODABLE = {".aac", ".amr", ".m4a", ".wma"}
"""Audio that is found, so that it is refused by name and not left out without a word."""

_FULL_SCALE = 32768


def find_audio(folder: str | Path) -> list[Path]:
    """The audio files in and below `folder`, sorted. Hidden files and folders are passed over."""
    return sorted(_walk(Path(folder), frozenset()))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link that leads back up
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError as error:
        raise IvcError(f"{folder}: cannot be listed ({error.strerror}); check the path") from None
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, above | {real})
        elif (suffix := path.suffix.lower()) in FORMATS or suffix in UNDECODABLE:
            yield path


def stream_audio(path: str | Path) -> AudioStream:
    """Blocks of mono float32 samples, and their rate. `-` is standard input."""
    return decode(open_seekable(path), path, piped=not Path(path).is_file())


def read_audio(path: str | Path) -> Recording:
    return joined(stream_audio(path))


def audio_header(path: str | Path) -> AudioHeader:
    return decode_header(open_seekable(path), path)


def check_audio_output(path: str | Path, rate: int | None = None) -> Format:
    """The format that `path` asks for, if we can write it, and at `rate` if that is known."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS and is_device(path):
        suffix = ".wav"
    if suffix not in FORMATS:
        raise IvcError(f"{path}: no format that we write; end the name in {', '.join(FORMATS)}")
    form = FORMATS[suffix]
    if rate and form.rates and rate not in form.rates:
        raise IvcError(
            f"{path}: {suffix} cannot hold {rate} Hz, only {', '.join(map(str, form.rates))}; "
            "write .wav or .flac"
        )
    return form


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
