"""Many short arrays laid end to end, so that one call of NumPy serves them all."""

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.dsp.sampling import smoothing_weights


class Runs:
    """Where each run lies in such an array. None is empty."""

    def __init__(self, lengths: Ints) -> None:
        self.lengths, self.lasts = lengths, lengths.cumsum() - 1
        self.firsts = self.lasts + 1 - lengths
        self.steps = np.arange(lengths.sum()) - self.firsts.repeat(lengths)  # from each one's start

    def spread(self, values: Floats | Ints) -> Floats:
        """One value a run, at each of its places."""
        return np.asarray(values.repeat(self.lengths))

    def sums_before(self, values: Floats) -> Floats:
        """At each place, the sum of its run's earlier values."""
        sums = values.cumsum() - values
        return np.asarray(sums - self.spread(sums[self.firsts]))

    def smooth(self, values: Floats, reach: int) -> Floats:
        """As `sampling.smooth` does to each run."""
        around = np.arange(-reach, reach + 1)[:, None] + np.arange(len(values))
        held = around.clip(self.spread(self.firsts), self.spread(self.lasts))
        return np.asarray(smoothing_weights(reach) @ values[held])
