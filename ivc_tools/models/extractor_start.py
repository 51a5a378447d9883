"""Where T's training starts: near the principal axes of the utterances' statistics.

Whitened and divided by √n_uc, an utterance's f_uc is about √n_uc T_c w_u plus unit noise. So the
leading singular vectors of those rows span T. A randomised SVD finds them by two passes of plain
matrix products, which do the work of one iteration of EM in a seventh of its time.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.models.extractor import BaumWelch, Extractor
from ivc_tools.models.ubm import Ubm

STARTING_SPREAD = 0.1  # of the means, in each Gaussian's own deviations
LARGEST_TABLE = 2**32  # numbers, C·R²/2: 16 GB, which 4,096 Gaussians at R = 1,400 stay under
PASSES = 2
BATCHES = 16  # 4,096 utterances are enough, and a cluster's first job is then short
RELEVANCE = 4.0  # frames that are added to n_uc, so that a Gaussian with next to none has no say


def initialise(ubm: Ubm, dim: int, seed: int) -> Extractor:
    """A small random T."""
    if ubm.num_gauss * dim * dim // 2 > LARGEST_TABLE:
        raise IvcError(
            f"{ubm.num_gauss} Gaussians with --ivector-dim={dim} pass the limit of "
            f"{4 * LARGEST_TABLE >> 30} GB for one table; lower either"
        )
    noise = np.random.default_rng(seed).standard_normal((*ubm.means.shape, dim), np.float32)
    noise *= STARTING_SPREAD / np.sqrt(dim)
    if ubm.full:
        return Extractor(ubm, np.linalg.cholesky(ubm.covariances).astype(np.float32) @ noise)
    return Extractor(ubm, np.sqrt(ubm.covariances, dtype=np.float32)[:, :, None] * noise)


def add_principal_axes(random: Extractor, batches: Iterable[BaumWelch]) -> Extractor:
    """The random T is the SVD's probe. It also stays in the sum, since EM never leaves a zero."""
    ubm, axes = random.ubm, random.loadings
    for _ in range(PASSES):
        probe = ubm.solve(axes).reshape(-1, random.dim)
        sums, gram = np.zeros_like(probe), np.zeros((random.dim, random.dim))
        roots, utterances = np.zeros(ubm.num_gauss), 0
        for counts, firsts in islice(batches, BATCHES):
            weights = 1 / np.sqrt(counts + RELEVANCE)
            rows = firsts * weights.repeat(ubm.dim, axis=1)
            scores = rows @ probe
            sums += rows.T @ scores
            gram += scores.T @ scores
            roots += (counts * weights).sum(axis=0)
            utterances += int(counts.any(axis=1).sum())
        if not gram.any():
            return random
        axes = (sums @ _inverse_root(utterances * gram)).reshape(axes.shape)
    gains = (utterances / (roots + 1)).astype(np.float32)  # 1 / the mean √n_uc
    return replace(random, loadings=random.loadings + gains[:, None, None] * axes)


def _inverse_root(gram: Floats) -> Floats:
    """Zero along the directions that are only rounding, as with fewer utterances than R."""
    values, vectors = np.linalg.eigh(gram)
    scales = (values > 1e-6 * values[-1]) / np.sqrt(np.maximum(values, 1e-6 * values[-1]))
    return np.asarray((vectors * scales) @ vectors.T, np.float32)
