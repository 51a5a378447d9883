"""Optimal-transport maps that restore the target's mean and covariance after averaging."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import optimal_transport
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames

_ORDER = 32
_VARIANCE_FLOOR = 0.02
_FEWEST = 40  # frames; with fewer of either speaker, a covariance means nothing


@dataclass(frozen=True, eq=False)
class TransportMap:
    """One affine map for unvoiced frames, and one for voiced frames."""

    matrices: Floats  # [2, points, points]
    offsets: Floats  # [2, points]

    def apply(self, frames: EnvelopeFrames) -> EnvelopeFrames:
        unvoiced, voiced = frames.envelopes @ self.matrices + self.offsets[:, None]
        return frames.with_envelopes(np.where(frames.voiced[:, None], voiced, unvoiced))


def fit_transport(
    converted: EnvelopeFrames, target: EnvelopeFrames, band: Band, strength: float = 1.0
) -> TransportMap:
    """Fit to the source's enrollment frames, converted as far as this step."""
    cosines = band.cosines(_ORDER)
    points, order = cosines.shape
    matrices = np.stack([np.eye(points, dtype=np.float32)] * 2)
    offsets = np.zeros((2, points), np.float32)
    for voiced in (0, 1):
        x, y = (each.envelopes[each.voiced == voiced] for each in (converted, target))
        if min(len(x), len(y)) >= _FEWEST:
            change = optimal_transport(x @ cosines, y @ cosines, _VARIANCE_FLOOR) - np.eye(order)
            matrices[voiced] += strength * cosines @ change @ cosines.T
            offsets[voiced] = y.mean(axis=0) - x.mean(axis=0) @ matrices[voiced]
    return TransportMap(matrices, offsets)
