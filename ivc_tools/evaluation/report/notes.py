"""What the recipe's outputs know of themselves."""

from pathlib import Path
from typing import NamedTuple

from ivc_tools.errors import IvcError
from ivc_tools.io.text import read_entries
from ivc_tools.pipelines.recipe.delivery import OWNER


class Notes(NamedTuple):
    converted: str
    input: str | None = None
    target: str | None = None
    model: str | None = None
    method: str | None = None


def read_notes(place: str) -> Notes:
    """Of the recipe's --exp folder or an output of it. Any other place knows nothing."""
    folder = Path(place)
    if (folder / "converted" / OWNER).is_file():
        folder /= "converted"
    if not (folder / OWNER).is_file():
        return Notes(place)
    noted = {key: value for _, key, value in read_entries(folder / OWNER)}
    model = folder.resolve().parent / "model"
    return Notes(
        str(folder),
        noted.get("input"),
        noted.get("target"),
        str(model) if model.is_dir() else None,
        noted.get("method"),
    )


def agreed(systems: list[Notes], field: str) -> str:
    """The input or the target, of the systems that know theirs."""
    known = {getattr(each, field) for each in systems} - {None}
    if not known:
        raise IvcError(
            f"{systems[0].converted}: is no output of the recipe; give --input and --target"
        )
    if len(known) > 1:
        raise IvcError(f"the systems differ in their {field}; give --{field}")
    return str(known.pop())
