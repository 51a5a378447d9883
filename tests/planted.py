"""Models whose parameters are known, data drawn from them, and the equations written naively."""

import numpy as np
from scipy.stats import multivariate_normal

from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm


def random_covariance(rng, dim):
    root = rng.normal(size=(dim, 3 * dim))
    return root @ root.T / (3 * dim)


def planted_ubm(rng, count=5, dim=4, full=False, spread=6.0):
    """Its means lie far from zero, as c0 does."""
    covariances = np.array([random_covariance(rng, dim) for _ in range(count)])
    return Ubm(
        rng.dirichlet(np.full(count, 20)),
        rng.normal(50, spread, (count, dim)),
        covariances if full else np.einsum("cff->cf", covariances).copy(),
    )


def planted_extractor(rng, ubm, dim=3, size=0.4):
    return Extractor(ubm, rng.normal(0, size, (*ubm.means.shape, dim)))


def planted_plda(rng, dim=6, speaker_dim=2):
    loadings = rng.normal(size=(dim, speaker_dim))
    return Plda(rng.normal(size=dim), loadings, random_covariance(rng, dim))


def square_covariances(ubm):
    return ubm.covariances if ubm.full else np.array([np.diag(each) for each in ubm.covariances])


def draw_frames(rng, ubm, count, offsets=0.0):
    chosen = rng.choice(ubm.num_gauss, count, p=ubm.weights)
    roots = np.linalg.cholesky(square_covariances(ubm))[chosen]
    noise = np.einsum("tfg,tg->tf", roots, rng.normal(size=(count, ubm.dim)))
    return ((ubm.means + offsets)[chosen] + noise).astype(np.float32)


def draw_utterances(rng, extractor, count, frames=200):
    return [
        draw_frames(rng, extractor.ubm, frames, extractor.loadings @ rng.normal(size=extractor.dim))
        for _ in range(count)
    ]


def draw_speakers(rng, plda, counts):
    return [
        rng.multivariate_normal(
            plda.mean + plda.loadings @ rng.normal(size=plda.speaker_dim), plda.residual, count
        )
        for count in counts
    ]


def joint_densities(ubm, frames, offsets=0.0):
    """π_c N(x_t | m_c + offset_c, Σ_c), [T, C]."""
    gaussians = zip(ubm.means + offsets, square_covariances(ubm), strict=True)
    return ubm.weights * np.array([multivariate_normal.pdf(frames, *g) for g in gaussians]).T


def naive_posteriors(ubm, frames, offsets=0.0):
    joint = joint_densities(ubm, frames, offsets)
    return joint / joint.sum(axis=1, keepdims=True)


def naive_ivector(extractor, frames, posteriors=None):
    """The mean and covariance of w, and the Baum-Welch statistics."""
    ubm = extractor.ubm
    posteriors = naive_posteriors(ubm, frames) if posteriors is None else posteriors
    counts = posteriors.sum(axis=0)
    firsts = posteriors.T @ frames - counts[:, None] * ubm.means
    precision, projection = np.eye(extractor.dim), np.zeros(extractor.dim)
    for n, f, t, sigma in zip(
        counts, firsts, extractor.loadings.astype(float), square_covariances(ubm), strict=True
    ):
        precision += n * t.T @ np.linalg.inv(sigma) @ t
        projection += t.T @ np.linalg.inv(sigma) @ f
    covariance = np.linalg.inv(precision)
    return covariance @ projection, covariance, counts, firsts


def naive_divergence(extractor, first, second):
    """The paper's D / C."""
    ubm, gaps = extractor.ubm, extractor.loadings.astype(float) @ (first - second)
    gaussians = zip(ubm.weights, gaps, square_covariances(ubm), strict=True)
    return np.mean([pi * gap @ np.linalg.solve(sigma, gap) for pi, gap, sigma in gaussians])


def relative_error(ours, exact):
    return np.linalg.norm(np.subtract(ours, exact)) / np.linalg.norm(exact)
