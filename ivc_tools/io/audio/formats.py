"""The audio formats, by extension."""

from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.output import is_device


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
