"""From an audio file to blocks of mono samples."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from ivc_tools.arrays import Floats, Recording
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.containers import descriptor_for_decoding, truncated, whole_audio
from ivc_tools.io.streams import Stream, open_seekable

AudioStream: TypeAlias = tuple[Iterator[Floats], int]
"""Blocks of mono samples, and their rate in Hz."""

MIN_RATE, MAX_RATE = 8000, 96000
MAX_HOURS = 6  # at 96 kHz, what a WAV file can hold
MAX_CHANNELS = 64
MAX_SAMPLE = 1e6  # full scale is 1, though some programs write floats on the 16-bit scale
BLOCK_FRAMES = 1 << 16
SILENT_CHANNEL = 0.01  # of the loudest channel's power

_UNKNOWN_LENGTH = 2**63 - 1


class AudioHeader(NamedTuple):
    coding: str
    channels: int
    seconds: float
    comment: str


class _Sequential(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read if it may, which breaks MP3 frames and streamed FLAC."""

    def seekable(self) -> bool:
        return False


def stream_audio(path: str | Path) -> AudioStream:
    """Blocks of mono float32 samples, and their rate. `-` is standard input."""
    return decode(open_seekable(path), path, piped=not Path(path).is_file())


def read_audio(path: str | Path) -> Recording:
    return joined(stream_audio(path))


def audio_header(path: str | Path) -> AudioHeader:
    return decode_header(open_seekable(path), path)


def decode(file: Stream, name: object, piped: bool = False) -> AudioStream:
    """Decode `file`, and close it. Its header is checked now, and its samples as they come."""
    stream = _rate_then_blocks(file, name, piped)
    return stream, next(stream)


def decode_header(file: Stream, name: object) -> AudioHeader:
    with blaming(name), file, whole_audio(file) as whole, _opened(whole) as sound:
        coding, seconds = f"{sound.format} {sound.subtype}", sound.frames / sound.samplerate
        return AudioHeader(coding, sound.channels, seconds, sound.comment)


def joined(audio: AudioStream) -> Recording:
    blocks, rate = audio
    return np.concatenate(list(blocks)), rate


def as_mono(samples: ArrayLike, rate: int) -> Floats:
    """Treat an array, [frames] or [frames, channels], as `decode` treats a file."""
    array = np.asarray(samples)
    with blaming("the audio"):
        if array.dtype.kind != "f" or array.ndim not in (1, 2):
            raise IvcError(f"is {array.dtype} {array.shape}; give floats, [N] or [N, channels]")
        _check_form(rate, math.prod(array.shape[1:]))
        _check_samples(array)
    if array.ndim == 2:
        array = (
            array @ _mixing_weights(iter([array]), array.shape[1]) if array.size else array.ravel()
        )
    return array.astype(np.float32, copy=False)


def _rate_then_blocks(file: Stream, name: object, piped: bool) -> Iterator[Any]:
    with blaming(name), file, whole_audio(file, piped) as whole:
        with _opened(whole) as sound:
            yield sound.samplerate
            if sound.channels == 1:
                yield from (block[:, 0] for block in _blocks(sound))
                return
            weights = _mixing_weights(_blocks(sound), sound.channels)
        with _opened(whole) as sound:
            yield from (block @ weights for block in _blocks(sound))


@contextmanager
def _opened(file: Stream) -> Iterator[Any]:
    try:
        sound = _Sequential(descriptor_for_decoding(file))
    except soundfile.LibsndfileError as error:
        raise IvcError(
            f"not audio that we can decode ({error.error_string.rstrip('.')}); "
            "convert it to WAV or FLAC"
        ) from None
    with sound:
        _check_form(sound.samplerate, sound.channels)
        if sound.frames != _UNKNOWN_LENGTH:
            _check_length(sound.frames, sound.samplerate)
        yield sound


def _check_form(rate: int, channels: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise IvcError(f"its rate is {rate} Hz; resample it to within 8 to 96 kHz")
    if channels > MAX_CHANNELS:
        raise IvcError(f"has {channels} channels; mix it down to {MAX_CHANNELS} or fewer")


def _check_samples(block: Floats) -> None:
    if not np.abs(block).max(initial=0) <= MAX_SAMPLE:
        raise IvcError("holds NaN, infinite or absurdly large samples; export it again")


def _check_length(frames: int, rate: int) -> None:
    if frames > MAX_HOURS * 3600 * rate:
        raise IvcError(f"is longer than the limit of {MAX_HOURS} hours, or says so; cut it up")


def _blocks(sound: Any) -> Iterator[Floats]:
    """Blocks [frames, channels], up to the end that the header promised."""
    frames, short = 0, sound.subtype == "PCM_16"  # NumPy scales these far faster than libsndfile
    while frames != sound.frames:
        try:
            block = sound.read(BLOCK_FRAMES, "int16" if short else "float32", always_2d=True)
        except soundfile.LibsndfileError:
            seconds = frames / sound.samplerate
            raise IvcError(f"truncated or damaged after {seconds:.0f} s; copy it again") from None
        if not len(block):
            break
        if short:
            block = block.astype(np.float32)
            block *= 2**-15
        else:
            _check_samples(block)
        frames += len(block)
        _check_length(frames, sound.samplerate)
        yield block
    if frames < sound.frames != _UNKNOWN_LENGTH:
        truncated(frames, sound.frames, "samples")
    if not frames:
        raise IvcError("holds no samples; record or copy it again")


def _mixing_weights(blocks: Iterator[Floats], channels: int) -> Floats:
    """The mean of the channels that are not silent, each in the polarity of the loudest."""
    frames, total, products = 0, np.zeros(channels), np.zeros((channels, channels))
    for block in blocks:
        samples = block.astype(np.float64)
        frames += len(samples)
        total += samples.sum(axis=0)
        products += samples.T @ samples
    covariance = products - np.outer(total, total) / frames
    power = np.maximum(covariance.diagonal(), 0)
    live = power >= SILENT_CHANNEL * power.max()
    inverted = covariance[power.argmax()] < -0.5 * np.sqrt(power * power.max())
    weights: Floats = (np.where(inverted, -1, 1) * live / live.sum()).astype(np.float32)
    return weights
