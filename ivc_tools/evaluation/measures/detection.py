"""How well scores tell target trials from the others. A score at the threshold is accepted."""

from functools import cached_property

import numpy as np

from ivc_tools.arrays import Bools, Floats
from ivc_tools.errors import IvcError


class Detection:
    def __init__(self, scores: Floats, is_target: Bools) -> None:
        self.targets, self.nontargets = np.sort(scores[is_target]), np.sort(scores[~is_target])
        if not len(self.targets) or not len(self.nontargets):
            kind = "nontarget" if len(self.targets) else "target"
            raise IvcError(f"has no {kind} trial; error rates need both kinds")

    def false_alarms(self, thresholds: Floats) -> Floats:
        count = len(self.nontargets)
        return (count - np.searchsorted(self.nontargets, thresholds)) / count

    @cached_property
    def curve(self) -> tuple[Floats, Floats]:
        """The miss and false alarm rates at every threshold, from accepting all to none."""
        thresholds = np.append(np.union1d(self.targets, self.nontargets), np.inf)
        misses = np.searchsorted(self.targets, thresholds) / len(self.targets)
        return misses, self.false_alarms(thresholds)

    @cached_property
    def equal_error(self) -> tuple[float, float]:
        """The EER and its threshold.

        As in Kaldi, targets are given up from the lowest, until no fewer are missed than falsely
        accepted.
        """
        thresholds = np.append(self.targets, np.nextafter(self.nontargets[-1], np.inf))
        misses = np.arange(len(thresholds)) / len(self.targets)
        first = np.argmax(self.false_alarms(thresholds) <= misses)
        return float(misses[first]), float(thresholds[first])

    def min_dcf(self, p_target: float, c_miss: float = 1.0, c_fa: float = 1.0) -> float:
        """The least detection cost, as a share of that of always giving the cheaper answer."""
        misses, false_alarms = self.curve
        miss_cost, false_alarm_cost = c_miss * p_target, c_fa * (1 - p_target)
        least = np.min(miss_cost * misses + false_alarm_cost * false_alarms)
        return float(least / min(miss_cost, false_alarm_cost))
