"""Every format but plain WAV, through FFmpeg's libraries."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby, islice
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.containers import truncated
from ivc_tools.io.audio.track import BLOCK_FRAMES, Track
from ivc_tools.io.streams import Stream

# The demuxers that a file may choose. None opens another file, as a playlist's would.
_STATE_SAMPLES = {"ape", "au", "flac", "nistsphere", "ogg", "tta", "wv"}  # how many there are
_STATE_END = {"flv", "matroska", "mov"}  # the time at which the longest track ends
_BARE_FRAMES = {"aac", "ac3", "eac3", "loas", "mp3", "mpeg", "mpegts", "wav"}  # with tags between
_OTHERS = "aiff amr asf avi caf dss dts dv gsm ircam mpc mpc8 mxf qcp rm shn sox voc w64"
_DEMUXERS = ",".join([*_STATE_SAMPLES, *_STATE_END, *_BARE_FRAMES, *_OTHERS.split()])

_SAMPLES_SLACK = 0.05  # seconds: an encoder's delay
_END_SLACK = 1.0  # seconds: a picture may last, and not say for how long
_OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
_PROBE_BYTES, _PROBE_PACKETS = 1 << 16, 10
# PyAV 17, the last for Python 3.10, would fail on a tag that is not UTF-8.
_TAGS: Any = {"metadata_errors": "replace"} if hasattr(InputContainer, "metadata_errors") else {}


@contextmanager
def open_track(file: Stream, channel: int | None, past_its_claim: bool) -> Iterator[Track]:
    """The track that holds `channel`, or the only one."""
    with _opened(file, {"ignore_length": "1"} if past_its_claim else {}) as container:
        stream, first_channel = _choose_track(container, channel)
        codec, demuxer = stream.codec_context, container.format.name.partition(",")[0]
        rate, seconds = _rate(codec), _stated_seconds(container, stream, demuxer)
        tags = {name.lower(): text for name, text in (container.metadata | stream.metadata).items()}
        blocks = _blocks(_frames(container, stream, demuxer, seconds), rate, codec.layout)
        if demuxer == "ogg" and codec.name == "vorbis":  # FFmpeg trims a lone page by too much
            blocks = _padded(blocks, round((seconds or 0) * rate), codec.channels)
        yield Track(
            coding=f"{demuxer.upper()} {codec.codec.canonical_name}",
            rate=rate,
            channels=codec.channels,
            floating=codec.name.startswith("pcm_f"),
            seconds=seconds,
            comment=tags.get("comment", "").encode(errors="replace").decode(),
            blocks=blocks,
            first_channel=first_channel,
        )


def is_media(file: Stream) -> bool:
    """Whether a file starts with audio. Any bytes may look like one MP3 frame, but not like ten."""
    try:
        with _opened(file, {"formatprobesize": str(_PROBE_BYTES)}) as container:
            stream, _ = _choose_track(container, 0)
            packets = islice(container.demux(stream), _PROBE_PACKETS)
            return sum(len(packet.decode()) for packet in packets) > _PROBE_PACKETS // 2
    except (IvcError, av.FFmpegError):
        return False


def _opened(file: Stream, options: dict[str, str]) -> InputContainer:
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    options |= {"fd": str(file.fileno()), "protocol_whitelist": "fd", "format_whitelist": _DEMUXERS}
    try:
        container: InputContainer = av.open("fd:", container_options=options, **_TAGS)
    except av.FFmpegError:
        raise IvcError(
            "not audio that we can decode, or truncated; copy it again or convert it to WAV or FLAC"
        ) from None
    return container


def _choose_track(container: InputContainer, channel: int | None) -> tuple[av.AudioStream, int]:
    """A track, and how many channels those before it have."""
    if not container.streams.audio:
        raise IvcError("has no audio track; give a file with sound")
    streams = [x for x in container.streams.audio if x.codec_context and x.codec_context.channels]
    if not streams:
        raise IvcError("its audio is in a coding that we cannot decode; convert it to WAV or FLAC")
    counts = [stream.codec_context.channels for stream in streams]
    if channel is None and len(streams) > 1:
        raise IvcError(
            f"has {len(streams)} audio tracks; choose one of their channels, "
            f"from --channel 0 to --channel {sum(counts) - 1}"
        )
    number = int(np.searchsorted(np.cumsum(counts[:-1]), channel or 0, "right"))
    return streams[number], sum(counts[:number])


def _rate(codec: av.AudioCodecContext) -> int:
    """Opus always decodes at 48 kHz, but its header gives the rate of what went in."""
    if codec.codec.canonical_name != "opus" or not codec.extradata:
        return codec.sample_rate
    original = int.from_bytes(codec.extradata[12:16], "little")
    return next((rate for rate in _OPUS_RATES if rate >= original > 0), codec.sample_rate)


def _stated_seconds(
    container: InputContainer, stream: av.AudioStream, demuxer: str
) -> float | None:
    """FFmpeg gives a duration for nearly any file, but may have guessed it from the file's size."""
    if demuxer in _STATE_END:
        return container.duration and container.duration / av.time_base
    if demuxer in _STATE_SAMPLES and stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return None


def _frames(
    container: InputContainer, stream: av.AudioStream, demuxer: str, stated: float | None
) -> Iterator[av.AudioFrame]:
    """The track's frames, and then an error if some are missing."""
    by_time = demuxer in _STATE_END
    heard = end = 0.0
    damaged = False
    try:
        for packet in container.demux(() if by_time else stream):
            if by_time and packet.pts is not None and packet.time_base:
                end = max(end, float(packet.time_base) * (packet.pts + (packet.duration or 0)))
            if packet.stream is not stream:
                continue
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                if demuxer in _BARE_FRAMES:
                    continue
                raise
            for frame in frames:
                heard += frame.samples / (frame.sample_rate or 1)
                yield frame
    except av.FFmpegError:
        damaged = not (stated and demuxer == "flac")  # which may end in a tag, and is counted
    if damaged:
        raise IvcError(
            f"truncated, damaged or changed in format after {heard:.1f} s; "
            "copy it again, or convert it to WAV or FLAC"
        )
    if stated and (end + _END_SLACK if by_time else heard + _SAMPLES_SLACK) < stated:
        truncated(f"with {heard:.1f} of its {stated:.1f} seconds")


def _blocks(frames: Iterator[av.AudioFrame], rate: int, layout: av.AudioLayout) -> Iterator[Floats]:
    """Files that were joined end to end all take the rate and the channels of the first."""
    try:
        for _, alike in groupby(frames, lambda x: (x.sample_rate, x.layout.name, x.format.name)):
            resampler = av.AudioResampler("flt", layout, rate, BLOCK_FRAMES)
            for frame in chain(alike, [None]):
                for block in resampler.resample(frame):
                    yield np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1)
    except av.FFmpegError:
        truncated("with a rate or channels that make no sense")


def _padded(blocks: Iterator[Floats], frames: int, channels: int) -> Iterator[Floats]:
    for block in blocks:
        frames -= len(block)
        yield block
    if frames > 0:
        yield np.zeros((frames, channels), np.float32)
