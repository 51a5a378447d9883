"""A speaker's frames as statistics, from which what was said cannot be put back together.

Frames in order are speech, and so are shuffled ones: each is so like its neighbours that they can
be chained again. So a voice keeps only the count, the mean and the leading principal axes of each
cluster of like frames. Learning draws frames that have those statistics, and were never spoken.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import closest
from ivc_tools.conversion.methods.refined.exemplars import search_keys
from ivc_tools.conversion.methods.refined.frames import REACH, EnvelopeFrames, require_envelopes
from ivc_tools.errors import IvcError

_FRAMES_A_CLUSTER = 16  # with half as many, words start to come back
_FEWEST = 8  # frames; a smaller cluster is shared out among the others
_ROUNDS = 6
_RANK = 8  # or half the frames, if that is less: all their axes would give them back exactly
_MOTION_ORDER = 24


@dataclass(frozen=True, eq=False)
class Clusters:
    """Of vectors that hold ln F0, an envelope, and the cepstra of its motion before and after."""

    counts: Ints  # [K]
    voiced: Bools  # [K]
    means: Floats  # [K, D]
    axes: Floats  # [K, rank, D], each as long as the deviation along it

    def require_intact(self, band: Band, most_frames: int) -> None:
        count, points = len(self.counts), len(band.hertz)
        width = 1 + points + 2 * band.cosines(_MOTION_ORDER).shape[1]
        shapes = [array.shape for array in (self.counts, self.voiced, self.means, self.axes)]
        if (
            shapes != [(count,), (count,), (count, width), (count, _RANK, width)]
            or self.counts.min(initial=1) < 1
            or self.counts.sum(dtype=float) > most_frames
        ):
            raise IvcError("is damaged: its clusters do not fit together; make or copy it again")
        for vectors in (self.means, self.axes):
            require_envelopes(vectors[..., : 1 + points])
            require_envelopes(vectors[..., 1 + points :] / points)

    def draw(self, band: Band) -> EnvelopeFrames:
        """As many frames as there were, with exactly each cluster's mean and covariance."""
        rows = [np.empty((0, self.means.shape[1]), np.float32)]
        for white, mean, axes in zip(
            _white(self.axes.shape[1], *self.counts), self.means, self.axes, strict=True
        ):
            rows.append(mean + white @ axes[: white.shape[1]])
        vectors, cosines = np.concatenate(rows, dtype=np.float32), band.cosines(_MOTION_ORDER)
        log_f0, envelopes, motion = np.split(vectors, [1, 1 + len(cosines)], axis=1)
        f0 = np.exp(log_f0[:, 0]) * np.repeat(self.voiced, self.counts)
        cepstra = motion.reshape(len(f0), 2, cosines.shape[1])
        return EnvelopeFrames(envelopes, f0, cepstra @ cosines.T)


@lru_cache(64)  # an invented voice has the counts of a built-in one
def _white(rank: int, *counts: int) -> list[Floats]:
    """For each count, that many rows of noise, exactly centred and uncorrelated."""
    rng = np.random.default_rng(0)
    noises = (np.column_stack([np.ones(n), rng.normal(size=(n, rank))]) for n in counts)
    return [np.sqrt(len(each)) * np.linalg.qr(each)[0][:, 1:] for each in noises]


def summarise(frames: EnvelopeFrames, band: Band) -> Clusters:
    before, now, after = frames.in_context(band.cosines(_MOTION_ORDER), (-REACH, 0, REACH))
    vectors = np.column_stack([frames.log_pitch(0), frames.envelopes, before - now, after - now])
    keys = search_keys(frames, band, pitch_centre=0)
    members = [
        rows[inside]
        for rows in (np.flatnonzero(~frames.voiced), np.flatnonzero(frames.voiced))
        for inside in _cluster(keys[rows])
    ]
    members.sort(key=lambda rows: vectors[rows].mean())  # any order but that of time
    means = np.zeros((len(members), vectors.shape[1]), np.float32)
    axes = np.zeros((len(members), _RANK, vectors.shape[1]), np.float16)
    for k, rows in enumerate(members):
        means[k] = vectors[rows].mean(axis=0)
        leading = _principal_axes(vectors[rows] - means[k])[: min(_RANK, len(rows) // 2)]
        axes[k, : len(leading)] = leading
    counts = np.array([len(rows) for rows in members], np.int64)
    return Clusters(counts, np.array([frames.voiced[x[0]] for x in members], bool), means, axes)


def _cluster(keys: Floats) -> list[Ints]:
    """The rows of each cluster, by k-means."""
    if len(keys) < 2 * _FRAMES_A_CLUSTER:
        return [np.arange(len(keys))] if len(keys) else []
    keys = keys - keys.mean(axis=0)
    centres = keys[_FRAMES_A_CLUSTER // 2 :: _FRAMES_A_CLUSTER]
    for _ in range(_ROUNDS):
        members = _groups(closest(keys, centres))
        centres = np.stack([keys[rows].mean(axis=0) for rows in members if len(rows) >= _FEWEST])
    members = _groups(closest(keys, centres))
    centres = np.stack([centres[k] for k, rows in enumerate(members) if len(rows) >= _FEWEST])
    return _groups(closest(keys, centres))  # in which none can have shrunk


def _groups(labels: Ints) -> list[Ints]:
    """The rows that have each label, from 0."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _principal_axes(centred: Floats) -> Floats:
    """Largest first. Their signs, as an SVD leaves them, might tell which frame came first."""
    _, lengths, directions = np.linalg.svd(centred, full_matrices=False)
    signs = np.where(directions.sum(axis=1) < 0, -1, 1)
    return np.asarray(directions * (signs * lengths / np.sqrt(len(centred)))[:, None])
