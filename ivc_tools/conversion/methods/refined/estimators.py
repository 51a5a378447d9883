"""The small estimators that the method is built from."""

from collections.abc import Iterator

import numpy as np

from ivc_tools.arrays import Floats, Ints

BLOCK = 128  # rows of a distance matrix at a time, to stay in cache


def nearest(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """The closest row of `second` to each of `first`, and the reverse, from one set of products."""
    left = np.column_stack([first, _half_squares(first), np.full(len(first), -1, np.float32)])
    right = np.vstack([second.T, np.full(len(second), -1, np.float32), _half_squares(second)])
    forward, backward = np.empty(len(first), np.intp), np.zeros(len(second), np.intp)
    best = np.full(len(second), -np.inf, left.dtype)
    for start in range(0, len(first), BLOCK):
        scores = left[start : start + BLOCK] @ right  # −|a − b|² / 2
        forward[start : start + BLOCK] = scores.argmax(axis=1)
        top = scores.max(axis=0)
        closer = np.flatnonzero(top > best)
        backward[closer], best[closer] = start + scores[:, closer].argmax(axis=0), top[closer]
    return forward, backward


class Search:
    """Points to be searched, as the means of equally weighted, isotropic Gaussians."""

    def __init__(self, points: Floats, variance: float = 1.0) -> None:
        self._columns = np.vstack([points.T, -_half_squares(points)]) / np.float32(variance)

    def scores(self, queries: Floats) -> Iterator[Floats]:
        """Blocks of −|query − point|² / 2 variance, but for a constant in each row."""
        left = with_ones(queries)
        return (left[at : at + BLOCK] @ self._columns for at in range(0, len(left), BLOCK))

    def closest(self, queries: Floats) -> Ints:
        return np.concatenate([block.argmax(axis=1) for block in self.scores(queries)])

    def posteriors(self, queries: Floats) -> Floats:
        """[queries, points]"""
        odds = to_odds(with_ones(queries) @ self._columns)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


def closest(queries: Floats, points: Floats) -> Ints:
    """The first result of `nearest`, in half its time."""
    return Search(points).closest(queries)


def _half_squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("nd,nd->n", rows, rows) / 2)


def with_ones(rows: Floats) -> Floats:
    longer = np.ones((len(rows), rows.shape[1] + 1), np.float32)
    longer[:, :-1] = rows
    return longer


def to_odds(scores: Floats) -> Floats:
    """From log likelihoods, in place, with each row's best at one."""
    scores -= scores.max(axis=1, keepdims=True)
    return np.asarray(np.exp(scores.clip(-30, 0, out=scores), out=scores))  # denormals are slow


def kmeans(points: Floats, count: int, rounds: int = 8) -> Floats:
    """K-means centres, from evenly spread rows."""
    centres = points[np.linspace(0, len(points) - 1, count).astype(np.intp)]
    for _ in range(rounds):
        members = np.eye(count, dtype=np.float32)[closest(points, centres)]
        centres = (members.T @ points + centres) / (members.sum(axis=0) + 1)[:, None]
    return centres


def ridge(inputs: Floats, outputs: Floats, penalty: float, weights: Floats | None = None) -> Floats:
    """The A that minimises Σ weight · |input A − output|² + penalty · |A|²."""
    weighted = inputs if weights is None else inputs * weights[:, None]
    gram = weighted.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, weighted.T @ outputs).astype(np.float32)


def covariance(rows: Floats, floor: float) -> Floats:
    centred = rows - rows.mean(axis=0)
    return np.asarray(centred.T @ centred / len(rows) + floor * np.eye(rows.shape[1]))


def optimal_transport(source: Floats, target: Floats, floor: float) -> Floats:
    """The matrix that gives `source` rows the covariance of `target` rows, and moves them least.

    It is the optimal-transport map between Gaussians: Σs^-½ (Σs^½ Σt Σs^½)^½ Σs^-½.
    """
    root = _square_root(covariance(source, floor))
    inverse = np.linalg.inv(root)
    middle = _square_root(root @ covariance(target, floor) @ root)
    return np.asarray(inverse @ middle @ inverse, np.float32)


def _square_root(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray((vectors * np.sqrt(np.maximum(values, 1e-12))) @ vectors.T)
