"""Pairing two speakers' frames with no text in common."""

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import nearest, optimal_transport, ridge
from ivc_tools.conversion.methods.refined.frames import REACH, EnvelopeFrames

WARPS = np.arange(-8, 9) / 50  # to ±0.16, which scales the low formants by 1.4

_ORDER = 20  # cepstra: enough for the phoneme
_LOUDNESS_WEIGHT = 0.4  # of c0, which would otherwise decide every match
_VOICING_WEIGHT = 1.5
_ROUNDS = 8
_WARP_FRAMES = 800  # of each speaker are enough to compare warps
_PENALTY = 10.0
_VARIANCE_FLOOR = 1e-3


def warp_costs(source: EnvelopeFrames, target: EnvelopeFrames, band: Band) -> Floats:
    """For each of `WARPS`, the log distance between the two speakers' nearest voiced frames."""
    cosines = band.cosines(_ORDER)[:, 1:]
    x, y = (each.envelopes[each.voiced] for each in (source, target))
    if min(len(x), len(y)) < 2:
        return np.zeros(len(WARPS))
    x, y = (each[:: len(each) // _WARP_FRAMES + 1] for each in (x, y))
    goal, costs = _standardise(y @ cosines), []
    for alpha in WARPS:
        moved = _standardise(band.warp(x, alpha) @ cosines)
        forward, backward = nearest(moved, goal)
        there, back = moved - goal[forward], goal - moved[backward]
        costs.append(np.log(np.square(there).mean() + np.square(back).mean() + 1e-6))
    return np.array(costs)


def pair_frames(source: EnvelopeFrames, target: EnvelopeFrames, band: Band) -> tuple[Ints, Ints]:
    """Rows of `source` and of `target` that hold the same sounds, by INCA.

    Each round pairs nearest neighbours in both directions, fits a linear map to those pairs, and
    gives the mapped frames the target's covariance again, so that they do not shrink to the mean.
    """
    cosines = band.cosines(_ORDER)
    xs, ys = (each.in_context(cosines, (0, -REACH, REACH)) for each in (source, target))
    xs, ys = xs - xs[0].mean(axis=0), ys - ys[0].mean(axis=0)
    x, y = xs[0], ys[0]
    goal, moved = _keys(ys, target), xs
    for left in reversed(range(_ROUNDS)):
        keys = _keys(moved @ optimal_transport(moved[0], y, _VARIANCE_FLOOR), source)
        step = 2 if left else 1  # half of the frames will do, until the last round
        here, there = (np.arange(len(each))[::step] for each in (x, y))
        forward, backward = nearest(keys[here], goal[there])
        rows = np.concatenate([here, here[backward]])
        partners = np.concatenate([there[forward], there])
        moved = xs @ ridge(x[rows], y[partners], _PENALTY)
    return rows, partners


def _standardise(cepstra: Floats) -> Floats:
    centred = cepstra - cepstra.mean(axis=0)
    return np.asarray(centred / (centred.std() + 1e-6))


def _keys(context: Floats, frames: EnvelopeFrames) -> Floats:
    weighted = context.copy()
    weighted[..., 0] *= _LOUDNESS_WEIGHT
    voicing = np.float32(_VOICING_WEIGHT) * frames.voiced
    return np.column_stack([*weighted, voicing])
