"""Measurements with one value a speaker pair, and their means with intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import stdtrit

from ivc_tools.arrays import Floats
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.tsv import Row

Condition: TypeAlias = tuple[str | int, ...]

EVERYONE, WOMEN = "all", "women"


class Estimate(NamedTuple):
    """A mean, and its 95% interval by Student's t. A single pair gives no interval."""

    mean: float
    low: float | None
    high: float | None
    pairs: int


def estimate(values: Floats) -> Estimate:
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Estimate(mean, None, None, count)
    reach = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / np.sqrt(count))
    return Estimate(mean, mean - reach, mean + reach, count)


@dataclass(frozen=True, eq=False)
class Results:
    factors: Sequence[str]  # what each place of a condition stands for
    values: dict[Condition, Floats]  # [pairs]
    pairs: Sequence[Pair]
    women: set[str]

    @property
    def groups(self) -> dict[str, list[int]]:
        """All the pairs, and those of two women if they are some but not all."""
        female = [n for n, pair in enumerate(self.pairs) if self.women.issuperset(pair)]
        everyone = {EVERYONE: list(range(len(self.pairs)))}
        return everyone | {WOMEN: female} if 0 < len(female) < len(self.pairs) else everyone

    def levels(self, factor: str) -> list[int]:
        """The values that a numeric factor takes."""
        return sorted({int(condition[self.factors.index(factor)]) for condition in self.values})

    def of(self, group: str, *condition: str | int) -> Floats:
        return self.values[condition][self.groups[group]]

    def summary(self) -> Iterator[Row]:
        yield "speakers", *self.factors, *Estimate._fields
        for group in self.groups:
            for condition in self.values:
                yield group, *condition, *estimate(self.of(group, *condition))

    def by_pair(self) -> Iterator[Row]:
        yield "source", "target", *self.factors, "value"
        for n, pair in enumerate(self.pairs):
            yield from ((*pair, *condition, each[n]) for condition, each in self.values.items())
