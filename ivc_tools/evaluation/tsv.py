"""Tables of results, as tab-separated text."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from ivc_tools.io.output import atomic_write

Row: TypeAlias = Sequence[object]


def format_tsv(rows: Iterable[Row]) -> str:
    """A value that does not exist, given as None, leaves its cell empty."""
    return "".join("\t".join(map(_cell, row)) + "\n" for row in rows)


def write_tsv(path: str, rows: Iterable[Row]) -> None:
    with atomic_write(path) as file:
        file.write(format_tsv(rows).encode(errors="replace"))


def _cell(value: object) -> str:
    if isinstance(value, str):
        # A name must not end its cell, open a quotation, or be a formula to a spreadsheet.
        text = re.sub(r"[^\S ]", " ", value)
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@", '"')) else text
    if isinstance(value, float | np.floating):
        return f"{value:.5g}"
    return "" if value is None else str(value)


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
