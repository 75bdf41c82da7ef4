"""Rows measured against centres that stand still."""

from collections.abc import Callable
from functools import partial

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, as_floats, cut, label, require_finite
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import map_threads
from zentroid.kernels.jit import readonly
from zentroid.kernels.simd import LANES
from zentroid.kernels.tiles import aligned_zeros, as_tiles, fill_distances

_LEAST_WORK = 2**22


def nearest(X: np.ndarray, centers: np.ndarray, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, the first among equals, and its squared distance from it.

    With `offsets`, one per centre, nearest is where the squared distance plus the offset is least. A row with NaN,
    infinity or numbers too large to square gets some centre, and a distance that is not finite.
    """
    centers, labels, squares = np.asarray(centers), np.empty(len(X), np.int32), np.empty(len(X))
    parts = cut(X, len(centers), _LEAST_WORK)
    map_threads(lambda rows: label(X[rows], centers, labels[rows], squares[rows], offsets), parts)
    return labels, squares


def classify(X: np.ndarray, centers: np.ndarray, offsets: np.ndarray | None = None) -> np.ndarray:
    """The labels of `nearest` alone, for rows that have to be finite."""
    labels, parts = np.empty(len(X), np.int32), cut(X, len(centers), _LEAST_WORK)
    if not all(map_threads(lambda rows: label(X[rows], centers, labels[rows], offsets=offsets), parts)):
        require_finite(np.nan)
    return labels


def distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """From each row to each centre, in the rows' precision. Differences, unlike dot products, hold far from zero."""
    result, points = np.empty((len(X), len(centers)), X.dtype), readonly(centers, X.dtype)
    at_once = max(2**17 // (X.shape[1] + len(centers) // 2), 256)
    parts = [slice(first, first + at_once) for first in range(0, len(X), at_once)]
    map_threads(lambda rows: _fill(X[rows], points, result[rows], root=True), parts)
    return result


def squares_from(X: np.ndarray, centers: np.ndarray) -> Callable[[slice | np.ndarray], np.ndarray]:
    """A function that gives the squared distances from the rows it is asked for to each centre, in float64."""
    points = readonly(centers, np.float64)

    def squares(rows: slice | np.ndarray) -> np.ndarray:
        chosen = X[rows].astype(np.float64, copy=False)
        return _fill(chosen, points, np.empty((len(chosen), len(points))), root=False)

    return squares


def _fill(X: np.ndarray, points: np.ndarray, result: np.ndarray, root: bool) -> np.ndarray:
    tiles = as_tiles(as_floats(X, points.shape[1]))
    fill_distances(tiles, points, aligned_zeros(len(points) * LANES, X.dtype), result, root)
    require_finite(result[:, 0])
    return result


def inertia(blocks: Blocks[Rows], centers: np.ndarray) -> float:
    """The weighted squared distances of all rows from their nearest centres."""
    total = float(sum(blocks.map(partial(_inertia, centers))))
    require_finite(total)
    return total


def _inertia(centers: np.ndarray, rows: Rows) -> float:
    X, weights = rows
    squares = nearest(X, centers)[1]
    return squares.sum() if weights is None else np.einsum("n,n->", squares, weights)
