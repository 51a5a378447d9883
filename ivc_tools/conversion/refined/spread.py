"""Restoring the target's mean and covariance, which every average of frames shrinks."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.refined.algebra import transport
from ivc_tools.conversion.refined.band import Band
from ivc_tools.conversion.refined.frames import Frames

_ORDER = 32
_VARIANCE_FLOOR = 0.02
_FEWEST = 40  # frames; with fewer of either speaker, a covariance means nothing


@dataclass(frozen=True, eq=False)
class Spread:
    """One affine map for unvoiced frames, and one for voiced frames."""

    matrices: Floats  # [2, points, points]
    offsets: Floats  # [2, points]

    def restore(self, frames: Frames) -> Frames:
        unvoiced, voiced = frames.envelopes @ self.matrices + self.offsets[:, None]
        return Frames(np.where(frames.voiced[:, None], voiced, unvoiced), frames.f0)


def fit_spread(converted: Frames, target: Frames, band: Band, strength: float = 1.0) -> Spread:
    """Fit to the source's enrolment frames, converted as far as this step."""
    cosines = band.cosines(_ORDER)
    points, order = cosines.shape
    matrices = np.stack([np.eye(points, dtype=np.float32)] * 2)
    offsets = np.zeros((2, points), np.float32)
    for voiced in (0, 1):
        ours, theirs = (each.envelopes[each.voiced == voiced] for each in (converted, target))
        if min(len(ours), len(theirs)) >= _FEWEST:
            change = transport(ours @ cosines, theirs @ cosines, _VARIANCE_FLOOR) - np.eye(order)
            matrices[voiced] += strength * cosines @ change @ cosines.T
            offsets[voiced] = theirs.mean(axis=0) - ours.mean(axis=0) @ matrices[voiced]
    return Spread(matrices, offsets)
