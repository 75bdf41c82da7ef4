"""Blocks of rows, and what each works out on its own for a set of centres."""

from typing import NamedTuple

import numpy as np

from zentroid.algorithms.kmeans import sparse
from zentroid.algorithms.kmeans.sparse import Matrix, is_sparse
from zentroid.blocks.source import Blocks, MemoryBlocks
from zentroid.errors import InputError
from zentroid.kernels.jit import readonly
from zentroid.kernels.lloyd import (
    Bounds,
    FastCenters,
    Scratch,
    assign,
    blank_totals,
    extend_bounds,
    measure,
)
from zentroid.kernels.simd import padded

Rows = tuple[Matrix, np.ndarray | None]  # values and weights

_NO_WEIGHTS = readonly(np.empty(0))
_MANY_GROUPS = 64


def in_blocks(X: Matrix, weights: np.ndarray | None, k: int) -> MemoryBlocks[Rows]:
    if is_sparse(X):
        return MemoryBlocks([(X, weights)])
    return MemoryBlocks((X[part], None if weights is None else weights[part]) for part in cut(X, k, 2**24))


def cut(X: np.ndarray, k: int, least_work: int) -> list[slice]:
    """Blocks worth a thread's while. They depend on the shapes alone, and so do the sums made from them."""
    n, d = X.shape
    work_per_row = (d + 4) * (k + 16)
    rows = max(min(2**26 // work_per_row, 2**17), 4096, 12 * k)  # each block keeps its own copies of the centres
    count = padded(-(-n // rows), 2) if n * work_per_row > least_work else 1
    return [slice(n * block // count, n * (block + 1) // count) for block in range(count)]


def mean_variance(blocks: Blocks[Rows]) -> float:
    """Of the columns, regardless of weights."""
    counts, means, squares = map(np.array, zip(*blocks.map(_moments), strict=True))
    offsets = means - counts @ means / counts.sum()
    return float((squares.sum() + counts @ (offsets * offsets).sum(axis=1)) / (counts.sum() * means.shape[1]))


def _moments(rows: Rows) -> tuple[int, np.ndarray, float]:
    n, d = rows[0].shape
    X = as_floats(rows[0], d)
    origin = np.zeros(d) if is_sparse(X) else middle(X).astype(np.float64)
    totals = totals_around(X, _NO_WEIGHTS, origin.reshape(1, 1, d), np.zeros((1, n), np.int32))
    require_finite(totals)
    offset = totals[0, 0, :d] / max(n, 1)
    return n, origin + offset, max(totals[0, 0, -1] - n * offset @ offset, 0.0)


def totals_around(X: Matrix, weights: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Per start and group, summed afresh: the rows' offsets from the centre, their weight and their squares."""
    totals = blank_totals(*centers.shape)
    (sparse.measure if is_sparse(X) else measure)(X, weights, centers, labels, totals)
    return totals


def as_floats(X: Matrix, columns: int) -> Matrix:
    require_columns(X, columns)
    return X if is_sparse(X) else readonly(X, np.float32 if X.dtype == np.float32 else np.float64)


def kernel_weights(rows: Rows) -> np.ndarray:
    X, weights = rows
    if weights is not None and weights.shape != X.shape[:1]:
        raise ValueError(f"Weights of shape {weights.shape} do not fit {X.shape[0]} rows.")
    return _NO_WEIGHTS if weights is None else readonly(weights, np.float64)


def require_columns(X: Matrix, columns: int) -> None:
    """The kernels check no index."""
    if X.ndim != 2 or X.shape[1] != columns:
        raise ValueError(f"Rows of shape {X.shape} do not fit centres with {columns} columns.")


def require_finite(values: np.ndarray | float) -> None:
    if not np.isfinite(values).all():
        raise InputError("The data holds NaN, infinity or numbers too large to square. Remove or rescale them.")


class Block(NamedTuple):
    """Rows, and the bounds that spare most of them a second look. Centres have the shape (starts, k, columns)."""

    X: np.ndarray
    weights: np.ndarray
    bounds: Bounds
    scratch: Scratch

    @classmethod
    def of(cls, rows: Rows, shape: tuple[int, ...]) -> "Block":
        X = as_floats(rows[0], shape[2])
        return cls(X, kernel_weights(rows), Bounds.blank(len(X), *shape), Scratch.around(middle(X), np.zeros(shape[1])))

    def assign(self, centers: np.ndarray) -> np.ndarray:
        """Relabel the rows, and return their totals."""
        for start in range(len(centers) if centers.shape[1] >= _MANY_GROUPS else 0):
            if fast := _fast_centers(centers[start], self.bounds.centers[start], self.bounds.travel[start]):
                scratch = self.scratch._replace(terms=self.scratch.terms[: len(fast.centers)])
                extend_bounds(self.X, self.bounds.labels[start], self.bounds.expiry[start], fast, scratch)
        assign(self.X, self.weights, centers, self.bounds, self.scratch)
        return self.bounds.totals.copy()

    def measure(self, centers: np.ndarray) -> np.ndarray:
        """Relabel the rows, and return `totals_around` their centres."""
        self.assign(centers)  # costs nothing unless the block was built again
        return totals_around(self.X, self.weights, centers, self.bounds.labels)

    def labels(self, start: int) -> np.ndarray:
        return self.bounds.labels[start, : len(self.X)]


def _fast_centers(centers: np.ndarray, previous: np.ndarray, travel: np.ndarray) -> FastCenters | None:
    """Among many centres, most soon stand still while a few go on, and those few would void every row's bound."""
    k, offsets = len(centers), centers - previous
    steps = np.sqrt(np.einsum("kd,kd->k", offsets, offsets))
    order = np.argsort(-steps)
    longest = steps[order[0]]
    count = min(padded(int(np.count_nonzero(steps > longest / 16)), 4), k // 16 * 4)
    if not 2 * steps[order[count]] < longest < np.inf:
        return None
    ahead, excess = travel.copy(), np.zeros_like(travel)
    ahead[:k] += (steps + longest) * (1 - 1e-6)
    excess[order[count:]] = (longest - steps[order[count]]) * (1 - 1e-6)
    return FastCenters(centers[order[:count]], centers, ahead, excess)


def middle(X: np.ndarray) -> np.ndarray:
    """The median of a few rows: a point among the data that outliers do not drag away."""
    few = np.sort(X[:: (len(X) - 1) // 16 + 1 or 1], axis=0)
    return few[len(few) // 2].copy() if len(few) else np.zeros(X.shape[1], X.dtype)
