"""The posterior of w, for a batch of utterances at once. `extractor.py` has the equations.

Each T_cᵀ Σ_c⁻¹ T_c is tabled, packed, as one row. Every L of a batch then comes from one matrix
product with that table, which reads it once a batch rather than once an utterance.
"""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.models.extractor import UTTERANCES_A_TASK, BaumWelch, Extractor, Speech
from ivc_tools.models.packed import Packing
from ivc_tools.parallel import for_each_slice

COLUMNS_A_TASK = 4096
GAUSSIANS_A_TASK = 16
PROJECTIONS_A_TASK = 128


@dataclass(frozen=True, eq=False)
class Inference:
    ivectors: Floats  # φ, [B, R]
    gains: Floats  # log p(X | T) − log p(X | T = 0) = (φᵀ L φ − log |L|) / 2, [B]
    second_moments: Floats  # E[w wᵀ] = L⁻¹ + φ φᵀ, packed, if asked for; the next batch reuses it


class IvectorSolver:
    def __init__(self, extractor: Extractor, threads: int = 1) -> None:
        self.threads = threads
        self.packing = Packing(extractor.dim)
        self.extractor = extractor
        loadings = extractor.loadings
        self.table = np.empty((len(loadings), self.packing.size), np.float32)
        self.scratch = threading.local()  # so that threads can share a solver

        def fill(some: slice) -> None:
            weighted = extractor.ubm.solve(loadings[some], some)
            for c in range(some.start, some.stop):
                self.packing.pack(loadings[c].T @ weighted[c - some.start], self.table[c])

        for_each_slice(fill, len(loadings), GAUSSIANS_A_TASK, threads)

    def infer(self, batch: BaumWelch, *, second_moments: bool = False) -> Inference:
        counts, firsts = batch
        packing, size = self.packing, len(counts)
        if len(getattr(self.scratch, "precisions", ())) < size:
            self.scratch.precisions = np.empty((size, packing.size), np.float32)
        precisions = self.scratch.precisions[:size]
        ivectors, gains = np.empty((size, packing.n), np.float32), np.empty(size)

        def sum_precisions(some: slice) -> None:
            np.matmul(counts, self.table[:, some], out=precisions[:, some])

        def project(some: slice) -> None:
            ubm, loadings = self.extractor.ubm, self.extractor.loadings
            weighted = ubm.solve(firsts[some].T.reshape(*ubm.means.shape, -1))
            ivectors[some] = np.tensordot(weighted, loadings, ([0, 1], [0, 1]))

        def solve(some: slice) -> None:
            for u in range(some.start, some.stop):
                precision, ivector, projection = precisions[u], ivectors[u], ivectors[u].copy()
                precision[packing.diagonal] += 1
                if not packing.factor(precision):
                    raise IvcError(
                        "an i-vector cannot be solved for; do the features fit the model?"
                    )
                packing.solve(precision, ivector)
                gains[u] = (projection @ ivector - packing.log_det(precision)) / 2
                if second_moments:
                    packing.invert(precision)
                    packing.add_outer(precision, ivector)

        for_each_slice(sum_precisions, packing.size, COLUMNS_A_TASK, self.threads)
        for_each_slice(project, size, PROJECTIONS_A_TASK, self.threads)
        for_each_slice(solve, size, UTTERANCES_A_TASK, self.threads)
        return Inference(ivectors, gains, precisions if second_moments else precisions[:0])


def extract_ivectors(
    extractor: Extractor, utterances: Iterable[Speech], threads: int = 1
) -> Iterator[Floats]:
    """One i-vector an utterance. One with no frames gets the prior's mean, zero."""
    solver = IvectorSolver(extractor, threads)
    for inference in map(solver.infer, extractor.baum_welch(utterances, threads)):
        yield from inference.ivectors
