"""Blocks of rows, and what each works out on its own for a set of centres."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zentroid.blocks.source import Blocks, MemoryBlocks
from zentroid.errors import InputError
from zentroid.kernels.jit import readonly
from zentroid.kernels.lloyd import (
    Bounds,
    Runners,
    Scratch,
    assign,
    blank_totals,
    label_once,
    measure,
    reprieve,
    transfer,
)
from zentroid.kernels.simd import padded

Rows = tuple[np.ndarray, np.ndarray | None]  # values and weights

NO_SQUARES = np.empty(0)
_NO_WEIGHTS = readonly(np.empty(0))
_MANY_GROUPS = 64


def in_blocks(X: np.ndarray, weights: np.ndarray | None, k: int) -> MemoryBlocks[Rows]:
    return MemoryBlocks((X[part], None if weights is None else weights[part]) for part in cut(X, k, 2**24))


def cut(X: np.ndarray, k: int, least_work: int) -> list[slice]:
    """Blocks worth a thread's while. They depend on the shapes alone, and so do the sums made from them."""
    n, d = X.shape
    work_per_row = (d + 4) * (k + 16)
    rows = max(min(2**26 // work_per_row, 2**17), 4096, 12 * k)  # each block keeps its own copies of the centres
    count = padded(-(-n // rows), 2) if n * work_per_row > least_work else 1
    return [slice(n * block // count, n * (block + 1) // count) for block in range(count)]


def label(
    X: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    squares: np.ndarray = NO_SQUARES,
    offsets: np.ndarray | None = None,
) -> bool:
    """Fill in each row's nearest centre, and its squared distance if asked. False if one is not finite."""
    X, k = as_floats(X, centers.shape[1]), len(centers)
    if not k:
        raise ValueError("There is no centre to be near to.")
    scratch = Scratch.around(middle(X), k)
    if offsets is not None:
        scratch.offsets[:] = offsets - np.min(offsets)
    return label_once(X, np.array(centers, np.float64, order="C"), scratch, labels, squares)


def mean_variance(blocks: Blocks[Rows]) -> float:
    """Of the columns, regardless of weights."""
    counts, means, squares = map(np.array, zip(*blocks.map(_moments), strict=True))
    offsets = means - counts @ means / counts.sum()
    return float((squares.sum() + counts @ (offsets * offsets).sum(axis=1)) / (counts.sum() * means.shape[1]))


def _moments(rows: Rows) -> tuple[int, np.ndarray, float]:
    n, d = rows[0].shape
    X, totals = as_floats(rows[0], d), blank_totals(1, 1, d)
    origin = middle(X).astype(np.float64)
    measure(X, _NO_WEIGHTS, origin.reshape(1, 1, d), np.zeros((1, n), np.int32), totals)
    require_finite(totals)
    offset = totals[0, 0, :d] / max(n, 1)
    return n, origin + offset, totals[0, 0, -1] - n * offset @ offset


def as_floats(X: np.ndarray, columns: int) -> np.ndarray:
    """The gate to the kernels, which check no index."""
    if X.ndim != 2 or X.shape[1] != columns:
        raise ValueError(f"Rows of shape {X.shape} do not fit centres with {columns} columns.")
    return readonly(X, np.float32 if X.dtype == np.float32 else np.float64)


def require_finite(values: np.ndarray | float) -> None:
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
    bounds: Bounds
    scratch: Scratch

    @classmethod
    def of(cls, rows: Rows, shape: tuple[int, ...]) -> "Block":
        X, weights = rows
        if weights is not None and weights.shape != X.shape[:1]:
            raise ValueError(f"Weights of shape {weights.shape} do not fit {len(X)} rows.")
        X = as_floats(X, shape[2])
        weights = _NO_WEIGHTS if weights is None else readonly(weights, np.float64)
        return cls(X, weights, Bounds.blank(len(X), *shape), Scratch.around(middle(X), shape[1]))

    def assign(self, centers: np.ndarray) -> np.ndarray:
        """Relabel the rows, and return their totals."""
        for start in range(len(centers) if centers.shape[1] >= _MANY_GROUPS else 0):
            if runners := _runners(centers[start], self.bounds.centers[start], self.bounds.travel[start]):
                scratch = self.scratch._replace(terms=self.scratch.terms[: len(runners.centers)])
                reprieve(self.X, self.bounds.labels[start], self.bounds.expiry[start], runners, scratch)
        assign(self.X, self.weights, centers, self.bounds, self.scratch)
        return self.bounds.totals.copy()

    def measure(self, centers: np.ndarray) -> np.ndarray:
        """Totals summed afresh: offsets from the centre, weight and sum of squares."""
        self.assign(centers)  # costs nothing unless the block was built again
        totals = blank_totals(*centers.shape)
        measure(self.X, self.weights, centers, self.bounds.labels, totals)
        return totals

    def labels(self, start: int) -> np.ndarray:
        return self.bounds.labels[start, : len(self.X)]

    def strays(self, centers: np.ndarray, count: int) -> list[Stray]:
        """The rows with weight that lie furthest from the nearest of one start's centres."""
        labels, squares = np.empty(len(self.X), np.int32), np.empty(len(self.X))
        label(self.X, centers, labels, squares)
        weights = self.weights if self.weights.size else np.broadcast_to(1.0, len(labels))
        squares[weights == 0] = 0
        furthest = np.argpartition(-squares, count)[:count] if count < len(squares) else range(len(squares))
        return [Stray(squares[i], self.X[i].astype(float), weights[i], labels[i]) for i in furthest if squares[i] > 0]


class WholeBlock:
    """All rows in one block, for one start, where a function of the centres gives the labels."""

    def __init__(
        self, X: np.ndarray, weights: np.ndarray | None, k: int, relabel: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.X, self.relabel = as_floats(X, X.shape[1]), relabel
        self.weights = _NO_WEIGHTS if weights is None else readonly(weights, np.float64)
        self.held, self.totals = np.full((1, len(X)), k, np.int32), blank_totals(1, k, X.shape[1])
        self.centers = np.empty(0)

    def assign(self, centers: np.ndarray) -> np.ndarray:
        if not np.array_equal(centers, self.centers):
            self.centers = centers.copy()
            transfer(self.X, self.weights, self.held[0], self.relabel(centers[0]), self.totals[0])
        return self.totals.copy()

    def measure(self, centers: np.ndarray) -> np.ndarray:
        self.assign(centers)
        totals = blank_totals(*centers.shape)
        measure(self.X, self.weights, centers, self.held, totals)
        return totals

    def labels(self, start: int) -> np.ndarray:
        return self.held[start]


def _runners(centers: np.ndarray, previous: np.ndarray, travel: np.ndarray) -> Runners | None:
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
    return Runners(centers[order[:count]], centers, ahead, excess)


def middle(X: np.ndarray) -> np.ndarray:
    """The median of a few rows: a point among the data that wild rows do not drag away."""
    few = np.sort(X[:: (len(X) - 1) // 16 + 1 or 1], axis=0)
    return few[len(few) // 2].copy() if len(few) else np.zeros(X.shape[1], X.dtype)
