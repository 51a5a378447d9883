"""Kaldi's text files: scp files, and tables such as utt2spk and spk2utt."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.specifiers import parse_location, split_specifier
from ivc_tools.io.streams import Stream, open_input

MAX_LINE_BYTES = 1 << 26

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def decode_lines(stream: Stream, name: str | Path, first: int = 1) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    for number, raw in enumerate(_raw_lines(stream, name), first):
        try:
            line = raw.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise IvcError(f"{name}:{number}: not UTF-8 text; save it as UTF-8") from None
        if _CONTROL.search(line):
            raise IvcError(f"{name}:{number}: holds a control character; save it as UTF-8 text")
        if line:
            yield number, line


def _raw_lines(stream: Stream, name: str | Path) -> Iterator[bytes]:
    while chunk := stream.readline(MAX_LINE_BYTES):
        if len(chunk) == MAX_LINE_BYTES:
            raise IvcError(f"{name}: has a line of over 64 MB; is this the right file?")
        yield from chunk.splitlines()


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """`decode_lines` of a path, `-`, `command |` or `ark:path`."""
    with open_input(split_specifier(path)[1] if isinstance(path, str) else path) as stream:
        yield from decode_lines(stream, path)


def read_fields(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its words."""
    return ((number, line.split()) for number, line in read_lines(path))


def split_entry(line: str, where: str, bare_keys: bool = False) -> tuple[str, str]:
    """A line's key, and the rest of it, which may be empty only with `bare_keys`."""
    key, *rest = line.split(maxsplit=1)
    if not rest and not bare_keys:
        raise IvcError(f"{where}: nothing follows '{key}'; write the key, a space and its value")
    return key, "".join(rest)


def read_entries(path: str | Path, bare_keys: bool = False) -> Iterator[tuple[str, str, str]]:
    """Each line's `file:line`, its key, which must be new, and the rest of it."""
    seen: dict[str, int] = {}
    for number, line in read_lines(path):
        where = f"{path}:{number}"
        key, value = split_entry(line, where, bare_keys)
        if seen.setdefault(key, number) != number:
            raise IvcError(f"{where}: duplicate key '{key}', as on line {seen[key]}; remove one")
        yield where, key, value


def read_sources(script: str | Path) -> set[str]:
    """The files and the commands that an scp points to."""
    return {parse_location(line.split(maxsplit=1)[-1]).source for _, line in read_lines(script)}


def read_map(path: str | Path) -> dict[str, str]:
    """A table of two columns, such as utt2spk."""
    table = {}
    for where, key, value in read_entries(path):
        if (columns := 1 + len(value.split())) != 2:
            raise IvcError(f"{where}: {columns} columns; write two a line, as in utt2spk")
        table[key] = value
    return table


def read_groups(path: str | Path) -> dict[str, list[str]]:
    """A table of keys and their members, such as spk2utt."""
    table = {}
    for where, key, value in read_entries(path):
        table[key] = members = value.split()
        if len(set(members)) < len(members):
            ordered = sorted(members)
            twice = next(a for a, b in pairwise(ordered) if a == b)
            raise IvcError(f"{where}: '{twice}' is listed twice; remove one")
    return table
