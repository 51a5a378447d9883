"""The audio formats, by extension."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.output import is_device


class Format(NamedTuple):
    container: str
    coding: str = "PCM_16"
    rates: tuple[int, ...] = ()  # any, if none is given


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
    ".sph": Format("NIST"),
}
"""Those that we write."""

_OTHER_MEDIA = """
    .3g2 .3ga .3gp .3gpp .aac .ac3 .aifc .alac .amr .ape .asf .au .avi .awb .caf .ds2 .dss .dts
    .eac3 .flv .gsm .m2ts .m4a .m4b .m4r .m4v .mka .mkv .mov .mp2 .mp4 .mpeg .mpg .mpga .mts .mxf
    .nist .oga .ogv .pcm .ra .raw .rf64 .rm .shn .snd .spx .tta .vob .w64 .wave .weba .webm .wma
    .wmv .wv .wv1 .wv2
"""
MEDIA = {*FORMATS, *_OTHER_MEDIA.split()}
"""A file with one of these extensions is read, or else refused by name."""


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


def without_extensions(paths: Sequence[Path]) -> list[Path]:
    """A file such as talk.mp4 keeps its own, if it lies beside another, such as talk.wav."""
    stems = [path.with_suffix("") for path in paths]
    counts = Counter(stems)
    return [
        stem if counts[stem] == 1 or path.suffix.lower() in FORMATS else path
        for stem, path in zip(stems, paths, strict=True)
    ]
