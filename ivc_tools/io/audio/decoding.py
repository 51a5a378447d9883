"""From an audio file to blocks of mono samples."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ivc_tools.arrays import Floats, Recording
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio import wav
from ivc_tools.io.audio.containers import check_container
from ivc_tools.io.audio.mixing import full_scale_gain, mixing_weights
from ivc_tools.io.audio.track import MAX_FRAMES, MAX_RATE, MIN_RATE, MIXED, Channel, Track
from ivc_tools.io.streams import Rereadable, Stream, open_seekable

AudioStream: TypeAlias = tuple[Iterator[Floats], int]
"""Blocks of mono samples, and their rate in Hz."""

MAX_HOURS = 6
MAX_CHANNELS = 64
MAX_SAMPLE = 1e6  # full scale is 1, though some programs write floats on the 16-bit scale


def audio_opener(path: str | Path) -> Callable[[Channel], AudioStream]:
    """Streams a file, `-` or a FIFO from its start, as often as it is called."""
    source = Rereadable(path)
    return lambda channel: decode(source.open(), path, channel, piped=not Path(path).is_file())


def stream_audio(path: str | Path, channel: Channel = MIXED) -> AudioStream:
    """Blocks of mono float32 samples, and their rate. `-` is standard input."""
    return audio_opener(path)(channel)


def read_audio(path: str | Path, channel: Channel = MIXED) -> Recording:
    return joined(stream_audio(path, channel))


def audio_header(path: str | Path, channel: Channel = MIXED) -> Track:
    """A file's track, closed before any of its blocks is read."""
    with blaming(path), open_seekable(path) as file, _opened(file, channel, False) as track:
        return track


def decode(file: Stream, name: object, channel: Channel, piped: bool = False) -> AudioStream:
    """Decode `file`, and close it. Its header is checked now, and its samples as they come."""
    stream = _rate_then_blocks(file, name, channel, piped)
    return stream, next(stream)


def joined(audio: AudioStream) -> Recording:
    blocks, rate = audio
    return np.concatenate(list(blocks)), rate


def as_mono(samples: ArrayLike, rate: int) -> Floats:
    """Treat an array, [frames] or [frames, channels], as `decode` treats a file."""
    array = _checked_array(samples, rate)
    gain = full_scale_gain([array])
    if array.ndim == 2:
        array = array @ mixing_weights([array], array.shape[1]) if array.size else array.ravel()
    return (array if gain == 1 else gain * array).astype(np.float32, copy=False)


def as_block(samples: ArrayLike, rate: int) -> Floats:
    """A mono copy of part of a stream, whose scale and mix cannot wait for the rest."""
    array = _checked_array(samples, rate)
    return (array.mean(axis=1) if array.ndim == 2 and array.size else array.ravel()).astype("f")


def check_rate(rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise IvcError(f"its rate is {rate} Hz; resample it to within 8 to 192 kHz")


def _checked_array(samples: ArrayLike, rate: int) -> Floats:
    array = np.asarray(samples)
    with blaming("the audio"):
        if array.dtype.kind != "f" or array.ndim not in (1, 2):
            raise IvcError(f"is {array.dtype} {array.shape}; give floats, [N] or [N, channels]")
        _check_form(rate, math.prod(array.shape[1:]))
        _check_samples(array)
    return array


def _rate_then_blocks(file: Stream, name: object, channel: Channel, piped: bool) -> Iterator[Any]:
    """The mix and the scale each take a pass of their own, in the files that need them."""

    def read_again() -> Iterator[Floats]:
        with _opened(file, channel, piped) as track:
            yield from _checked_blocks(track)

    with blaming(name), file, _opened(file, channel, piped) as track:
        _check_form(track.rate, track.channels)
        _check_length((track.seconds or 0) * track.rate, track.rate)
        column, blocks = _column(track, channel), _checked_blocks(track)
        yield track.rate
        if column is None:
            weights, blocks = mixing_weights(blocks, track.channels), read_again()
        gain = 1.0
        if track.floating:
            gain, blocks = full_scale_gain(blocks), read_again()
        for block in blocks:
            mono = block @ weights if column is None else np.ascontiguousarray(block[:, column])
            yield mono if gain == 1 else gain * mono


def _opened(file: Stream, channel: Channel, piped: bool) -> AbstractContextManager[Track]:
    layout = check_container(file, piped)
    if layout.plain_wav:
        return wav.open_track(file)
    from ivc_tools.io.audio import ffmpeg

    return ffmpeg.open_track(file, channel.number, layout.past_its_claim)


def _column(track: Track, channel: Channel) -> int | None:
    """The one column to take from the track's blocks, unless they are to be mixed."""
    count = track.first_channel + track.channels
    if channel.number is None or (channel.or_mono and count == 1):
        return 0 if track.channels == 1 else None
    if channel.number >= count:
        choice = f"choose from 0 to {count - 1}" if count > 1 else "it is mono, so choose 0"
        raise IvcError(f"has no channel {channel.number}; {choice}")
    return channel.number - track.first_channel


def _checked_blocks(track: Track) -> Iterator[Floats]:
    frames = 0
    for block in track.blocks:
        if track.coding != "WAV PCM_16":
            _check_samples(block)
        _check_length(frames := frames + len(block), track.rate)
        yield block
    if not frames:
        raise IvcError("holds no samples; record or copy it again")


def _check_form(rate: int, channels: int) -> None:
    check_rate(rate)
    if channels > MAX_CHANNELS:
        raise IvcError(f"has {channels} channels; mix it down to {MAX_CHANNELS} or fewer")


def _check_samples(block: Floats) -> None:
    if not np.abs(block).max(initial=0) <= MAX_SAMPLE:
        raise IvcError("holds NaN, infinite or absurdly large samples; export it again")


def _check_length(frames: float, rate: int) -> None:
    if frames > (most := min(MAX_HOURS * 3600 * rate, MAX_FRAMES)):
        hours = most / rate / 3600
        raise IvcError(f"is longer than the limit of {hours:.2g} hours, or says so; cut it up")
