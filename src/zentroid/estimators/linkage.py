"""SciPy's `linkage`."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from zentroid.algorithms import hierarchy
from zentroid.algorithms.distance_table import SMALL_ROWS, distance_table
from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import Metric, Pairwise, Space, require_moderate, space_of

_LEFT_TO_SCIPY = ("centroid", "median")


def linkage(
    y: ArrayLike, method: str = "single", metric: Metric = "euclidean", optimal_ordering: bool = False
) -> np.ndarray:
    """The linkage matrix of `scipy.cluster.hierarchy.linkage`, for a table of rows or for condensed distances.

    Ward's method needs memory in proportion to the rows only. So does single linkage under the Euclidean, Manhattan,
    Chebyshev, cosine and correlation distances. Where all distances must be kept and would not fit, it raises at once.
    Beside SciPy's metrics there are "haversine", "precomputed" for a square table, and "gower" for a frame with
    categories and missing values.
    """
    if method not in (methods := hierarchy.METHODS + _LEFT_TO_SCIPY):
        raise ValueError(f"Invalid method: {method}. Choose one of {', '.join(methods)}.")
    if metric == "gower":
        from zentroid.estimators.gower import gower_rows

        y, metric = gower_rows(y)
    y = np.asarray(y, np.float64)
    n = _count_rows(y)
    if method in _LEFT_TO_SCIPY or optimal_ordering:
        from scipy.cluster.hierarchy import linkage as scipy_linkage

        require_memory_for_pairs(n, 24 if optimal_ordering else 8)
        if y.ndim == 2 and metric not in ("euclidean", "l2"):  # SciPy knows only some of the metrics
            if method in ("ward", *_LEFT_TO_SCIPY):
                raise ValueError(f"The method {method} works only with Euclidean distances. Use method='average'.")
            y = _condensed(space_of(y, metric))
        return scipy_linkage(y, method, optimal_ordering=optimal_ordering)
    if y.ndim == 1 and n <= SMALL_ROWS:
        from scipy.spatial.distance import squareform

        return hierarchy.linkage(space_of(squareform(y), "precomputed"), method)
    if y.ndim == 1:
        return hierarchy.linkage(_unpacked(y, n), method)
    if n == y.shape[1] and not y.diagonal().any() and y.min() >= 0 and np.allclose(y, y.T) and metric != "precomputed":
        from scipy.cluster.hierarchy import ClusterWarning

        advice = "This looks like a square table of distances. If it is one, pass metric='precomputed'."
        warnings.warn(advice, ClusterWarning, stacklevel=2)
    return hierarchy.linkage(y, method, metric)


def _condensed(space: Space) -> np.ndarray:
    table = distance_table(space)
    return np.concatenate([line[row + 1 : len(table)] for row, line in enumerate(table)])


def _count_rows(y: np.ndarray) -> int:
    if y.ndim not in (1, 2):
        raise ValueError("`y` must be a table of rows, or condensed distances as from `pdist`.")
    n = len(y) if y.ndim == 2 else math.isqrt(2 * len(y)) + 1
    if n < 2 or not y.size:
        raise ValueError("A hierarchy needs at least two rows and one column.")
    if y.ndim == 1 and n * (n - 1) != 2 * len(y):
        raise ValueError(f"{len(y)} values are not the distances between all pairs. For one column, pass y[:, None].")
    return n


def _unpacked(condensed: np.ndarray, n: int) -> Pairwise:
    """Right above the diagonal only, which is all that a hierarchy reads."""
    require_moderate(condensed)

    def measure(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block, offset = np.empty((len(rows), len(columns))), rows[0] * (2 * n - rows[0] - 1) // 2
        for line, length in zip(block, n - 1 - rows, strict=True):
            line[len(columns) - length :] = condensed[offset : offset + length]
            offset += length
        return block

    return Pairwise(np.arange(n), measure)
