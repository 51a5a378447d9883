"""The utterances that a WAVS argument stands for, each decoded only when it is asked for."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeAlias

from ivc_tools.arrays import Recording
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.containers import read_riff
from ivc_tools.io.audio.decoding import AudioStream, decode, joined, stream_audio
from ivc_tools.io.datadir.cutting import DecodedRecording
from ivc_tools.io.datadir.directory import DataDir, is_data_dir, read_listing, table_files
from ivc_tools.io.datadir.segments import parse_segment
from ivc_tools.io.datadir.tree import name_files, safe_name
from ivc_tools.io.specifiers import (
    is_command,
    is_plain_file,
    parse_location,
    parse_rspecifier,
    split_specifier,
)
from ivc_tools.io.streams import (
    Stream,
    file_size,
    open_file,
    open_seekable,
    reopened,
    scratch_space,
    spooled,
)
from ivc_tools.io.tables.keys import SeenKeys, read_key
from ivc_tools.io.text import read_entries

Opener: TypeAlias = Callable[[], AudioStream]

RECORDINGS_KEPT_DECODED = 16


@dataclass(frozen=True)
class Utterance:
    """Where no speaker is known, `speaker` is the key, as in Kaldi."""

    key: str
    speaker: str
    opener: Opener = field(repr=False, compare=False)

    def stream(self) -> AudioStream:
        return self.opener()

    def load(self) -> Recording:
        return joined(self.stream())


@dataclass(frozen=True)
class Utterances:
    items: list[Utterance]
    paths: list[Path]  # the plain files behind them
    permissive: bool = False  # whether the user asked, with `p`, to skip what cannot be read
    name: str = ""  # as the user gave it

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Utterance]:
        return iter(self.items)

    def by_speaker(self) -> dict[str, list[Utterance]]:
        """In the order of their keys, whatever the order of the files that list them."""
        groups: dict[str, list[Utterance]] = {}
        for utterance in sorted(self.items, key=lambda each: each.key):
            groups.setdefault(utterance.speaker, []).append(utterance)
        return groups


def list_utterances(wavs: str) -> Utterances:
    """An rspecifier, a wav.scp, a Kaldi data directory, a tree of audio files or one such file."""
    return replace(_list(wavs), name=wavs)


def _list(wavs: str) -> Utterances:
    path = Path(wavs)
    if split_specifier(wavs)[0] or path.suffix in (".scp", ".ark"):
        specifier = parse_rspecifier(wavs)
        reader = _from_script if specifier.is_script else _from_archive
        return replace(reader(specifier.source), permissive=specifier.permissive)
    if is_data_dir(path):
        return utterances_of(read_listing(path), path)
    if path.is_dir():
        files = name_files(path)
        items = [Utterance(f.key, f.speaker, partial(stream_audio, f.path)) for f in files]
        return Utterances(items, [file.path for file in files])
    if not path.exists():
        raise IvcError(f"{wavs}: not found; give audio, a folder, a data directory or scp:wav.scp")
    key = safe_name(path.stem)
    return Utterances([Utterance(key, key, partial(stream_audio, path))], [path])


def _from_script(script: str | Path) -> Utterances:
    return _from_lines({key: value for _, key, value in read_entries(script)}, script)


def _from_lines(values: Mapping[str, str], script: str | Path) -> Utterances:
    items = [Utterance(key, key, partial(_open_value, key, value)) for key, value in values.items()]
    sources = dict.fromkeys([str(script), *(parse_location(v).source for v in values.values())])
    return Utterances(items, [Path(s) for s in sources if s != "-" and not is_command(s)])


def _open_value(key: str, value: str) -> AudioStream:
    """The audio of one line of a wav.scp."""
    location = parse_location(value)
    with blaming(f"key '{key}'"):
        if is_command(value):
            file = spooled(value)
        elif location.offset is None:
            file = open_seekable(value)
        else:
            with open_file(location.source) as archive, blaming(value):
                file = _extract(archive, location.offset)
    return decode(file, f"key '{key}': {value}", piped=is_command(value))


def _extract(archive: Stream, offset: int) -> Stream:
    with reopened(archive) as view:
        view.seek(min(offset, file_size(archive)))
        data = read_riff(view)
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with scratch_space():
        copy.write(data)
        copy.flush()
    return copy


class _WavArchive:
    """An archive of WAV files, open for as long as one of its utterances lives."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._file = spooled(source) if is_command(source) else open_seekable(source)
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[Utterance]:
        with reopened(self._file) as view, SeenKeys() as seen, blaming(self._source):
            while key := read_key(view):
                seen.add(key)
                yield Utterance(key, key, partial(self._open, key, view.tell()))
                with blaming(f"key '{key}'"):
                    read_riff(view)

    def _open(self, key: str, offset: int) -> AudioStream:
        return decode(_extract(self._file, offset), f"{self._source}: key '{key}'")


def _from_archive(source: str) -> Utterances:
    return Utterances(list(_WavArchive(source)), [Path(source)] if is_plain_file(source) else [])


def utterances_of(data: DataDir, folder: Path) -> Utterances:
    """The audio of a data directory that was read from `folder`."""
    if "wav.scp" not in data.files:
        raise IvcError(f"{folder}: has no wav.scp; give a data directory with audio")
    recordings = _from_lines(data.files["wav.scp"], folder / "wav.scp")
    segments = data.files.get("segments")
    items = recordings.items if segments is None else _cut(recordings, segments)
    items = [replace(item, speaker=data.utt2spk[item.key]) for item in items]
    return Utterances(items, [*recordings.paths, *table_files(folder)])


def _cut(recordings: Utterances, segments: Mapping[str, str]) -> list[Utterance]:
    openers = {recording.key: recording.opener for recording in recordings}
    lock = threading.Lock()

    @lru_cache(RECORDINGS_KEPT_DECODED)
    def decoded(recording: str) -> DecodedRecording:
        return DecodedRecording(openers[recording])

    def open_segment(key: str) -> AudioStream:
        segment = parse_segment(segments[key], key)
        with lock:
            recording = decoded(segment.recording)
        return recording.cut(segment, f"segment '{key}'")

    return [Utterance(key, key, partial(open_segment, key)) for key in segments]
