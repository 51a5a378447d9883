"""Names that tell nothing of the ones that they replace."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.errors import IvcError
from ivc_tools.io.datadir.utterances import Utterance

_BYTES = 8  # ten million names of this length are unlikely to hold two alike


def new_names(utterances: Iterable[Utterance], secret: Secret, separator: str) -> dict[str, str]:
    """By key. They start with a speaker's only where the voices link their utterances anyway."""

    def new_name(utterance: Utterance) -> str:
        speaker = secret.digest("speaker", utterance.speaker)[:_BYTES].hex()
        name = secret.digest("name", f"{utterance.speaker} {utterance.key}")[:_BYTES].hex()
        return speaker + separator + name if secret.lasting else name

    return {each.key: new_name(each) for each in utterances}


def require_nothing_else(folder: Path, outputs: Collection[Path]) -> None:
    """Whatever else lies there would be shared under its own name."""
    ours = {*outputs, *(parent for each in outputs for parent in each.parents)}
    if stray := next((path for path in folder.rglob("*") if path not in ours), None):
        raise IvcError(f"{folder}: already holds {stray.relative_to(folder)}; name a new folder")


def hide_order(folder: Path) -> None:
    """The times of the files would sort them as their originals were sorted."""
    for path in sorted(folder.rglob("*")):
        os.utime(path)
