"""A listening test's questions, as the Voice Conversion Challenge asks them, and its answers."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.bootstrap import bootstrap, interval_columns
from ivc_tools.evaluation.tsv import Row
from ivc_tools.io.text import read_lines

NATURALNESS, SIMILARITY = "naturalness", "similarity"
SCALES = {  # from 1 upward
    NATURALNESS: ("Bad", "Poor", "Fair", "Good", "Excellent"),
    SIMILARITY: (
        "Different, absolutely sure",
        "Different, not sure",
        "Same, not sure",
        "Same, absolutely sure",
    ),
}
LEAST_SAME = 3

_TSV_OR_CSV = "[!.]*.[tTcC][sS][vV]"


class Trial(NamedTuple):
    listener: str
    system: str
    sentence: str
    question: str


COLUMNS = (*Trial._fields, "answer")


def read_answers(places: Iterable[str]) -> dict[Trial, int]:
    """Files, or folders of them. An answer that was saved twice counts once."""
    answers: dict[Trial, int] = {}
    for place in places:
        paths = Path(place).glob(_TSV_OR_CSV) if Path(place).is_dir() else [Path(place)]
        rows = [row for path in sorted(paths) for row in _read(path)]
        if not rows:
            raise IvcError(f"{place}: holds no answers; give the files that the page saved")
        for where, trial, answer in rows:
            if answers.setdefault(trial, answer) != answer:
                raise IvcError(f"{where}: {trial.listener} gave this another answer; remove one")
    return answers


def _read(path: Path) -> Iterator[tuple[str, Trial, int]]:
    """The separator is the header's, since a spreadsheet may have saved the file again."""
    header: list[str] = []
    separator = ""
    for number, line in read_lines(path):
        where, separator = f"{path}:{number}", separator or max("\t,;", key=line.count)
        if len(line) > csv.field_size_limit():
            raise IvcError(f"{where}: is far too long for an answer; is this the right file?")
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        if not any(cells) or [cell.lower() for cell in cells] == header:
            continue
        if not header:
            header = [cell.lower() for cell in cells]
            if not set(COLUMNS) <= set(header):
                raise IvcError(f"{where}: lacks the header of answers: {', '.join(COLUMNS)}")
            continue
        row = dict(zip(header, cells, strict=False))
        if empty := [each for each in COLUMNS if not row.get(each)]:
            raise IvcError(f"{where}: has no {empty[0]}; fill it in, or remove the row")
        listener, system, sentence, question, answer = (row[each] for each in COLUMNS)
        if not (scale := SCALES.get(question := question.lower())):
            raise IvcError(f"{where}: the question is '{question}'; write {' or '.join(SCALES)}")
        if not re.fullmatch(rf"[1-{len(scale)}](\.0)?", answer):
            raise IvcError(f"{where}: the answer is '{answer}'; write one from 1 to {len(scale)}")
        yield where, Trial(listener, system, sentence, question), int(answer[0])


def sum_up(answers: dict[Trial, int]) -> Iterator[Row]:
    """A row a system. `same` is the share of pairs heard as one speaker, surely or not."""
    systems: dict[str, dict[str, dict[str, list[int]]]] = {}  # by question, and by listener
    for trial, answer in sorted(answers.items()):
        questions = systems.setdefault(trial.system, {question: {} for question in SCALES})
        questions[trial.question].setdefault(trial.listener, []).append(answer)
    yield "system", "listeners", "answers", *interval_columns([NATURALNESS, SIMILARITY, "same"])
    for system, questions in sorted(systems.items()):
        natural, similar = questions[NATURALNESS], questions[SIMILARITY]
        yield (
            system,
            len(natural | similar),
            sum(map(len, [*natural.values(), *similar.values()])),
            *bootstrap(np.mean, natural.values()),
            *bootstrap(np.mean, similar.values()),
            *bootstrap(lambda points: np.mean(points >= LEAST_SAME), similar.values()),
        )
