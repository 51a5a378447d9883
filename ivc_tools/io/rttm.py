"""NIST's RTTM, in which diarisation tools say who speaks when."""

import math

from ivc_tools.conversion.anonymity.turns import Turn
from ivc_tools.errors import IvcError
from ivc_tools.io.text import read_fields

_FORM = "SPEAKER recording 1 start duration <NA> <NA> name <NA> <NA>"


def read_rttm(path: str) -> dict[str, list[Turn]]:
    """Each recording's turns. Comments, and lines of other types, are passed over."""
    turns: dict[str, list[Turn]] = {}
    for number, fields in read_fields(path):
        if fields[0].upper() == "SPEAKER":
            turn = _turn(fields, f"{path}:{number}")
            if turn.end > turn.start:
                turns.setdefault(fields[1], []).append(turn)
    if not turns:
        raise IvcError(f"{path}: holds no turn; write each as: {_FORM}")
    return turns


def _turn(fields: list[str], where: str) -> Turn:
    try:
        _, _, _, start, duration, _, _, speaker, *rest = fields
        turn = Turn(float(start), float(start) + float(duration), speaker)
    except ValueError:
        raise IvcError(f"{where}: write it as: {_FORM}, with times such as 1.25") from None
    if len(rest) > 2:
        raise IvcError(f"{where}: has {len(fields)} columns; write names without spaces")
    if not 0 <= turn.start <= turn.end < math.inf:
        raise IvcError(f"{where}: its start and its duration must be seconds, from 0")
    return turn
