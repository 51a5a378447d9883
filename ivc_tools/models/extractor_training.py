"""Training T by EM (Algorithm 1, step 1b). The UBM, and so the alignment, stays fixed.

    E-step   A_c = Σ_u n_uc E[w wᵀ]       K_c = Σ_u f_uc φ_uᵀ       H = Σ_u E[w wᵀ] / U
    M-step   T_c = K_c A_c⁻¹ chol(H)

The last factor is the minimum-divergence step. It fits the prior's covariance too, and folds that
back into T, which takes EM as far in a few iterations as it would otherwise go in dozens.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.models.extractor import BaumWelch, Extractor
from ivc_tools.models.identity import require_same_model, require_shapes
from ivc_tools.models.ivectors import COLUMNS_A_TASK, GAUSSIANS_A_TASK, IvectorSolver
from ivc_tools.models.lapack import add_product
from ivc_tools.models.symmetric import Symmetric
from ivc_tools.parallel import for_each_slice

STARVED = 1e-3  # frames: a Gaussian with fewer keeps its T_c
ROWS_A_TASK = 1024


@dataclass(frozen=True, eq=False)
class ExtractorStats:
    extractor_id: str
    counts: Floats  # Σ_u n_uc, [C]
    quadratic: Floats  # A, packed, [C, R(R+1)/2]
    linear: Floats  # K, [C·F, R]
    prior: Floats  # U·H, packed
    gain: float
    utterances: int

    def __post_init__(self) -> None:
        dim = self.linear.shape[-1] if self.linear.ndim else 0
        size = dim * (dim + 1) // 2
        require_shapes(
            "statistics",
            quadratic_sums=(self.quadratic, (self.counts.size, size)),
            prior_sums=(self.prior, (size,)),
        )

    def __add__(self, other: "ExtractorStats") -> "ExtractorStats":
        ids = {"one part": self.extractor_id, "another": other.extractor_id}
        require_same_model("extractor", ids)
        return ExtractorStats(
            self.extractor_id,
            self.counts + other.counts,
            self.quadratic + other.quadratic,
            self.linear + other.linear,
            self.prior + other.prior,
            self.gain + other.gain,
            self.utterances + other.utterances,
        )

    @property
    def objective(self) -> float:
        """How much likelier a frame is than under the UBM alone, in nats."""
        return self.gain / max(float(self.counts.sum()), 1)


def accumulate(
    extractor: Extractor, batches: Iterable[BaumWelch], threads: int = 1
) -> ExtractorStats:
    """The E-step. The sums are large, so threads add to their own parts of them, in place."""
    solver = IvectorSolver(extractor, threads)
    quadratic = np.zeros(solver.table.shape, np.float32)
    linear = np.zeros((extractor.ubm.means.size, extractor.dim), np.float32)
    prior, totals = np.zeros(quadratic.shape[1], np.float32), np.zeros(len(quadratic))

    def add(counts: Floats, firsts: Floats, heard: Floats) -> float:
        posterior = solver.posterior((counts, firsts))

        def add_quadratic(some: slice) -> None:
            add_product(quadratic[:, some], counts, posterior.second_moments[:, some])
            prior[some] += heard @ posterior.second_moments[:, some]

        def add_linear(some: slice) -> None:
            add_product(linear[some], firsts[:, some], posterior.ivectors)

        for_each_slice(add_quadratic, len(prior), COLUMNS_A_TASK, threads)
        for_each_slice(add_linear, len(linear), ROWS_A_TASK, threads)
        return posterior.gain

    gain, utterances = 0.0, 0
    for counts, firsts in batches:
        heard = counts.sum(axis=1) > 0  # silence is no utterance
        gain += add(counts, firsts, heard.astype(np.float32))
        totals += counts.sum(axis=0, dtype=np.float64)
        utterances += int(heard.sum())
    return ExtractorStats(extractor.id, totals, quadratic, linear, prior, gain, utterances)


def update(extractor: Extractor, stats: ExtractorStats, threads: int = 1) -> Extractor:
    """The M-step."""
    if not stats.utterances:
        raise IvcError("there are no frames of speech to train on")
    if stats.linear.shape != (extractor.ubm.means.size, extractor.dim):
        raise IvcError("the statistics have another size than the extractor; accumulate them again")
    matrix = Symmetric(extractor.dim)
    matrix.unpack(stats.prior)
    root = np.linalg.cholesky(matrix.lower / stats.utterances)  # which reads only that triangle
    linear, loadings = stats.linear.reshape(extractor.loadings.shape), extractor.loadings.copy()

    def solve(some: slice) -> None:
        for c in range(some.start, some.stop):
            matrix.unpack(stats.quadratic[c])
            if stats.counts[c] > STARVED and matrix.solve(solution := linear[c].copy()):
                loadings[c] = solution
        loadings[some] = np.tensordot(loadings[some], root, 1)

    for_each_slice(solve, len(loadings), GAUSSIANS_A_TASK, threads)
    return replace(extractor, loadings=loadings)


def train(
    extractor: Extractor,
    batches: Iterable[BaumWelch],
    iterations: int,
    threads: int = 1,
    report: Callable[[int, float], object] = lambda iteration, objective: None,
) -> Extractor:
    """`batches` is read once an iteration. It does not depend on T, so it is worth keeping."""
    for iteration in range(1, iterations + 1):
        stats = accumulate(extractor, batches, threads)
        report(iteration, stats.objective)
        extractor = update(extractor, stats, threads)
        del stats  # before the next iteration makes its own
    return extractor
