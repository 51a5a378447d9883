"""Kaldi's trial lists and score files. They run to millions of lines, so they go by in blocks."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.errors import IvcError
from ivc_tools.io.specifiers import split_specifier
from ivc_tools.io.streams import open_input
from ivc_tools.io.text import MAX_LINE_BYTES, decode_lines

Value = TypeVar("Value")

BLOCK_BYTES = 1 << 17
LABELS = {"target": True, "nontarget": False}

_ORDINARY = bytes(range(0x20, 0x7F)) + b"\t\n"


@dataclass(frozen=True)
class Block:
    """Some lines of a file, as columns of words."""

    path: str
    numbers: Sequence[int]
    columns: Sequence[Sequence[str]]

    def parse(self, column: int, parse: Callable[[str], Value], fault: str) -> list[Value]:
        """A column's values. A word that has none is reported as `'word' fault`."""
        values: list[Value] = []
        try:
            values.extend(map(parse, self.columns[column]))
        except (KeyError, ValueError):
            number, word = self.numbers[len(values)], self.columns[column][len(values)]
            raise IvcError(f"{self.path}:{number}: '{word}' {fault}") from None
        return values


def read_blocks(path: str, widths: Collection[int], form: str) -> Iterator[Block]:
    """A file whose lines have one of `widths` words. A block has the columns that all share."""
    first, empty = 1, True
    with open_input(split_specifier(path)[1]) as stream:
        while data := stream.read(BLOCK_BYTES):
            data += stream.readline(MAX_LINE_BYTES)
            columns = _regular_columns(data)
            if len(columns) in widths:
                block = Block(path, range(first, first + len(columns[0])), columns)
            else:
                block = _line_by_line(path, data, first, widths, form)
            if block.numbers:
                empty = False
                yield block
            first += data.count(b"\n")
    if empty:
        raise IvcError(f"{path}: is empty; write {form} on each line")


def _regular_columns(data: bytes) -> list[list[str]]:
    """The columns of ASCII lines that all have equally many words. Other text gives none."""
    if data.translate(None, _ORDINARY) or not data.endswith(b"\n"):
        return []
    words = data.replace(b"\n", b" \0 ").decode().split()
    step, lines = words.index("\0") + 1, data.count(b"\n")
    if len(words) != step * lines or words[step - 1 :: step].count("\0") != lines:
        return []
    return [words[column::step] for column in range(step - 1)]


def _line_by_line(path: str, data: bytes, first: int, widths: Collection[int], form: str) -> Block:
    rows = {number: line.split() for number, line in decode_lines(io.BytesIO(data), path, first)}
    for number, words in rows.items():
        if len(words) not in widths:
            raise IvcError(f"{path}:{number}: has {len(words)} columns; write {form}")
    return Block(path, list(rows), list(zip(*rows.values(), strict=False)))


def score_lines(
    path: str, speakers: Iterable[str], tests: Iterable[str], score: Callable[[Ints, Ints], Floats]
) -> Iterator[bytes]:
    """The score file for a trial list. `score` takes places among `speakers` and `tests`."""
    speaker_at = {key: place for place, key in enumerate(speakers)}.__getitem__
    test_at = {key: place for place, key in enumerate(tests)}.__getitem__
    for block in read_blocks(path, (2, 3), "SPEAKER UTTERANCE [target|nontarget]"):
        scores = score(
            np.array(block.parse(0, speaker_at, "is not enrolled; add it to ENROLL_SPK2UTT")),
            np.array(block.parse(1, test_at, "has no i-vector; add it to IVECTORS")),
        )
        cells: list[object] = [None] * (3 * len(scores))
        cells[0::3], cells[1::3], cells[2::3] = *block.columns[:2], scores.tolist()
        yield ("%s %s %.4f\n" * len(scores) % tuple(cells)).encode()


def read_labelled_scores(scores: str, trials: str | None) -> tuple[Floats, Bools]:
    """Scores, and which are of target trials. Without `trials`, the labels are in `scores`."""
    values: list[float] = []
    labels: list[bool] = []
    if trials is None:
        for block in read_blocks(scores, (2,), "SCORE target|nontarget, or else give TRIALS"):
            values += _scores(block, 0)
            labels += _labels(block, 1)
    else:
        scored: dict[str, float] = {}
        for block in read_blocks(scores, (3,), "SPEAKER UTTERANCE SCORE"):
            for key, value, number in zip(
                _keys(block), _scores(block, 2), block.numbers, strict=True
            ):
                if scored.setdefault(key, value) != value:
                    raise IvcError(f"{scores}:{number}: a second score for '{key}'; remove one")
        for block in read_blocks(trials, (3,), "SPEAKER UTTERANCE target|nontarget"):
            labels += _labels(block, 2)
            keys = Block(trials, block.numbers, [_keys(block)])
            values += keys.parse(0, scored.__getitem__, f"is not in {scores}; score this list")
    return np.array(values), np.array(labels)


def _keys(block: Block) -> list[str]:
    return list(map(" ".join, zip(*block.columns[:2], strict=True)))


def _labels(block: Block, column: int) -> list[bool]:
    return block.parse(column, LABELS.__getitem__, "is no label; write target or nontarget")


def _scores(block: Block, column: int) -> list[float]:
    def finite(word: str) -> float:
        if not abs(value := float(word)) < np.inf:
            raise ValueError
        return value

    return block.parse(column, finite, "is no finite score; check the order of the arguments")
