"""Training simplified PLDA by EM (Algorithm 1, step 1d). b is the mean of all i-vectors.

With f_i the sum of speaker i's N_i centred i-vectors, and X the scatter of all of them:

    E-step   E[y_i] by equation 2,   E[y_i y_iᵀ] = (N_i Sᵀ Λ⁻¹ S + I)⁻¹ + E[y_i] E[y_i]ᵀ
             K = Σ f_i E[y_i]ᵀ       A = Σ N_i E[y_i y_iᵀ]       H = mean of E[y_i y_iᵀ]
    M-step   S = K A⁻¹               Λ = (X − S Kᵀ) / Σ N_i      S ← S chol(H)

The last is the minimum-divergence step, as for T. S never leaves the span of the f_i, and Λ is
X / Σ N_i outside it. So EM runs in that span, which is smaller than R if the speakers are fewer.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ivc_tools.arrays import Floats, Ints
from ivc_tools.errors import IvcError
from ivc_tools.models.plda import Plda
from ivc_tools.parallel import batched

SPEAKERS_AT_ONCE = 256
MOST_ITERATIONS = 10
CONVERGED = 1e-4  # nats a dimension

# Floors under the variance within speakers, as shares of the i-vectors' mean variance. With too few
# i-vectors, some directions show none, and must not be trusted for it.
FLOOR = 1e-6
FLOOR_WHEN_SCARCE = 0.1


@dataclass(frozen=True, eq=False)
class PldaStats:
    """All that EM needs of the i-vectors. Parts add if they share no speaker."""

    counts: Ints  # N_i, [speakers]
    sums: Floats  # Σ_j φ_ij, [speakers, R]
    squares: Floats  # Σ_ij φ_ij φ_ijᵀ, [R, R]

    def __add__(self, other: "PldaStats") -> "PldaStats":
        return PldaStats(
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.sums, other.sums]),
            self.squares + other.squares,
        )

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.sums.sum(axis=0) / self.total)

    @cached_property
    def centred(self) -> Floats:
        """f"""
        return self.sums - self.counts[:, None] * self.mean

    @cached_property
    def scatter(self) -> Floats:
        """X"""
        return self.squares - self.total * np.outer(self.mean, self.mean)


def accumulate(speakers: Iterable[Floats]) -> PldaStats:
    """From each speaker's i-vectors, [N_i, R]."""
    stats = None
    for batch in batched(speakers, SPEAKERS_AT_ONCE):
        ivectors = np.concatenate(batch, dtype=np.float64)
        counts = np.array([len(each) for each in batch])
        sums = np.array([each.sum(axis=0, dtype=np.float64) for each in batch])
        part = PldaStats(counts, sums, ivectors.T @ ivectors)
        stats = stats + part if stats else part
    if stats is None or len(stats.counts) < 2:
        raise IvcError("PLDA needs the i-vectors of at least two speakers")
    if np.trace(stats.scatter) <= 1e-12 * np.trace(stats.squares):
        raise IvcError("the i-vectors are all the same; PLDA needs different speech")
    return stats


def update(plda: Plda, stats: PldaStats) -> Plda:
    """One iteration. It works with y rotated so that each y_i's covariance is diagonal."""
    variances = 1 / (stats.counts[:, None] * plda.spectrum[0] + 1)
    latents = stats.centred @ plda.readout * variances

    def second_moment(weights: Floats | Ints) -> Floats:
        weighted = latents * np.sqrt(weights)[:, None]
        return np.asarray(np.diag(weights @ variances) + weighted.T @ weighted)

    linear = stats.centred.T @ latents
    loadings = np.linalg.solve(second_moment(stats.counts), linear.T).T
    residual = (stats.scatter - loadings @ linear.T) / stats.total
    prior = second_moment(np.full(len(latents), 1 / len(latents)))
    return replace(plda, loadings=loadings @ np.linalg.cholesky(prior), residual=residual)


def objective(plda: Plda, stats: PldaStats) -> float:
    """The log likelihood of an i-vector, with each y_i integrated out."""
    precisions = stats.counts[:, None] * plda.spectrum[0] + 1
    speakers = ((stats.centred @ plda.readout) ** 2 / precisions - np.log(precisions)).sum()
    log_det = 2 * np.log(np.diag(plda.residual_root)).sum()
    misfit = np.vdot(plda.precision, stats.scatter)
    return float((speakers - misfit) / stats.total - log_det - plda.dim * np.log(2 * np.pi)) / 2


class SpeakerSpan:
    """LDA's axes: the i-vectors have unit covariance, and the speakers' means a diagonal one."""

    def __init__(self, stats: PldaStats) -> None:
        dim, speakers, total = len(stats.mean), len(stats.counts), stats.total
        means = stats.centred / np.sqrt(total * stats.counts[:, None])
        between, covariance = means.T @ means, stats.scatter / total
        spare = max(total - speakers, 1)  # the degrees of freedom within speakers
        floor = (FLOOR_WHEN_SCARCE if spare < 2 * dim else FLOOR) * np.trace(covariance) / dim
        within = _floored(covariance - between, floor * spare / total)
        self.mean, self.covariance = stats.mean, between + within

        root = np.linalg.cholesky(self.covariance)
        white = np.linalg.solve(root, means.T).T
        shares, directions = np.linalg.eigh(white.T @ white)
        shares, directions = shares[::-1][:speakers], directions[:, ::-1][:, :speakers]
        self.between, self.axes = np.maximum(shares, 0), root @ directions
        sums = white @ directions * np.sqrt(total * stats.counts[:, None])
        self.stats = PldaStats(stats.counts, sums, total * np.eye(len(shares)))
        outside = (dim - len(shares)) * np.log(2 * np.pi * np.e) / 2
        self.objective_offset = float(-np.log(np.diag(root)).sum() - outside)

    def start(self, speaker_dim: int) -> Plda:
        """LDA, which would be the answer if all speakers had equally many i-vectors."""
        speakers, spare = len(self.stats.counts), self.stats.total - len(self.stats.counts)
        # A speaker's mean also holds 1/N of the residual. With one i-vector each, guess half.
        noise = (1 - self.between) * speakers / spare if spare else 0.5
        variances = np.maximum(self.between - noise, self.between / 100)  # zero would stay zero
        loadings = np.diag(np.sqrt(variances))[:, :speaker_dim]
        return Plda(self.stats.mean, loadings, np.eye(len(loadings)) - loadings @ loadings.T)

    def lift(self, plda: Plda, speaker_dim: int) -> Plda:
        """The same model, of whole i-vectors. Columns of S that the span cannot fill are zero."""
        # Rounding can flip an eigenvector, so the columns get an order and signs of their own.
        strongest_first = np.argsort(-np.linalg.norm(plda.loadings, axis=0))
        loadings = self.axes @ plda.loadings[:, strongest_first]
        loadings *= np.copysign(1, loadings.max(axis=0) + loadings.min(axis=0))
        loadings = np.pad(loadings, ((0, 0), (0, speaker_dim - plda.speaker_dim)))
        residual = self.covariance + self.axes @ (plda.residual - np.eye(plda.dim)) @ self.axes.T
        return Plda(self.mean, loadings, (residual + residual.T) / 2)


def _floored(covariance: Floats, floor: float) -> Floats:
    try:
        np.linalg.cholesky(covariance - floor * np.eye(len(covariance)))  # far cheaper than eigh
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(covariance)
        return np.asarray(vectors * np.maximum(values, floor) @ vectors.T)
    return covariance


def train(
    stats: PldaStats,
    speaker_dim: int,
    iterations: int | None = None,
    report: Callable[[int, float], object] | None = None,
) -> Plda:
    """With no number of `iterations`, it stops once one has gained next to nothing."""
    if speaker_dim > (dim := len(stats.mean)):
        raise IvcError(f"--speaker-dim={speaker_dim} is more than the i-vectors' {dim}; lower it")
    span = SpeakerSpan(stats)
    plda = span.start(speaker_dim)
    reached = -np.inf
    for iteration in range(1, 1 + (MOST_ITERATIONS if iterations is None else iterations)):
        before, reached = reached, objective(plda, span.stats) + span.objective_offset
        if report:
            report(iteration, reached)
        if iterations is None and reached - before < CONVERGED * dim:
            break
        plda = update(plda, span.stats)
    return span.lift(plda, speaker_dim)
