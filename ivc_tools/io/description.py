"""What `ivc info` says of a file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ivc_tools.arrays import Posteriors
from ivc_tools.conversion.voice import Voice
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import audio_header, stream_audio
from ivc_tools.io.audio.finding import is_media
from ivc_tools.io.audio.track import MIXED, Channel
from ivc_tools.io.datadir.directory import level_of
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.kinds import TABLE
from ivc_tools.io.models.kaldi_models import KaldiModel, read_kaldi_model
from ivc_tools.io.models.stored import Header, is_stored, load_any, read_header
from ivc_tools.io.models.voices import load_voice
from ivc_tools.io.specifiers import split_specifier
from ivc_tools.io.streams import open_file
from ivc_tools.io.tables.plain import BINARY_MARK
from ivc_tools.io.tables.records import kind_of
from ivc_tools.io.tables.table import open_table
from ivc_tools.io.text import read_entries
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm

Facts: TypeAlias = Iterator[tuple[str, object]]

_MODELS = (Ubm, Extractor, Plda)
_INAUDIBLE = 35  # dB below the speech: the detector cannot measure less


def describe(name: str, channel: Channel = MIXED) -> Facts:
    path = Path(name)
    if is_stored(path):
        return _stored(path)
    if models := sorted(filter(is_stored, path.glob("*.mdl"))):
        return (fact for model in models for fact in [("file", model), *_stored(model)])
    if path.is_dir() or name.endswith("wav.scp"):
        return _corpus(name)
    if split_specifier(name)[0] or not path.is_file():
        return _table(name)
    if level_of(path.name) and path.suffix != ".scp":
        keys = sum(1 for _ in read_entries(path, bare_keys=True))
        return iter([("kind", "text table"), ("keys", keys)])
    if not TABLE.fits(name) and is_media(path):
        return _audio(path, channel)
    with open_file(path) as file:
        if file.read(3).removeprefix(BINARY_MARK).startswith(b"<"):
            return _model(read_kaldi_model(path), "Kaldi ")
    return _table(name)


def _model(model: KaldiModel, owner: str = "") -> Facts:
    yield "kind", owner + type(model).__name__
    yield "fingerprint", model.id
    if isinstance(model, Plda):
        yield "i-vector dimension", model.dim
        yield "speaker dimension", model.speaker_dim
        yield "extractor", model.extractor_id or "unknown"
        yield "imported", model.imported
        return
    ubm = model if isinstance(model, Ubm) else model.ubm
    yield "Gaussians", ubm.num_gauss
    yield "covariances", "full" if ubm.full else "diagonal"
    yield "feature dimension", ubm.dim
    if isinstance(model, Extractor):
        yield "i-vector dimension", model.dim
    yield "front end", ubm.front_end or "unknown"
    yield "imported", ubm.imported


def describe_voice(voice: Voice) -> Facts:
    """What a user should check before converting to it."""
    if not voice.seconds:
        yield "speech", "none: it is invented"
    elif voice.speech_seconds is None:
        yield "audio", f"{voice.seconds:.1f} s"
    else:
        yield "speech", f"{voice.speech_seconds:.1f} s, in {voice.seconds:.1f} s of audio"
    if voice.other_seconds:
        yield "others", f"{voice.other_seconds:.1f} s of speech, left out"
    low, usual, high = np.exp(voice.pitch.mean + voice.pitch.deviation * np.array([-1, 0, 1]))
    yield "pitch", f"{usual:.0f} Hz, mostly from {low:.0f} to {high:.0f} Hz"
    if part := voice.parts.get("refined"):
        yield "band", "{:.1f} to {:.1f} kHz".format(*np.divide(part.heard_hertz, 1000))
    if voice.noise is not None:
        below = -10 * np.log10(max(voice.noise, 1e-10))
        yield "noise", f"{below:.0f} dB below the speech" if below < _INAUDIBLE else "negligible"


def as_lines(facts: Facts) -> str:
    rows = list(facts)
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"{name:{width}}  {value}" for name, value in rows)


def _stored(path: Path) -> Facts:
    header = read_header(path)
    if header.kind == Voice.__name__:
        voice = load_voice(path)
        yield from [("kind", header.kind), *describe_voice(voice)]
        yield from [("methods", ", ".join(voice.parts)), ("model", voice.model_id)]
        return
    if header.kind in (cls.__name__ for cls in _MODELS):
        yield from _model(load_any(path, _MODELS))
        return
    try:
        yield from _fields(header, vars(header), "")
    except (TypeError, LookupError, AttributeError, RecursionError):
        raise IvcError(f"{path}: the header is damaged; make or copy it again") from None


def _fields(header: Header, node: Any, name: str) -> Facts:
    if not isinstance(node, dict):
        yield name, f"{node:.6g}" if isinstance(node, float) else node
    elif "array" in node:
        dtype, shape = header.arrays[node["array"]]
        yield name, f"{dtype} {list(shape)}"
    else:
        yield name or "kind", node["kind"]
        for field, value in node["fields"].items():
            yield from _fields(header, value, f"{name}.{field}".lstrip("."))


def _table(rspecifier: str) -> Facts:
    kinds: Counter[str] = Counter()
    widths, frames, first = set(), 0, None
    with open_table(rspecifier, once=True) as table:
        origin = table.origin
        for key, record in table:
            array = record.weights if isinstance(record, Posteriors) else record
            kinds[kind_of(record)] += 1
            first = first or key
            frames += len(array) if array.ndim == 2 else 0
            if array.size:
                widths.add(array.shape[-1])
    yield "kind", f"{' and '.join(kinds) or 'empty'} table"
    yield "records", kinds.total()
    if first:
        yield "first key", first
    if widths:
        span = f"{min(widths)} to {max(widths)}" if len(widths) > 1 else max(widths)
        yield "posteriors a frame" if "posterior" in kinds else "dimension", span
    if frames:
        yield "frames", frames
    yield from ((name.replace("_", " "), value) for name, value in origin.items())


def _audio(path: Path, channel: Channel) -> Facts:
    header, (blocks, rate) = audio_header(path, channel), stream_audio(path, channel)
    length, peak = 0, 0.0
    for block in blocks:
        length, peak = length + len(block), max(peak, float(np.abs(block).max()))
    yield "kind", f"{header.coding} audio"
    yield "rate", f"{rate} Hz"
    yield "channels", header.channels
    yield "length", f"{length / rate:.3f} s, {length} samples"
    yield "peak", f"{20 * np.log10(peak):.1f} dB of full scale" if peak else "silent"
    if header.comment:
        yield "comment", header.comment


def _corpus(wavs: str) -> Facts:
    utterances = list_utterances(wavs)
    yield "kind", "corpus"
    yield "utterances", len(utterances)
    yield "speakers", len(utterances.by_speaker())
