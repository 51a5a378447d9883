"""The universal background model: C Gaussians over F features (Algorithm 1, step 1a).

A Gaussian's log density is linear in a frame's monomials [1, x, x xᵀ], and its sufficient
statistics are sums of those same monomials. So scoring a block of frames is one matrix product,
and accumulating it is another. Diagonal and full covariances differ only in which products of
x xᵀ are kept. Frames are first brought to zero mean and unit variance, which makes float32 enough.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.introspect import opt_func_info

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import fingerprint, require_shapes

SCORES_AT_ONCE = 1 << 20  # a block of frames × Gaussians stays in the cache
NEGLIGIBLE = -50.0  # nats: smaller posteriors would go subnormal, which is slow

# Scores are in bits where NumPy vectorises 2^x (AVX-512), since it then takes half as long as e^x.
_EXP2_KERNEL = opt_func_info("^exp2$", "float32").get("exp2", {}).get("ff", {}).get("current")
_IN_BITS = _EXP2_KERNEL and not _EXP2_KERNEL.startswith("baseline")
POWER, NATS_A_SCORE = (np.exp2, math.log(2)) if _IN_BITS else (np.exp, 1.0)


@dataclass(frozen=True, eq=False)
class Ubm:
    weights: Floats  # π, [C]
    means: Floats  # m, [C, F]
    covariances: Floats  # Σ, [C, F] if diagonal, or else [C, F, F]
    front_end: FrontEnd | None = None  # unknown if another program made the features
    imported: bool = False  # from Kaldi, whose features are rarely fit for conversion

    def __post_init__(self) -> None:
        count, dim = self.weights.size, self.means.size // max(self.weights.size, 1)
        require_shapes(
            "UBM",
            weights=(self.weights, (count,)),
            means=(self.means, (count, dim)),
            covariances=(self.covariances, (count, dim, dim) if self.full else (count, dim)),
        )
        variances = np.linalg.eigvalsh(self.covariances) if self.full else self.covariances
        if self.weights.min() <= 0 or variances.min() <= 0:
            raise IvcError("the UBM has a weight or a variance that is not positive")
        if self.front_end and self.front_end.num_ceps != dim:
            raise IvcError(
                f"the UBM has {dim} features, but its front end has "
                f"{self.front_end.option('num_ceps')}; deltas cannot be declared"
            )

    @property
    def num_gauss(self) -> int:
        return len(self.weights)

    @property
    def dim(self) -> int:
        return int(self.means.shape[1])

    @property
    def full(self) -> bool:
        return self.covariances.ndim == 3

    @cached_property
    def id(self) -> str:
        return fingerprint(self.weights, self.means, self.covariances)

    def declared_front_end(self) -> FrontEnd:
        if self.front_end is None:
            raise IvcError(
                "the model's front end is unknown, and under deltas or mean normalisation "
                "conversion would be wrong; if its features are plain MFCCs, declare them with "
                f"{'import-kaldi' if self.imported else 'train-ubm'} --mfcc-config"
            )
        return self.front_end

    @cached_property
    def precisions(self) -> Floats:
        return np.linalg.inv(self.covariances) if self.full else 1 / self.covariances

    def solve(self, columns: Floats, gaussians: slice = slice(None)) -> Floats:
        """Σ_c⁻¹ times each Gaussian's columns, [C, F, N], in their own precision."""
        precisions = self.precisions[gaussians].astype(columns.dtype)
        return precisions @ columns if self.full else precisions[:, :, None] * columns

    @cached_property
    def centre(self) -> Floats:
        """The mean of all frames."""
        return (self.weights @ self.means).astype(np.float32)

    @cached_property
    def scale(self) -> Floats:
        """The deviation of all frames."""
        within = np.einsum("cff->cf", self.covariances) if self.full else self.covariances
        variance: Floats = self.weights @ (within + (self.means - self.centre) ** 2)
        return np.sqrt(variance).astype(np.float32)

    def monomials(self, frames: Floats) -> Floats:
        """[T, 1 + F + products], of the standardised frames."""
        x = ((frames - self.centre) / self.scale).astype(np.float32, copy=False)
        upper_triangle = (x[:, f : f + 1] * x[:, f:] for f in range(self.dim))
        products = upper_triangle if self.full else [x * x]
        return np.concatenate([np.ones((len(x), 1), np.float32), x, *products], axis=1)

    @cached_property
    def coefficients(self) -> Floats:
        """[C, monomials]: the score, log π_c N(x | m_c, Σ_c), is coefficients @ monomials(x)."""
        scale, offsets = self.scale.astype(np.float64), self.means - self.centre
        pulls = self.solve(offsets[:, :, None])[:, :, 0]
        if self.full:
            rows, columns = np.triu_indices(self.dim)
            weighted = (self.precisions * np.outer(scale, scale))[:, rows, columns]
            quadratic = np.where(rows == columns, -0.5, -1) * weighted
            log_dets = np.linalg.slogdet(self.covariances).logabsdet
        else:
            quadratic = -0.5 * self.precisions * scale**2
            log_dets = np.log(self.covariances).sum(axis=1)
        constant = np.log(self.weights) - 0.5 * (
            self.dim * np.log(2 * np.pi) + log_dets + (offsets * pulls).sum(axis=1)
        )
        nats = np.column_stack([constant, pulls * scale, quadratic])
        return (nats / NATS_A_SCORE).astype(np.float32)

    def align(self, frames: Floats) -> Iterator["Alignment"]:
        """The frames' alignment to the Gaussians, block by block."""
        blocks = max(1, -(-len(frames) // max(64, SCORES_AT_ONCE // self.num_gauss)))
        step = max(1, -(-len(frames) // blocks))  # even blocks: a short last one would be slow
        for start in range(0, len(frames), step):
            monomials = self.monomials(frames[start : start + step])
            scores = (self.coefficients @ monomials.T).T  # every pass is faster on column-major
            best = scores.max(axis=1, keepdims=True)
            scores -= best
            odds = POWER(scores.clip(NEGLIGIBLE / NATS_A_SCORE, 0, out=scores), out=scores)
            yield Alignment(monomials, odds, odds @ np.ones((self.num_gauss, 1), np.float32), best)


@dataclass(frozen=True, eq=False)
class Alignment:
    """P(c | x_t) = odds / totals. The division is left to the narrower side of each product."""

    monomials: Floats  # [T, K]
    odds: Floats  # [T, C]
    totals: Floats  # [T, 1]
    best: Floats  # the score whose odds are 1, [T, 1]

    @property
    def log_likelihoods(self) -> Floats:
        """log p(x_t), [T]."""
        return np.ravel(NATS_A_SCORE * self.best + np.log(self.totals))

    def moments(self, count: int, some: slice = slice(None)) -> Floats:
        """Σ_t P(c | x_t) times the first `count` monomials, [C, count], over some frames."""
        padded = count + -count % 16  # BLAS is faster on whole registers
        return (self.odds[some].T @ (self.monomials[some, :padded] / self.totals[some]))[:, :count]

    def average(self, rows: Floats) -> Floats:
        """Σ_c P(c | x_t) rows_c, [T, N]."""
        return self.odds @ rows / self.totals
