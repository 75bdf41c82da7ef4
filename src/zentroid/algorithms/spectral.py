"""The spectral embedding of a shared-neighbour graph (Ng, Jordan and Weiss 2001)."""

import numpy as np

from zentroid.algorithms.neighbours import neighbours

_ADDED_DEGREE = 0.01  # of the mean; it keeps a few stray rows from taking up an eigenvector
_DENSE_ROWS = 300  # up to here the whole decomposition is quicker than Lanczos' method


def eigenvectors(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` leading eigenvectors of the normalised affinity matrix, a column each.

    Each row is linked to its 5 to 15 nearest, by the Jaccard overlap of the two lists of neighbours.
    """
    from scipy import sparse
    from scipy.sparse.linalg import eigsh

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
    if n <= max(_DENSE_ROWS, 2 * count):
        return np.linalg.eigh(normalised.toarray())[1][:, ::-1][:, :count]
    return eigsh(normalised, count, which="LA", tol=1e-4, v0=rng.random(n))[1][:, ::-1]
