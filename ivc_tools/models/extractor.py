"""The i-vector extractor (the paper's section 2.1), and the statistics that it reads.

An utterance's Gaussians have the means μ_c = m_c + T_c w, where w ~ N(0, I). Given the utterance's
Baum-Welch statistics n_c = Σ_t P(c | x_t) and f_c = Σ_t P(c | x_t) (x_t − m_c), w is Gaussian:

    precision   L = I + Σ_c n_c T_cᵀ Σ_c⁻¹ T_c
    mean        φ = L⁻¹ Σ_c T_cᵀ Σ_c⁻¹ f_c        the i-vector
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ivc_tools.arrays import Floats, Posteriors
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import fingerprint, require_shapes
from ivc_tools.models.ubm import Ubm
from ivc_tools.parallel import batched, parallel_map

UTTERANCES_A_BATCH = 256  # enough for the matrix products to run near the machine's peak
UTTERANCES_A_TASK = 4

Speech = tuple[Floats, Posteriors | None]
"""An utterance's frames, and their posteriors if those are not to come from the UBM."""

BaumWelch = tuple[Floats, Floats]
"""A batch's n, [B, C], and f, [B, C·F]."""


@dataclass(frozen=True, eq=False)
class Extractor:
    ubm: Ubm  # π, m and Σ
    loadings: Floats  # T, [C, F, R], in float32
    aligner: Ubm | None = None  # gives P(c | x) in place of `ubm`; Kaldi's extractors have one

    def __post_init__(self) -> None:
        shape = self.ubm.means.shape
        require_shapes(
            "extractor",
            loadings=(self.loadings, (*shape, *self.loadings.shape[-1:])),
            aligning_means=((self.aligner or self.ubm).means, shape),
        )
        object.__setattr__(self, "loadings", np.ascontiguousarray(self.loadings, np.float32))

    @property
    def dim(self) -> int:
        return int(self.loadings.shape[2])

    @cached_property
    def id(self) -> str:
        return fingerprint(self.ubm.means, self.ubm.covariances, self.loadings)

    def offsets(self, ivector: Floats) -> Floats:
        """T_c φ, [C, F]."""
        flat = self.loadings.reshape(-1, self.dim) @ ivector.astype(np.float32)
        return flat.reshape(self.ubm.means.shape)

    def baum_welch(self, utterances: Iterable[Speech], threads: int = 1) -> Iterator[BaumWelch]:
        """The statistics, in batches. Later utterances are read while earlier ones are aligned."""
        tasks = batched(utterances, UTTERANCES_A_TASK)
        parts = parallel_map(self._statistics, tasks, threads)
        return map(_joined, batched(parts, UTTERANCES_A_BATCH // UTTERANCES_A_TASK))

    def _statistics(self, utterances: list[Speech]) -> BaumWelch:
        aligner = self.aligner or self.ubm
        # Σ_t P(c | x_t) [1, x_t], of the standardised frames
        moments = np.zeros((len(utterances), aligner.num_gauss, 1 + aligner.dim), np.float32)
        _add_aligned(moments, aligner, [x[:0] if given else x for x, given in utterances])
        for total, (frames, given) in zip(moments, utterances, strict=True):
            if given and len(frames):
                total += _given_moments(aligner, frames, given)
        firsts = moments[:, :, 1:] * aligner.scale
        firsts -= moments[:, :, :1] * (self.ubm.means - aligner.centre).astype(np.float32)
        return moments[:, :, 0].copy(), firsts.reshape(len(firsts), -1)


def _joined(parts: list[BaumWelch]) -> BaumWelch:
    counts, firsts = map(np.concatenate, zip(*parts, strict=True))
    return counts, firsts


def _add_aligned(moments: Floats, ubm: Ubm, utterances: list[Floats]) -> None:
    """Align the utterances end to end: threads queue for the GIL between small arrays."""
    bounds = np.cumsum([0, *map(len, utterances)])
    for alignment in ubm.align(np.concatenate(utterances)):
        length = len(alignment.odds)
        for total, (start, stop) in zip(moments, pairwise(bounds.clip(0, length)), strict=True):
            if start < stop:
                total += alignment.moments(1 + ubm.dim, slice(start, stop))
        bounds -= length


def _given_moments(ubm: Ubm, frames: Floats, posteriors: Posteriors) -> Floats:
    from scipy.sparse import csr_array

    indices, weights = posteriors
    if indices.size and not 0 <= indices.min() <= indices.max() < ubm.num_gauss:
        raise IvcError(
            f"the posteriors name Gaussian {indices.max()}, but the model has {ubm.num_gauss}"
        )
    starts = np.arange(len(frames) + 1) * indices.shape[1]
    sparse = csr_array((weights.ravel(), indices.ravel(), starts), (len(frames), ubm.num_gauss))
    return np.asarray(sparse.T @ np.insert((frames - ubm.centre) / ubm.scale, 0, 1, axis=1))
