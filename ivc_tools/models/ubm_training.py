"""Training the UBM by EM: statistics that add, and an update."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.ubm import Ubm
from ivc_tools.parallel import parallel_map

FRAMES_A_TASK = 4096
FEWEST_FRAMES_A_GAUSSIAN = 10
STARVED = 3.0  # frames: a Gaussian with fewer keeps its mean and covariance
VARIANCE_FLOOR = 1e-3  # of the variance of all frames
WEIGHT_FLOOR = 1e-10


@dataclass(frozen=True, eq=False)
class UbmStats:
    ubm_id: str
    moments: Floats  # Σ_t P(c | x_t) monomials(x_t), [C, K]
    log_likelihood: float
    frames: int

    def __add__(self, other: "UbmStats") -> "UbmStats":
        require_same_model("UBM", {"one part": self.ubm_id, "another": other.ubm_id})
        return UbmStats(
            self.ubm_id,
            self.moments + other.moments,
            self.log_likelihood + other.log_likelihood,
            self.frames + other.frames,
        )

    @property
    def objective(self) -> float:
        """The log likelihood of a frame."""
        return self.log_likelihood / self.frames


def accumulate(ubm: Ubm, utterances: Iterable[Floats], threads: int = 1) -> UbmStats:
    """The E-step."""
    nothing = _block_stats(ubm, np.empty((0, ubm.dim)))
    return sum(parallel_map(partial(_block_stats, ubm), in_blocks(utterances), threads), nothing)


def _block_stats(ubm: Ubm, frames: Floats) -> UbmStats:
    moments, log_likelihood = np.zeros(ubm.coefficients.shape, np.float32), 0.0
    for alignment in ubm.align(frames):
        moments += alignment.moments(len(moments.T))
        log_likelihood += float(alignment.log_likelihoods.sum(dtype=np.float64))
    return UbmStats(ubm.id, moments.astype(np.float64), log_likelihood, len(frames))


def in_blocks(utterances: Iterable[Floats]) -> Iterator[Floats]:
    """The same frames, in blocks that are each worth a thread's while."""
    held: list[Floats] = []
    count = 0
    for frames in utterances:
        held.append(frames)
        count += len(frames)
        if count >= FRAMES_A_TASK:
            yield from np.array_split(np.concatenate(held), count // FRAMES_A_TASK)
            held, count = [], 0
    if count:
        yield np.concatenate(held)


def update(ubm: Ubm, stats: UbmStats) -> Ubm:
    """The M-step, worked in the standardised coordinates of the statistics."""
    require_frames(stats.frames, ubm.num_gauss)
    counts = stats.moments[:, 0]
    averages = stats.moments[:, 1:] / np.maximum(counts, STARVED)[:, None]
    means, products = averages[:, : ubm.dim], averages[:, ubm.dim :]
    scale = ubm.scale.astype(np.float64)
    if ubm.full:
        rows, columns = np.triu_indices(ubm.dim)
        squares = np.empty_like(ubm.covariances)
        squares[:, rows, columns] = squares[:, columns, rows] = products
        values, vectors = np.linalg.eigh(squares - means[:, :, None] * means[:, None, :])
        floored = vectors * np.maximum(values, VARIANCE_FLOOR)[:, None, :] @ vectors.mT
        covariances = floored * np.outer(scale, scale)
    else:
        covariances = np.maximum(products - means**2, VARIANCE_FLOOR) * scale**2
    means = ubm.centre + means * scale

    starved = counts < STARVED
    means[starved], covariances[starved] = ubm.means[starved], ubm.covariances[starved]
    _keep_constant_features(ubm, stats, covariances)
    weights = np.maximum(counts / counts.sum(), WEIGHT_FLOOR)
    return replace(ubm, weights=weights / weights.sum(), means=means, covariances=covariances)


def _keep_constant_features(ubm: Ubm, stats: UbmStats, covariances: Floats) -> None:
    """Hold the variance of a feature that never varies: the floor would follow it down to zero."""
    total = stats.moments.sum(axis=0) / stats.frames
    means, products = total[1 : 1 + ubm.dim], total[1 + ubm.dim :]
    squares = products[np.equal(*np.triu_indices(ubm.dim))] if ubm.full else products
    constant = np.flatnonzero(squares - means**2 < VARIANCE_FLOOR**2)
    where = (slice(None), constant, constant) if ubm.full else (slice(None), constant)
    covariances[where] = np.maximum(ubm.covariances[where], covariances[where])


def require_frames(frames: int, num_gauss: int) -> None:
    if frames < FEWEST_FRAMES_A_GAUSSIAN * num_gauss:
        raise IvcError(
            f"{frames} frames cannot support {num_gauss} Gaussians, which need "
            f"{FEWEST_FRAMES_A_GAUSSIAN} each; lower --num-gauss, or give more speech"
        )


def train(
    ubm: Ubm,
    utterances: Callable[[], Iterable[Floats]],
    iterations: int,
    threads: int = 1,
    report: Callable[[int, float], object] = lambda iteration, objective: None,
) -> Ubm:
    """`utterances` is called once an iteration."""
    for iteration in range(1, iterations + 1):
        stats = accumulate(ubm, utterances(), threads)
        report(iteration, stats.objective)
        ubm = update(ubm, stats)
    return ubm
