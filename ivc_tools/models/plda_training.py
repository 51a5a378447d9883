"""Training simplified PLDA by EM (Algorithm 1, step 1d). b is the mean of all i-vectors.

With f_i the sum of speaker i's N_i centred i-vectors, and X the scatter of all of them:

    E-step   E[y_i] by equation 2,   E[y_i y_iᵀ] = (N_i Sᵀ Λ⁻¹ S + I)⁻¹ + E[y_i] E[y_i]ᵀ
             K = Σ f_i E[y_i]ᵀ       A = Σ N_i E[y_i y_iᵀ]       H = mean of E[y_i y_iᵀ]
    M-step   S = K A⁻¹               Λ = (X − S Kᵀ) / Σ N_i      S ← S chol(H)

The last is the minimum-divergence step, as for T.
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

# Floors under the eigenvalues of Λ, as shares of the i-vectors' mean variance. With too few
# i-vectors, some directions show no variation within speakers, and must not be trusted for it.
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

    @cached_property
    def floor(self) -> float:
        dim = len(self.mean)
        scarce = self.total - len(self.counts) < 2 * dim
        return (FLOOR_WHEN_SCARCE if scarce else FLOOR) * float(
            np.trace(self.scatter) / (self.total * dim)
        )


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


def initialise(stats: PldaStats, speaker_dim: int) -> Plda:
    """Start from LDA, which would be the answer if all speakers had equally many i-vectors."""
    dim, speakers = len(stats.mean), len(stats.counts)
    if speaker_dim > dim:
        raise IvcError(f"--speaker-dim={speaker_dim} is more than the i-vectors' {dim}; lower it")
    between = stats.centred.T @ (stats.centred / stats.counts[:, None])
    if stats.total > speakers:
        within = (stats.scatter - between) / (stats.total - speakers)
    else:
        within = stats.scatter / (2 * stats.total)  # nothing tells the two apart
    root = np.linalg.cholesky(_floored(within, stats.floor))
    whiten = np.linalg.inv(root)
    ratios, directions = np.linalg.eigh(whiten @ between @ whiten.T / stats.total)
    ratios, directions = ratios[::-1][:speaker_dim], directions[:, ::-1][:, :speaker_dim]
    # A speaker's mean also holds 1/N of the residual. A column that starts at zero would stay.
    psi = np.maximum(ratios - speakers / stats.total, np.maximum(ratios, 0) / 100)
    loadings = root @ directions * np.sqrt(psi)
    residual = stats.scatter / stats.total - loadings @ loadings.T
    return Plda(stats.mean, loadings, _floored(residual, stats.floor))


def update(plda: Plda, stats: PldaStats) -> Plda:
    """One iteration."""
    psi, basis = plda.spectrum
    latents = plda.latents(stats.sums, stats.counts)
    variances = 1 / (stats.counts[:, None] * psi + 1)  # of each y_i, along `basis`

    def second_moment(weights: Floats | Ints) -> Floats:
        return basis * (weights @ variances) @ basis.T + latents.T * weights @ latents

    linear = stats.centred.T @ latents
    loadings = np.linalg.solve(second_moment(stats.counts), linear.T).T
    residual = (stats.scatter - loadings @ linear.T) / stats.total
    prior = second_moment(np.full(len(latents), 1 / len(latents)))
    return replace(
        plda,
        loadings=loadings @ np.linalg.cholesky(prior),
        residual=_floored(residual, stats.floor),
    )


def objective(plda: Plda, stats: PldaStats) -> float:
    """The log likelihood of an i-vector, with each y_i integrated out."""
    psi, basis = plda.spectrum
    precisions = stats.counts[:, None] * psi + 1
    evidence = stats.centred @ plda.projection @ basis
    speakers = (evidence**2 / precisions - np.log(precisions)).sum()
    log_det = 2 * np.log(np.diag(plda.residual_root)).sum()
    misfit = np.vdot(plda.precision, stats.scatter)
    return float((speakers - misfit) / stats.total - log_det - plda.dim * np.log(2 * np.pi)) / 2


def _floored(covariance: Floats, floor: float) -> Floats:
    symmetric = (covariance + covariance.T) / 2
    try:
        np.linalg.cholesky(symmetric - floor * np.eye(len(symmetric)))  # far cheaper than eigh
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(symmetric)
        return np.asarray(vectors * np.maximum(values, floor) @ vectors.T)
    return symmetric


def train(
    stats: PldaStats,
    speaker_dim: int,
    iterations: int = 10,
    report: Callable[[int, float], object] | None = None,
) -> Plda:
    plda = initialise(stats, speaker_dim)
    for iteration in range(1, iterations + 1):
        if report:
            report(iteration, objective(plda, stats))
        plda = update(plda, stats)
    return plda
