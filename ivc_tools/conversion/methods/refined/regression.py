"""A mixture of linear regressions, from a warped source frame to the target's envelope."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import BLOCK, Search, kmeans, ridge
from ivc_tools.conversion.methods.refined.frames import REACH, EnvelopeFrames

_ORDER = 20  # cepstra that are mapped; finer detail is the source's own, and keeps it natural
_MOTION_ORDER = 8  # cepstra whose slope and curvature are inputs too
# The weights put each input on the scale of a cepstrum, for the clusters and the penalties.
_LOUDNESS_WEIGHT = 0.4
_VOICING_WEIGHT = 3.0
_PITCH_WEIGHT = 2.0
_BIAS_WEIGHT = 3.0
_CLUSTERS = 32
_CLUSTER_VARIANCE = 4.0
_PENALTY = 10.0  # draws the global map toward no change
_LOCAL_PENALTY = 100.0  # draws each cluster's map toward the global one


@dataclass(frozen=True, eq=False)
class Regression:
    mean: Floats  # [points], of the source
    centres: Floats  # [K, inputs - 2]
    maps: Floats  # [K, inputs, points]

    def predict(self, frames: EnvelopeFrames, band: Band, pitch_centre: float) -> Floats:
        """The target's smooth envelopes at the frames' pitch, [T, points]."""
        inputs = _inputs(frames, band, self.mean, pitch_centre)
        posteriors = Search(self.centres, _CLUSTER_VARIANCE).posteriors(inputs[:, :-2])
        output, maps = liftered(frames.envelopes, band), self.maps.reshape(-1, len(self.mean))
        for start in range(0, len(output), BLOCK):
            some = slice(start, start + BLOCK)
            weighted = np.einsum("tk,ti->tki", posteriors[some], inputs[some])
            output[some] += weighted.reshape(-1, len(maps)) @ maps
        return output


def liftered(envelopes: Floats, band: Band) -> Floats:
    """The low-order cepstral part of the envelopes, which the regression replaces."""
    cosines = band.cosines(_ORDER)
    return envelopes @ cosines @ cosines.T


def fit_regression(
    source: EnvelopeFrames, rows: Ints, partners: EnvelopeFrames, band: Band, pitch_centre: float
) -> Regression:
    """Fit to the pairs of `source[rows]` and `partners`.

    The pitch input is the partner's, so the map learns how the target's lowest harmonics go with
    the target's F0.
    """
    mean = source.envelopes.mean(axis=0)
    inputs = _inputs(source, band, mean, pitch_centre)[rows]
    inputs[:, -2] = _PITCH_WEIGHT * partners.log_pitch(pitch_centre) * source.voiced[rows]
    change = partners.envelopes - liftered(source.envelopes, band)[rows]
    overall = ridge(inputs, change, _PENALTY)
    left = change - inputs @ overall
    centres = kmeans(inputs[::3, :-2], _CLUSTERS)
    maps = []
    for posterior in Search(centres, _CLUSTER_VARIANCE).posteriors(inputs[:, :-2]).T:
        near = posterior > 0.01
        maps.append(overall + ridge(inputs[near], left[near], _LOCAL_PENALTY, posterior[near]))
    return Regression(mean, centres, np.stack(maps))


def _inputs(frames: EnvelopeFrames, band: Band, mean: Floats, pitch_centre: float) -> Floats:
    """Cepstra, their motion and voicing, which choose the cluster; then pitch and a constant."""
    cosines = band.cosines(_ORDER)
    context = frames.in_context(cosines, (-REACH, 0, REACH)) - mean @ cosines
    context[..., 0] *= _LOUDNESS_WEIGHT
    before, now, after = context[..., :_MOTION_ORDER]
    columns = [
        context[1],
        (after - before) / 2,
        (after + before) / 2 - now,
        _VOICING_WEIGHT * frames.voiced,
        _PITCH_WEIGHT * frames.log_pitch(pitch_centre),
        np.full(len(frames), _BIAS_WEIGHT),
    ]
    return np.column_stack(columns).astype(np.float32)
