"""The UBM that EM starts from, grown on a sample of the frames.

A few means are spread out, and the heaviest Gaussians are split until there are enough. Each step
sees a fresh batch of the sample, which gains nearly as much as a pass over all frames would.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.models.ubm import Ubm
from ivc_tools.models.ubm_training import (
    FRAMES_A_TASK,
    accumulate,
    in_blocks,
    require_frames,
    update,
)

SAMPLE = 500_000  # frames
SMALLEST_BATCH = 8192
SEEDS = 64  # Gaussians before any is split
GROWING = [100] * 30  # each step's frames a Gaussian
SETTLING = [100] * 10 + [250] * 12
SPLIT_DISTANCE = 0.1  # deviations


def initialise(
    utterances: Iterable[Floats], num_gauss: int, full: bool, seed: int, threads: int = 1
) -> Ubm:
    rng = np.random.default_rng(seed)
    sample = _sample(utterances, SAMPLE, rng)
    require_frames(len(sample), num_gauss)
    ubm, position = _seed(sample, min(SEEDS, num_gauss), rng), 0
    sizes = np.geomspace(ubm.num_gauss, num_gauss, len(GROWING)).round().astype(int).tolist()
    for size, share in zip(sizes + [num_gauss] * len(SETTLING), GROWING + SETTLING, strict=True):
        ubm = _split(ubm, size - ubm.num_gauss, rng)
        length = min(len(sample), max(SMALLEST_BATCH, share * size))
        batch = sample.take(position + np.arange(length), axis=0, mode="wrap")
        ubm = update(ubm, accumulate(ubm, [batch], threads))
        position = (position + length) % len(sample)
    return replace(ubm, covariances=ubm.covariances[:, None] * np.eye(ubm.dim)) if full else ubm


def _seed(sample: Floats, count: int, rng: np.random.Generator) -> Ubm:
    variance = sample.var(axis=0, dtype=np.float64)
    variance[(sample == sample[0]).all(axis=0)] = 1
    candidates = sample[:SMALLEST_BATCH].astype(np.float64)
    picked = _spread((candidates - candidates.mean(axis=0)) / np.sqrt(variance), count, rng)
    return Ubm(np.full(count, 1 / count), candidates[picked], np.tile(variance / 4, (count, 1)))


def _split(ubm: Ubm, count: int, rng: np.random.Generator) -> Ubm:
    """Replace each of the `count` heaviest Gaussians with two, a little apart."""
    heaviest = np.argsort(-ubm.weights, kind="stable")[:count]
    parents = np.r_[: ubm.num_gauss, heaviest]
    step = SPLIT_DISTANCE * np.sqrt(ubm.covariances[heaviest]) * rng.normal(size=(count, ubm.dim))
    means = ubm.means[parents]
    means[heaviest] += step
    means[ubm.num_gauss :] -= step
    return Ubm((ubm.weights / np.bincount(parents))[parents], means, ubm.covariances[parents])


def _sample(utterances: Iterable[Floats], size: int, rng: np.random.Generator) -> Floats:
    """`size` frames in random order, in one pass: each draws a ticket, and the lowest stay."""
    crowded = 3 * size // 2
    tickets = np.empty(crowded + 2 * FRAMES_A_TASK)  # room for one more block, at least
    kept, count, bar = np.empty((0, 0)), 0, 1.0
    for block in in_blocks(utterances):
        if not len(kept):
            kept = np.empty((len(tickets), block.shape[1]), block.dtype)
        drawn = rng.random(len(block))
        lucky = np.flatnonzero(drawn < bar)
        places = slice(count, count + len(lucky))
        kept[places], tickets[places] = block[lucky], drawn[lucky]
        count = places.stop
        if count > crowded:
            lowest = np.argpartition(tickets[:count], size)[:size]
            kept[:size], tickets[:size] = kept.take(lowest, axis=0), tickets[lowest]
            count, bar = size, tickets[:size].max()
    return kept.take(np.argsort(tickets[:count])[:size], axis=0)


def _spread(points: Floats, count: int, rng: np.random.Generator) -> list[int]:
    """Greedy k-means++: of a few draws far from the points picked so far, keep the most useful."""
    norms = np.einsum("nf,nf->n", points, points)
    nearest = np.full(len(points), 4 * norms.max() + 1)  # farther than any two points are apart
    picked = []
    for _ in range(count):
        odds = np.cumsum(nearest, dtype=np.float64)
        draws = np.searchsorted(odds, odds[-1] * rng.random(4))
        distances = norms[draws, None] + norms - 2 * points[draws] @ points.T
        outcomes = np.minimum(np.maximum(distances, 0), nearest)
        best = outcomes.sum(axis=1).argmin()
        picked.append(int(draws[best]))
        nearest = outcomes[best]
    return picked
