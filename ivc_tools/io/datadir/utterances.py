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
from ivc_tools.io.audio.decoding import AudioStream, audio_opener, decode, joined
from ivc_tools.io.audio.finding import AudioFiles, list_audio
from ivc_tools.io.audio.track import MIXED, Channel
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
    Rereadable,
    Stream,
    file_size,
    open_file,
    open_seekable,
    read_exactly,
    reopened,
    scratch_space,
    spooled,
)
from ivc_tools.io.tables.keys import SeenKeys, read_key
from ivc_tools.io.text import read_entries

Opener: TypeAlias = Callable[[Channel], AudioStream]

RECORDINGS_KEPT_DECODED = 16


@dataclass(frozen=True)
class Utterance:
    """Where no speaker is known, `speaker` is the key, as in Kaldi."""

    key: str
    speaker: str
    opener: Opener = field(repr=False, compare=False)
    channel: Channel = MIXED

    def stream(self) -> AudioStream:
        return self.opener(self.channel)

    def load(self) -> Recording:
        return joined(self.stream())


@dataclass(frozen=True)
class Utterances:
    items: list[Utterance]
    paths: list[Path]  # the plain files behind them
    permissive: bool = False  # whether the user asked, with `p`, to skip what cannot be read
    name: str = ""  # as the user gave it
    passed_over: str = ""  # as in `AudioFiles`

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Utterance]:
        return iter(self.items)

    def on_channel(self, channel: Channel) -> "Utterances":
        """A segment that names its own channel keeps it."""
        return replace(self, items=[replace(each, channel=channel) for each in self.items])

    def by_speaker(self) -> dict[str, list[Utterance]]:
        """In the order of their keys, whatever the order of the files that list them."""
        groups: dict[str, list[Utterance]] = {}
        for utterance in sorted(self.items, key=lambda each: each.key):
            groups.setdefault(utterance.speaker, []).append(utterance)
        return groups


def list_utterances(wavs: str, channel: Channel = MIXED) -> Utterances:
    """An rspecifier, a wav.scp, a Kaldi data directory, a tree of audio files or one such file."""
    return replace(_list(wavs), name=wavs).on_channel(channel)


def _list(wavs: str) -> Utterances:
    path = Path(wavs)
    if split_specifier(wavs)[0] or path.suffix in (".scp", ".ark"):
        specifier = parse_rspecifier(wavs)
        reader = _from_script if specifier.is_script else _from_archive
        return replace(reader(specifier.source), permissive=specifier.permissive)
    if is_data_dir(path):
        return utterances_of(read_listing(path), path)
    if path.is_dir():
        return utterances_in(list_audio(path))
    if not path.exists():
        raise IvcError(f"{wavs}: not found; give audio, a folder, a data directory or scp:wav.scp")
    key = safe_name(path.stem)
    return Utterances([Utterance(key, key, audio_opener(path))], [path])


def utterances_in(tree: AudioFiles, speaker: str | None = None) -> Utterances:
    files = name_files(tree, speaker)
    items = [Utterance(file.key, file.speaker, audio_opener(file.path)) for file in files]
    return Utterances(items, tree.paths, passed_over=tree.passed_over)


def _from_script(script: str | Path) -> Utterances:
    return _from_lines({key: value for _, key, value in read_entries(script)}, script)


def _from_lines(values: Mapping[str, str], script: str | Path) -> Utterances:
    items = [
        Utterance(key, key, partial(_open_value, key, value, Rereadable(value)))
        for key, value in values.items()
    ]
    sources = dict.fromkeys([str(script), *(parse_location(v).source for v in values.values())])
    return Utterances(items, [Path(s) for s in sources if s != "-" and not is_command(s)])


def _open_value(key: str, value: str, path: Rereadable, channel: Channel) -> AudioStream:
    """The audio of one line of a wav.scp."""
    location = parse_location(value)
    with blaming(f"key '{key}'"):
        if is_command(value):
            file = spooled(value)
        elif location.offset is None:
            file = path.open()
        else:
            with open_file(location.source) as archive, blaming(value):
                file = _extract(archive, location.offset)
    return decode(file, f"key '{key}': {value}", channel, piped=is_command(value))


def _extract(archive: Stream, offset: int) -> Stream:
    with reopened(archive) as view:
        view.seek(min(offset, file_size(archive)))
        data = _read_riff(view)
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with scratch_space():
        copy.write(data)
        copy.flush()
    return copy


def _read_riff(archive: Stream) -> bytes:
    """The WAV file at an archive's position, as Kaldi's `wav-copy` writes it."""
    head = read_exactly(archive, 8)
    if not head.startswith(b"RIFF"):
        raise IvcError("not WAV data; check the file, and its ark: or scp: prefix")
    return bytes(head + read_exactly(archive, int.from_bytes(head[4:], "little")))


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
                    _read_riff(view)

    def _open(self, key: str, offset: int, channel: Channel) -> AudioStream:
        return decode(_extract(self._file, offset), f"{self._source}: key '{key}'", channel)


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
    def decoded(recording: str, channel: Channel) -> DecodedRecording:
        return DecodedRecording(partial(openers[recording], channel))

    def open_segment(key: str, channel: Channel) -> AudioStream:
        segment = parse_segment(segments[key], key)
        if segment.channel is not None:
            channel = Channel(segment.channel)
        with lock:
            recording = decoded(segment.recording, channel)
        return recording.cut(segment, f"segment '{key}'")

    return [Utterance(key, key, partial(open_segment, key)) for key in segments]
