"""A statistic's 95% interval, by resampling groups of rows, and then the rows of each.

Rows of one group, such as a speaker pair's files or a listener's answers, are not independent.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ivc_tools.arrays import Floats, Ints

DRAWS = 1000


class Interval(NamedTuple):
    value: float | None = None
    low: float | None = None  # a single row gives no interval
    high: float | None = None


def interval_columns(names: Iterable[str]) -> list[str]:
    return [name + suffix for name in names for suffix in ("", "_low", "_high")]


def bootstrap(
    statistic: Callable[[Floats], Any], groups: Iterable[Sequence[Any] | Floats]
) -> Interval:
    """`statistic` takes rows, [N, ...], and gives None if they do not define it."""
    filled = [np.asarray(group, float) for group in groups if len(group)]
    if not filled or (value := statistic(rows := np.concatenate(filled))) is None:
        return Interval()
    if len(rows) == 1:
        return Interval(float(value))
    draws = (statistic(rows[drawn]) for drawn in _resample(np.array([*map(len, filled)])))
    low, high = np.quantile([each for each in draws if each is not None], [0.025, 0.975])
    return Interval(float(value), float(low), float(high))


def _resample(sizes: Ints) -> Iterator[Ints]:
    """The seed is fixed, so that every system meets the same draws."""
    rng, starts = np.random.default_rng(0), sizes.cumsum() - sizes
    for groups in (rng.integers(len(sizes), size=len(sizes)) for _ in range(DRAWS)):
        owners = groups.repeat(sizes[groups])
        yield starts[owners] + (rng.random(len(owners)) * sizes[owners]).astype(int)
