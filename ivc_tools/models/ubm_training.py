"""Training the UBM by EM: a start from a sample of frames, statistics that add, and an update."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.ubm import Ubm
from ivc_tools.parallel import parallel_map

FRAMES_A_TASK = 8192
SAMPLE_A_GAUSSIAN = 200  # frames that the start is fitted to
SMALLEST_SAMPLE = 20_000
SEEDING_A_GAUSSIAN = 20  # frames that the first means are picked from
STARTING_ITERATIONS = 10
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
    return sum(parallel_map(partial(_block_stats, ubm), _blocks(utterances), threads), nothing)


def _block_stats(ubm: Ubm, frames: Floats) -> UbmStats:
    moments, log_likelihood = np.zeros(ubm.coefficients.T.shape, np.float32), 0.0
    for alignment in ubm.align(frames):
        moments += alignment.moments(len(ubm.coefficients))
        log_likelihood += float(alignment.log_likelihoods.sum(dtype=np.float64))
    return UbmStats(ubm.id, moments.astype(np.float64), log_likelihood, len(frames))


def _blocks(utterances: Iterable[Floats]) -> Iterator[Floats]:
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
    _require_frames(stats.frames, ubm.num_gauss)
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


def _require_frames(frames: int, num_gauss: int) -> None:
    if frames < FEWEST_FRAMES_A_GAUSSIAN * num_gauss:
        raise IvcError(
            f"{frames} frames cannot support {num_gauss} Gaussians, which need "
            f"{FEWEST_FRAMES_A_GAUSSIAN} each; lower --num-gauss, or give more speech"
        )


def initialise(
    utterances: Iterable[Floats], num_gauss: int, full: bool, seed: int, threads: int = 1
) -> Ubm:
    """Spread means over a sample of the frames, and run diagonal EM on that sample."""
    rng = np.random.default_rng(seed)
    sample = _sample(utterances, max(SMALLEST_SAMPLE, SAMPLE_A_GAUSSIAN * num_gauss), rng)
    _require_frames(len(sample), num_gauss)
    variance = np.where(np.ptp(sample, axis=0) > 0, sample.var(axis=0, dtype=np.float64), 1)
    candidates = sample[: max(SMALLEST_SAMPLE // 10, SEEDING_A_GAUSSIAN * num_gauss)]
    standard = (candidates - candidates.mean(axis=0)) / np.sqrt(variance)
    ubm = Ubm(
        weights=np.full(num_gauss, 1 / num_gauss),
        means=candidates[_spread(standard.astype(np.float32), num_gauss, rng)].astype(np.float64),
        covariances=np.tile(variance / 4, (num_gauss, 1)),
    )
    for _ in range(STARTING_ITERATIONS):
        ubm = update(ubm, accumulate(ubm, [sample], threads))
    return replace(ubm, covariances=ubm.covariances[:, None] * np.eye(ubm.dim)) if full else ubm


def _sample(utterances: Iterable[Floats], size: int, rng: np.random.Generator) -> Floats:
    """`size` frames in random order, in one pass: each draws a ticket, and the lowest stay."""
    kept: list[Floats] = []
    tickets: list[Floats] = []
    bar = 1.0

    def thin() -> None:
        drawn = np.concatenate(tickets)
        lowest = np.argsort(drawn)[:size]
        kept[:], tickets[:] = [np.concatenate(kept)[lowest]], [drawn[lowest]]

    for block in _blocks(utterances):
        drawn = rng.random(len(block))
        kept.append(block[drawn < bar])
        tickets.append(drawn[drawn < bar])
        if sum(map(len, tickets)) > 2 * size:
            thin()
            bar = tickets[0][-1]
    if not kept:
        return np.empty((0, 0))
    thin()
    return kept[0]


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


def train(
    utterances: Callable[[], Iterable[Floats]],
    num_gauss: int,
    iterations: int,
    *,
    full: bool = False,
    front_end: FrontEnd | None = None,
    seed: int = 0,
    threads: int = 1,
    report: Callable[[int, float], object] = lambda iteration, objective: None,
) -> Ubm:
    """`utterances` is called once a pass."""
    ubm = replace(initialise(utterances(), num_gauss, full, seed, threads), front_end=front_end)
    for iteration in range(1, iterations + 1):
        stats = accumulate(ubm, utterances(), threads)
        report(iteration, stats.objective)
        ubm = update(ubm, stats)
    return ubm
