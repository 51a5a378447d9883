"""Voice and mapping files. The registry says which classes they may hold."""

from pathlib import Path
from typing import Any

from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.conversion.voice import Voice
from ivc_tools.io.models.stored import load


def load_voice(path: str | Path) -> Voice:
    """Parts for methods that this installation lacks are left out."""

    def part_types(fields: dict[str, Any]) -> dict[str, Any]:
        known = (name for name in fields["parts"]["fields"] if name in METHODS)
        return {"parts": {name: find_method(name).part for name in known}}

    return load(path, Voice, part_types)


def load_mapping(path: str | Path) -> Mapping:
    return load(path, Mapping, lambda x: {"transform": find_method(x["method"]).transform})
