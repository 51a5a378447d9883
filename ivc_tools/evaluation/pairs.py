"""Lists of a source and a target speaker."""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.text import read_lines


class Pair(NamedTuple):
    source: str
    target: str


def read_pairs(path: str | Path, sources: Container[str], targets: Container[str]) -> list[Pair]:
    """A line has a source and its targets, between spaces or as a spreadsheet saves them."""
    pairs = []
    for number, line in read_lines(path):
        words = line.replace(",", " ").replace(";", " ").split()
        if not words or tuple(word.lower() for word in words) == Pair._fields:  # a header
            continue
        source, *own = words
        if not own or source in own:
            raise IvcError(f"{path}:{number}: is no pair; write a source and another speaker")
        unknown = [source] if source not in sources else [x for x in own if x not in targets]
        if unknown:
            raise IvcError(
                f"{path}:{number}: there is no speaker '{unknown[0]}'; "
                "check the name, and give each speaker a folder"
            )
        pairs += [Pair(source, target) for target in own]
    if not pairs:
        raise IvcError(f"{path}: is empty; write a source and its target on each line")
    return list(dict.fromkeys(pairs))
