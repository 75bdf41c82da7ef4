"""Rows measured against centres that stand still."""

from collections.abc import Callable
from functools import partial

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, as_floats, cut, middle, require_columns, require_finite
from zentroid.algorithms.kmeans.sparse import CenterTable, Matrix, is_sparse
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import map_threads
from zentroid.kernels.jit import readonly
from zentroid.kernels.lloyd import Scratch, label_once
from zentroid.kernels.simd import LANES, SPAN, padded
from zentroid.kernels.tiles import aligned_zeros, as_tiles, fill_distances

Costs = Callable[[slice | np.ndarray], np.ndarray]  # of these rows in each group

_LEAST_WORK = 2**22
_CELLS = 2**17  # distances that stay in the cache
_NO_SQUARES = np.empty(0)


def nearest(X: Matrix, centers: np.ndarray, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, the first among equals, and its squared distance from it.

    With `offsets`, one per centre, nearest is where the squared distance plus the offset is least. A row with NaN,
    infinity or numbers too large to square gets some centre, and a distance that is not finite.
    """
    squares = np.empty(X.shape[0])
    return _label(X, np.asarray(centers), offsets, squares)[0], squares


def classify(X: Matrix, centers: np.ndarray, offsets: np.ndarray | None = None) -> np.ndarray:
    """The labels of `nearest` alone, for rows that have to be finite."""
    labels, finite = _label(X, centers, offsets, _NO_SQUARES)
    if not finite:
        require_finite(np.nan)
    return labels


def distances(X: Matrix, centers: np.ndarray) -> np.ndarray:
    """From each row to each centre, in the rows' precision. Differences, unlike dot products, hold far from zero."""
    require_columns(X, centers.shape[1])
    result = np.empty((X.shape[0], len(centers)), X.dtype)
    if is_sparse(X):
        squares = squares_from(X, centers)
        map_threads(lambda rows: np.sqrt(squares(rows), out=result[rows]), row_chunks(X.shape[0], len(centers)))
    else:
        points, chunks = readonly(centers, X.dtype), row_chunks(len(X), X.shape[1] + len(centers) // 2)
        map_threads(lambda rows: tile_distances(as_tiles(X[rows]), points, result[rows], root=True), chunks)
    require_finite(result[:, 0])
    return result


def squares_from(X: Matrix, centers: np.ndarray) -> Costs:
    """A function that gives the squared distances from the rows it is asked for to each centre, in float64."""
    require_columns(X, centers.shape[1])
    if is_sparse(X):
        table = CenterTable(X, len(centers), np.float64)
        table.update(centers)
        return table.squares

    def squares(rows: slice | np.ndarray) -> np.ndarray:
        chosen = X[rows].astype(np.float64, copy=False)
        return tile_distances(as_tiles(chosen), centers, np.empty((len(chosen), len(centers))))

    return squares


def row_chunks(n: int, width: int) -> list[slice]:
    """Each starts on a tile."""
    at_once = padded(min(max(_CELLS // width, 256), 2**15), LANES)
    return [slice(first, first + at_once) for first in range(0, n, at_once)]


def inertia(blocks: Blocks[Rows], centers: np.ndarray, offsets: np.ndarray | None = None) -> float:
    """The weighted squared distances of all rows from their nearest centres."""
    total = float(sum(blocks.map(partial(_inertia, centers, offsets))))
    require_finite(total)
    return total


def _inertia(centers: np.ndarray, offsets: np.ndarray | None, rows: Rows) -> float:
    X, weights = rows
    squares = nearest(X, centers, offsets)[1]
    return squares.sum() if weights is None else np.einsum("n,n->", squares, weights)


def _label(X: Matrix, centers: np.ndarray, offsets: np.ndarray | None, squares: np.ndarray) -> tuple[np.ndarray, bool]:
    """The labels, and whether all distances are finite. Fills `squares` unless it is empty."""
    labels, k = np.empty(X.shape[0], np.int32), len(centers)
    if not k:
        raise ValueError("There is no centre to be near to.")
    require_columns(X, centers.shape[1])
    added = np.zeros(k) if offsets is None else np.subtract(offsets, np.min(offsets), out=np.empty(k))
    if is_sparse(X):
        table, leads = CenterTable(X, k, np.float32), np.empty(len(labels))
        table.update(centers)
        table.label(np.arange(len(labels)), added, labels, leads, squares)
        return labels, not np.isnan(leads).any()
    points = np.array(centers, np.float64, order="C")

    def label_block(rows: slice) -> bool:
        part = as_floats(X[rows], points.shape[1])
        return label_once(part, points, Scratch.around(middle(part), added), labels[rows], squares[rows])

    return labels, all(map_threads(label_block, cut(X, k, _LEAST_WORK)))


def tile_distances(tiles: np.ndarray, points: np.ndarray, result: np.ndarray, root: bool = False) -> np.ndarray:
    """Fill and return `result`, which has a row per tiled row and a column per point."""
    fill_distances(tiles, readonly(points, tiles.dtype), aligned_zeros(SPAN * LANES, tiles.dtype), result, root)
    return result
