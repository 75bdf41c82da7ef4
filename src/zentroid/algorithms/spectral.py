"""The spectral embedding of a shared-neighbour graph (Ng, Jordan and Weiss 2001)."""

from typing import Any

import numpy as np

from zentroid.algorithms.neighbours import neighbours

_ADDED_DEGREE = 0.01  # of the mean; it keeps a few stray rows from taking up an eigenvector
_LEAST_PIECE = 0.05  # of the rows
_DENSE_ROWS = 300  # up to here the whole decomposition is quicker than Lanczos' method


def eigenvectors(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` leading eigenvectors of the normalised affinity matrix, a column each.

    Each row is linked to its 5 to 15 nearest, by the Jaccard overlap of the two lists of neighbours. Where the graph
    falls apart, the first eigenvector of each large piece comes before all others. The added degree could otherwise
    leave a piece without any, and its rows would be placed by rounding errors.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    n = len(points)
    links = neighbours(points, int(np.clip(round(n**0.5 / 2.5), 5, 15))).indices
    starts = links.shape[1] * np.arange(n + 1)
    linked = sparse.csr_array((np.ones(links.size), links.ravel(), starts), (n, n))
    lists = linked + sparse.eye_array(n)
    affinity = sparse.csr_array((lists @ lists.T) * linked)
    affinity.data /= 2 * (links.shape[1] + 1) - affinity.data
    affinity = affinity + affinity.T
    degrees = affinity.sum(axis=1)
    scales = sparse.diags_array((degrees + _ADDED_DEGREE * degrees.mean()) ** -0.5)
    normalised = scales @ affinity @ scales
    pieces = connected_components(normalised, directed=False)[1]
    pieces = np.where(np.bincount(pieces)[pieces] >= _LEAST_PIECE * n, pieces, -1)
    if len(np.unique(pieces[pieces >= 0])) < 2:
        return _leading(normalised, count, rng)[1]
    values, vectors = [], []
    for piece in np.unique(pieces):
        rows = np.flatnonzero(pieces == piece)
        own_values, own_vectors = _leading(normalised[rows][:, rows], count, rng)
        if piece >= 0:
            own_values[0] = 1 + len(rows)
        values.append(own_values)
        vectors.append(np.zeros((n, len(own_values))))
        vectors[-1][rows] = own_vectors
    return np.hstack(vectors)[:, np.argsort(-np.concatenate(values), kind="stable")[:count]]


def _leading(matrix: Any, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and eigenvectors of a sparse symmetric matrix, the largest first."""
    from scipy.sparse.linalg import eigsh

    if (n := matrix.shape[0]) <= max(_DENSE_ROWS, 2 * count):
        values, vectors = np.linalg.eigh(matrix.toarray())
    else:
        values, vectors = eigsh(matrix, count, which="LA", tol=1e-4, v0=rng.random(n))
    return values[::-1][:count], vectors[:, ::-1][:, :count]
