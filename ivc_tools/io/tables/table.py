"""Kaldi's tables: `open_table` reads an rspecifier, and `write_table` writes a wspecifier."""

import os
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias, TypeVar, cast, overload

from ivc_tools.arrays import Floats, Posteriors
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.output import is_device, open_output
from ivc_tools.io.specifiers import (
    is_command,
    is_plain_file,
    parse_location,
    parse_rspecifier,
    parse_wspecifier,
)
from ivc_tools.io.streams import Stream, file_size, open_file, open_input, reopened, spooled
from ivc_tools.io.tables.keys import SeenKeys, check_key, read_key
from ivc_tools.io.tables.origin import shared_origin, write_origin
from ivc_tools.io.tables.records import (
    Kind,
    Record,
    check_finite,
    encode_record,
    kind_of,
    read_record,
    select_ranges,
)
from ivc_tools.io.text import decode_lines, split_entry
from ivc_tools.progress import log

__all__ = ["Kind", "Table", "Writer", "open_table", "write_table"]

Value = TypeVar("Value", bound=Record, covariant=True)
Writer: TypeAlias = Callable[[str, Record], None]
_Entry: TypeAlias = tuple[str, int | str, Record | None]
"""A key; its offset in an archive, or its value in an scp; and its record, if read on the way."""

HELD_WHOLE_BYTES = 1 << 22


class Table(Generic[Value]):
    """Keys and their records, to iterate in file order or to look up."""

    def __init__(self, rspecifier: str, kind: Kind | None, once: bool) -> None:
        self.name = rspecifier
        self._kind = kind
        self._specifier = parse_rspecifier(rspecifier)
        source = self._specifier.source
        self._file = open_file(source) if is_plain_file(source) else None
        self._pipe_as_it_comes = once and not self._specifier.is_script
        self._pipe_used = False
        self._lock = threading.RLock()
        self._cursor: Generator[_Entry] | None = None
        self._index: dict[str, tuple[int | str, Record | None]] | None = None
        self._archive: tuple[str, Stream] | None = None  # the last that an scp pointed into
        if not self._file and source != "-" and not is_command(source) and not is_device(source):
            open_file(source)  # says why it cannot be read

    def __enter__(self) -> "Table[Value]":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_archive"):
            self.close()

    def close(self) -> None:
        for resource in (self._cursor, self._file, self._archive and self._archive[1]):
            if resource:
                resource.close()

    def __iter__(self) -> Iterator[tuple[str, Value]]:
        with closing(self._entries(self._pipe_as_it_comes)) as entries:
            for entry in entries:
                try:
                    value = self._value(*entry)
                except IvcError as error:
                    if not self._specifier.permissive:
                        raise
                    log(f"skipping {error}")
                else:
                    yield entry[0], value

    def __getitem__(self, key: str) -> Value:
        with self._lock:
            entry = self._find(key)
            if entry is None:
                raise IvcError(f"{self.name}: has no key '{key}'; make both from the same data")
            return self._value(*entry)

    @cached_property
    def origin(self) -> dict[str, str]:
        """What made the table, as told to `write_table`. It is empty for one from elsewhere."""
        sources = {self._specifier.source}
        if self._specifier.is_script:
            sources = set()
            for _, value, _ in self._entries():
                location = parse_location(str(value))
                if "," in (location.ranges or ""):
                    return {}  # some of the columns are no longer the same features
                sources.add(location.source)
        with blaming(self.name):
            return shared_origin(sorted(sources))

    def _find(self, key: str) -> _Entry | None:
        """Hold a small table whole. Read on in a large one while keys come in order, then index."""
        if self._index is None:
            if large := file_size(self._seekable()) > HELD_WHOLE_BYTES:
                self._cursor = self._cursor or self._entries()
                entry = next((entry for entry in self._cursor if entry[0] >= key), None)
                if entry and entry[0] == key:
                    return entry
            self._index = {
                name: (place, None if large else record) for name, place, record in self._entries()
            }
        return (key, *self._index[key]) if key in self._index else None

    def _seekable(self) -> Stream:
        with self._lock:
            if self._file is None:
                self._file = spooled(self._take_pipe())
            return self._file

    def _take_pipe(self) -> str:
        assert not self._pipe_used, f"{self.name} was opened to be read once"
        self._pipe_used = True
        return self._specifier.source

    def _entries(self, as_it_comes: bool = False) -> Generator[_Entry]:
        opened: AbstractContextManager[Stream]
        if as_it_comes and self._file is None:
            opened = open_input(self._take_pipe())
        else:
            opened = reopened(self._seekable())
        scan = self._scan_script if self._specifier.is_script else self._scan_archive
        with opened as stream, SeenKeys() as seen:
            for entry in scan(stream):
                with blaming(self.name):
                    seen.add(entry[0])
                yield entry

    def _scan_script(self, stream: Stream) -> Iterator[_Entry]:
        source = self._specifier.source
        for number, line in decode_lines(stream, source):
            yield *split_entry(line, f"{source}:{number}"), None

    def _scan_archive(self, stream: Stream) -> Iterator[_Entry]:
        seekable = stream.seekable()
        try:
            while key := read_key(stream):
                offset = stream.tell() if seekable else 0
                with blaming(f"key '{key}'"):
                    record = read_record(stream, self._kind)
                yield key, offset, record
        except IvcError as error:
            if not self._specifier.permissive:
                raise IvcError(f"{self.name}: {error}") from None
            log(f"skipping the rest of {self.name}: {error}")

    def _value(self, key: str, place: int | str, record: Record | None) -> Value:
        with blaming(f"{self.name}: key '{key}'"):
            if record is None:
                record = self._fetch(place)
            if self._kind not in (None, kind_of(record)):
                raise IvcError(
                    f"is a {kind_of(record)}, not a {self._kind}; check the order of the arguments"
                )
            check_finite(record)
        return cast(Value, record)

    def _fetch(self, place: int | str) -> Record:
        if isinstance(place, int):
            with reopened(self._seekable()) as stream:
                stream.seek(place)
                return read_record(stream, self._kind)
        location = parse_location(place)
        if location.offset is None:
            with open_input(location.source) as stream, blaming(place):
                record = read_record(stream, self._kind)
        else:
            with self._lock:
                stream = self._open_archive(location.source)
                with blaming(place):
                    stream.seek(min(location.offset, file_size(stream)))
                    record = read_record(stream, self._kind)
        return record if location.ranges is None else select_ranges(record, location.ranges)

    def _open_archive(self, path: str) -> Stream:
        if not self._archive or self._archive[0] != path:
            previous, self._archive = self._archive, (path, open_file(path))
            if previous:
                previous[1].close()
        return self._archive[1]


@overload
def open_table(
    rspecifier: str, kind: Literal["matrix", "vector"], *, once: bool = False
) -> Table[Floats]: ...
@overload
def open_table(
    rspecifier: str, kind: Literal["posterior"], *, once: bool = False
) -> Table[Posteriors]: ...
@overload
def open_table(
    rspecifier: str, kind: Kind | None = None, *, once: bool = False
) -> Table[Record]: ...
def open_table(rspecifier: str, kind: Kind | None = None, *, once: bool = False) -> Table[Any]:
    """Open a table. With `once`, a pipe is read as it comes, and not copied to disk first."""
    return Table(rspecifier, kind, once)


@contextmanager
def write_table(
    wspecifier: str, origin: Mapping[str, str] | None = None, *, compress: bool = False
) -> Iterator[Writer]:
    """Yield `write(key, record)`. Files appear only if the block ends well."""
    specifier = parse_wspecifier(wspecifier)
    with ExitStack() as stack:
        # The scp is opened first so that it appears last, when its archive is in place.
        script = stack.enter_context(open_output(specifier.script)) if specifier.script else None
        archive = stack.enter_context(open_output(specifier.archive))
        seen = stack.enter_context(SeenKeys())

        def write(key: str, record: Record) -> None:
            with blaming(wspecifier):
                check_key(key)
                seen.add(key)
                with blaming(f"key '{key}'"):
                    data = encode_record(record, specifier.text, compress)
            archive.write(f"{key} ".encode())
            if script:
                script.write(os.fsencode(f"{key} {specifier.archive}:{archive.tell()}\n"))
            archive.write(data)

        yield write
        if script:
            script.flush()
        archive.flush()
        if not is_command(specifier.archive) and not is_device(specifier.archive):
            write_origin(specifier.archive, archive.name, origin or {})
