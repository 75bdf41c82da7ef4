"""Blocks of rows, and what each works out on its own for a set of centres."""

from functools import partial
from typing import NamedTuple

import numpy as np

from zentroid.blocks.source import Blocks, MemoryBlocks
from zentroid.blocks.threads import map_threads
from zentroid.errors import InputError
from zentroid.kernels.jit import readonly
from zentroid.kernels.lloyd import Bounds, Scratch, assign, blank_totals, measure
from zentroid.kernels.tiles import as_tiles, fill_distances

Rows = tuple[np.ndarray, np.ndarray | None]  # values and weights

_NO_WEIGHTS = readonly(np.empty(0))
_NO_SQUARES = np.empty(0)


def nearest(X: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, the first among equals, and its squared distance from it."""
    centers = np.array(centers, np.float64, order="C")[None]
    labels, squares = np.empty(len(X), np.int32), np.empty(len(X))

    def fill(rows: slice) -> None:
        block = Block.of((X[rows], None), centers.shape)
        block.assign(centers)
        block.measure(centers, squares[rows])
        labels[rows] = block.labels(0)

    map_threads(fill, cut(X, centers.shape[1]))
    return labels, squares


def classify(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The labels of `nearest` alone, for rows that have to be finite."""
    centers = np.array(centers, np.float64, order="C")[None]
    labels = np.empty(len(X), np.int32)

    def fill(rows: slice) -> None:
        block = Block.of((X[rows], None), centers.shape)
        require_finite(block.assign(centers))
        labels[rows] = block.labels(0)

    map_threads(fill, cut(X, centers.shape[1]))
    return labels


def distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """From each row to each centre, in the rows' precision. Differences, unlike dot products, hold far from zero."""
    result = np.empty((len(X), len(centers)), X.dtype)
    points = readonly(centers, X.dtype)

    def fill(rows: slice) -> None:
        require_finite(X[rows])
        fill_distances(as_tiles(X[rows]), points, result[rows])

    at_once = max(2**16 // X.shape[1], 256)
    map_threads(fill, [slice(first, first + at_once) for first in range(0, len(X), at_once)])
    return result


def inertia(blocks: Blocks[Rows], centers: np.ndarray) -> float:
    """The weighted squared distances of all rows from their nearest centres."""
    total = np.sum(blocks.map(partial(_inertia, np.array(centers, np.float64, order="C")[None])))
    require_finite(total)
    return float(total)


def _inertia(centers: np.ndarray, rows: Rows) -> float:
    return Block.of(rows, centers.shape).measure(centers)[..., -1].sum()


def in_blocks(X: np.ndarray, weights: np.ndarray | None, k: int) -> MemoryBlocks[Rows]:
    return MemoryBlocks((X[part], None if weights is None else weights[part]) for part in cut(X, k))


def mean_variance(blocks: Blocks[Rows]) -> float:
    """Of the columns, regardless of weights."""
    counts, means, squares = map(np.array, zip(*blocks.map(_moments), strict=True))
    offsets = means - np.average(means, axis=0, weights=counts)
    return float((squares.sum() + counts @ (offsets * offsets).sum(axis=1)) / (counts.sum() * means.shape[1]))


def _moments(rows: Rows) -> tuple[int, np.ndarray, float]:
    X = _as_floats(rows[0])
    (n, d), origin = X.shape, middle(X).astype(np.float64)
    totals = blank_totals(1, 1, d)
    measure(X, _NO_WEIGHTS, origin.reshape(1, 1, d), np.zeros((1, n), np.int32), totals, _NO_SQUARES)
    require_finite(totals)
    offset = totals[0, 0, :d] / max(n, 1)
    return n, origin + offset, totals[0, 0, -1] - n * offset @ offset


def _as_floats(X: np.ndarray) -> np.ndarray:
    return readonly(X, np.float32 if X.dtype == np.float32 else np.float64)


def cut(X: np.ndarray, k: int) -> list[slice]:
    """Blocks worth a thread's while. They depend on the shapes alone, and so do the sums made from them."""
    n, d = X.shape
    rows = max(min(2**25 // (d * (k + 16)), 2**17), 4096)
    count = -(-n // rows)
    count += count % 2 if count > 1 else 0
    return [slice(n * block // count, n * (block + 1) // count) for block in range(count)]


def require_finite(values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise InputError("The data holds NaN, infinity or numbers too large to square. Remove or rescale them.")


class Stray(NamedTuple):
    """A row far from its centre."""

    square: float
    values: np.ndarray
    weight: float
    label: int


class Block(NamedTuple):
    """Rows, and the bounds that spare most of them a second look. Centres have the shape (starts, k, columns)."""

    X: np.ndarray
    weights: np.ndarray
    origin: np.ndarray
    bounds: Bounds

    @classmethod
    def of(cls, rows: Rows, shape: tuple[int, ...]) -> "Block":
        X, weights = rows
        if X.ndim != 2 or X.shape[1] != shape[2]:
            raise ValueError(f"Rows of shape {X.shape} do not fit centres with {shape[2]} columns.")
        if weights is not None and weights.shape != X.shape[:1]:
            raise ValueError(f"Weights of shape {weights.shape} do not fit {len(X)} rows.")
        X = _as_floats(X)
        weights = _NO_WEIGHTS if weights is None else readonly(weights, np.float64)
        return cls(X, weights, middle(X), Bounds.blank(len(X), *shape))

    def assign(self, centers: np.ndarray) -> np.ndarray:
        """Relabel the rows, and return their totals."""
        assign(self.X, self.weights, centers, self.bounds, Scratch.around(self.origin.copy(), centers.shape[1]))
        return self.bounds.totals.copy()

    def measure(self, centers: np.ndarray, squares: np.ndarray = _NO_SQUARES) -> np.ndarray:
        """Totals summed afresh: offsets from the centre, weight and sum of squares."""
        self.assign(centers)  # costs nothing unless the block was built again
        totals = blank_totals(*centers.shape)
        measure(self.X, self.weights, centers, self.bounds.labels, totals, squares)
        return totals

    def labels(self, start: int) -> np.ndarray:
        return self.bounds.labels[start, : len(self.X)]

    def strays(self, centers: np.ndarray, count: int) -> list[Stray]:
        """The rows with weight that lie furthest from the nearest of one start's centres."""
        labels, squares = nearest(self.X, centers)
        weights = self.weights if self.weights.size else np.broadcast_to(1.0, len(labels))
        squares[weights == 0] = 0
        furthest = np.argpartition(-squares, count)[:count] if count < len(squares) else range(len(squares))
        return [Stray(squares[i], self.X[i].astype(float), weights[i], labels[i]) for i in furthest if squares[i] > 0]


def middle(X: np.ndarray) -> np.ndarray:
    """The median of a few rows: a point among the data that wild rows do not drag away."""
    few = np.sort(X[:: len(X) // 16 + 1], axis=0)
    return few[len(few) // 2].copy() if len(few) else np.zeros(X.shape[1], X.dtype)
