"""The posterior of w, for a batch of utterances at once. `extractor.py` has the equations.

Each T_cᵀ Σ_c⁻¹ T_c is tabled, packed, as one row. Every L of a batch then comes from one matrix
product with that table, which reads it once a batch rather than once an utterance.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.models.extractor import UTTERANCES_A_TASK, BaumWelch, Extractor, Speech
from ivc_tools.models.symmetric import Symmetric
from ivc_tools.parallel import for_each_slice

COLUMNS_A_TASK = 8192
GAUSSIANS_A_TASK = 16
PROJECTIONS_A_TASK = 128


@dataclass(frozen=True, eq=False)
class Posterior:
    """What training needs to know of w."""

    ivectors: Floats  # φ, [B, R]
    second_moments: Floats  # E[w wᵀ] = L⁻¹ + φ φᵀ, packed; the next batch overwrites them
    gain: float  # log p(X | T) − log p(X | T = 0) = Σ (φᵀ L φ − log |L|) / 2


class IvectorSolver:
    def __init__(self, extractor: Extractor, threads: int = 1) -> None:
        self.extractor, self.threads = extractor, threads
        self.matrix = Symmetric(extractor.dim)
        self.table = np.empty((extractor.ubm.num_gauss, self.matrix.packed_size), np.float32)
        self._scratch = threading.local()  # so that threads can share a solver

        def fill(some: slice) -> None:
            loadings = extractor.loadings[some]
            for t, weighted, row in zip(
                loadings, extractor.ubm.solve(loadings, some), self.table[some], strict=True
            ):
                self.matrix.pack((t.T @ weighted).T, row)

        for_each_slice(fill, len(self.table), GAUSSIANS_A_TASK, threads)

    def ivectors(self, batch: BaumWelch) -> Floats:
        """φ, [B, R]."""
        precisions, ivectors = self._precisions(batch), self._projections(batch)
        self._with_each(precisions, lambda u: self.matrix.solve(ivectors[u : u + 1]))
        return ivectors

    def posterior(self, batch: BaumWelch) -> Posterior:
        packed, projections = self._precisions(batch), self._projections(batch)
        ivectors, log_dets = np.zeros_like(projections), np.empty(len(packed))

        def invert(u: int) -> bool:
            matrix = self.matrix
            log_dets[u] = matrix.invert()
            matrix.times(projections[u], ivectors[u])
            matrix.add_outer(ivectors[u])
            matrix.pack(matrix.lower, packed[u])
            return bool(np.isfinite(log_dets[u]))

        self._with_each(packed, invert)
        fit = np.sum(projections * ivectors, dtype=np.float64)
        return Posterior(ivectors, packed, float(fit - log_dets.sum()) / 2)

    def _precisions(self, batch: BaumWelch) -> Floats:
        """L − I = Σ_c n_c T_cᵀ Σ_c⁻¹ T_c, packed."""
        counts, size = batch[0], self.matrix.packed_size
        if len(getattr(self._scratch, "packed", ())) < len(counts):
            self._scratch.packed = np.empty((len(counts), size), np.float32)
        packed: Floats = self._scratch.packed[: len(counts)]

        def fill(some: slice) -> None:
            np.matmul(counts, self.table[:, some], out=packed[:, some])

        for_each_slice(fill, size, COLUMNS_A_TASK, self.threads)
        return packed

    def _projections(self, batch: BaumWelch) -> Floats:
        """L φ = Σ_c T_cᵀ Σ_c⁻¹ f_c, [B, R]."""
        firsts, ubm = batch[1], self.extractor.ubm
        projections = np.empty((len(firsts), self.extractor.dim), np.float32)

        def fill(some: slice) -> None:
            weighted = ubm.solve(firsts[some].T.reshape(*ubm.means.shape, -1))
            projections[some] = np.tensordot(weighted, self.extractor.loadings, ([0, 1], [0, 1]))

        for_each_slice(fill, len(firsts), PROJECTIONS_A_TASK, self.threads)
        return projections

    def _with_each(self, precisions: Floats, work: Callable[[int], bool]) -> None:
        """Call `work(u)` with utterance u's L in `matrix`. It says whether L was sound."""

        def run(some: slice) -> None:
            for u in range(some.start, some.stop):
                self.matrix.unpack(precisions[u])
                self.matrix.diagonal += 1
                if not work(u):
                    raise IvcError("no i-vector can be found; do the features fit the model?")

        for_each_slice(run, len(precisions), UTTERANCES_A_TASK, self.threads)


def extract_ivectors(
    extractor: Extractor, utterances: Iterable[Speech], threads: int = 1
) -> Iterator[Floats]:
    """One i-vector an utterance. One with no frames gets the prior's mean, zero."""
    solver = IvectorSolver(extractor, threads)
    for ivectors in map(solver.ivectors, extractor.baum_welch(utterances, threads)):
        yield from ivectors
