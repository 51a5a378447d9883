"""Kaldi's names for tables (`ark,t:-`) and for the places that an scp points to (`a.ark:17`)."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ivc_tools.errors import IvcError

READ_OPTIONS = {"b", "t", "o", "no", "p", "np", "s", "ns", "cs", "ncs", "bg"}
WRITE_OPTIONS = {"b", "t", "f", "nf", "p"}

_SPECIFIER = re.compile(r"((?:\w+, ?)*(?:ark|scp)(?:, ?\w+)*):(.*)", re.DOTALL)
_LOCATION = re.compile(r"(.+?)(?::([0-9]{1,18}))?(?:\[([0-9:, ]*)\])?", re.DOTALL)


@dataclass(frozen=True)
class ReadSpecifier:
    source: str  # a path, `-` or `command |`
    is_script: bool
    permissive: bool


@dataclass(frozen=True)
class WriteSpecifier:
    archive: str  # a path, `-` or `| command`
    script: str | None
    text: bool


@dataclass(frozen=True)
class Location:
    """The value of an scp line: `source`, `source:offset` or `source:offset[ranges]`."""

    source: str
    offset: int | None = None
    ranges: str | None = None


def is_command(name: str) -> bool:
    """Whether `name` is `command |` or `| command`. The name of a file that exists never is."""
    piped = name.rstrip().endswith("|") or name.lstrip().startswith("|")
    return piped and not os.path.lexists(name)


def is_plain_file(name: str) -> bool:
    """Whether `name` is a file that can be read twice, unlike a command, a FIFO or `-`."""
    return name != "-" and not is_command(name) and Path(name).is_file()


def require_nameable(folder: Path) -> None:
    """Refuse a folder whose files `ark,scp:` and an scp could not name."""
    if re.search(r"[,|\t\n]", str(folder)):
        raise IvcError(
            f"{folder}: a table specifier cannot hold a comma, a tab or '|'; give another folder"
        )


def split_specifier(specifier: str) -> tuple[list[str], str]:
    """The words before the colon, which a bare path lacks, and what follows them."""
    match = _SPECIFIER.fullmatch(specifier)
    if match:
        return match[1].replace(" ", "").split(","), match[2].strip()
    return [], specifier


def parse_rspecifier(specifier: str) -> ReadSpecifier:
    words, source = _checked(specifier, READ_OPTIONS)
    if "ark" in words and "scp" in words:
        raise IvcError(f"{specifier}: a table is read from ark: or from scp:, not from both")
    is_script = "scp" in words if words else source.endswith(".scp")
    return ReadSpecifier(source, is_script, "p" in words)


def parse_wspecifier(specifier: str) -> WriteSpecifier:
    words, target = _checked(specifier, WRITE_OPTIONS)
    forms = [word for word in words if word in ("ark", "scp")]
    if forms == ["ark"] or not (forms or target.endswith(".scp")):
        return WriteSpecifier(target, None, "t" in words)
    archive, _, script = target.partition(",")
    if forms != ["ark", "scp"] or not archive or not script:
        raise IvcError(f"{specifier}: an scp needs an archive; write ark,scp:FILE.ark,FILE.scp")
    if archive == "-" or is_command(archive):
        raise IvcError(f"{specifier}: an scp cannot point into a pipe; name a file for the archive")
    return WriteSpecifier(archive, script, "t" in words)


def parse_location(value: str) -> Location:
    match = _LOCATION.fullmatch(value)
    assert match, "an scp value is never empty"
    source, offset, ranges = match.groups()
    return Location(source, int(offset) if offset else None, ranges)


def _checked(specifier: str, options: set[str]) -> tuple[list[str], str]:
    words, name = split_specifier(specifier)
    for word in words:
        if word not in options | {"ark", "scp"}:
            known = ", ".join(sorted(options))
            raise IvcError(f"{specifier}: '{word}' is not an option here; use any of {known}")
    if not name:
        raise IvcError(f"'{specifier}' names no file; write it as ark:FILE or ark:-")
    return words, name
