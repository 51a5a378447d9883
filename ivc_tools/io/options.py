"""Options in Kaldi's manner: a script's, and files of them, which are only ever read as data."""

import re
from collections.abc import Sequence
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.text import read_lines

_OPTION = re.compile(
    r"""
    (?: -- | (?= [\w-]+ \s* = ) )  # the dashes may be left out where a value follows
    (?P<name> \w [\w-]* ) \s*
    (?: (?P<equals> = ) \s*
        (?: "(?P<double> [^"]* )" \s* | '(?P<single> [^']* )' \s* | (?P<bare> [^#]* ) )
    )?
    (?: \# .* )?
    """,
    re.VERBOSE,
)


def read_options(path: str | Path) -> list[str]:
    """Each line's `--name=value` or `--name`, without quotes and `#` comments."""
    options = []
    for number, line in read_lines(path):
        if line.startswith("#"):
            continue
        match = _OPTION.fullmatch(line)
        if not match or re.search(r"\s--\w", match["bare"] or ""):
            text = line.partition("#")[0].strip()
            raise IvcError(
                f"{path}:{number}: '{text}' is not an option; write one --name=value a line"
            )
        value = match["double"] or match["single"] or (match["bare"] or "").strip()
        options.append(f"--{match['name']}{match['equals'] or ''}{value}")
    return options


def split_options(args: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """A script's leading `--name value` or `--name=value` options, and its other arguments."""
    options, rest = [], list(args)
    while rest and rest[0].startswith("--"):
        name, equals, value = rest.pop(0).partition("=")
        if not equals:
            if not rest or rest[0].startswith("--"):
                raise IvcError(f"{name} has no value; see --help")
            value = rest.pop(0)
        options.append((name[2:].replace("_", "-"), value))
    return options, rest
