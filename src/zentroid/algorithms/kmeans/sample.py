"""The rows that the search works on: the distinct ones, in the form that its kernels want."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from zentroid.algorithms.kmeans.assignment import middle, require_finite
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.local_search import Table, seed
from zentroid.kernels.simd import LANES, SPAN, padded
from zentroid.kernels.tiles import aligned_zeros, as_tiles

WORK_PER_CALL = 10**8  # about processor cycles; Ctrl-C waits for a kernel


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows moved to the origin and scaled to about one, so that float32 holds them."""

    table: Table
    origin: np.ndarray
    scale: float
    weight_unit: float

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray | None, dtype: DTypeLike = np.float32) -> "Sample":
        X, weights = distinct(X, weights)
        (n, d), origin = X.shape, middle(X).astype(np.float64)
        offsets = X - origin
        scale = float(max(offsets.max(), -offsets.min())) or 1.0
        require_finite(np.array(scale * scale))
        rows = aligned_zeros(n * padded(d, SPAN), dtype).reshape(n, -1)
        np.divide(offsets, scale, out=rows[:, :d], casting="same_kind")
        unit, relative = float(weights.max()), aligned_zeros(padded(n, LANES), dtype)
        relative[:n] = np.maximum(weights / unit, 1e-20)
        return cls(Table(rows, as_tiles(rows[:, :d]), relative), origin, scale, unit)

    @property
    def pass_work(self) -> int:
        """What comparing all rows with one centre costs."""
        tiles, d, _ = self.table.tiles.shape
        return tiles * (d + 4)

    def inward(self, centers: np.ndarray) -> np.ndarray:
        return np.clip((centers - self.origin) / self.scale, -1e12, 1e12)

    def outward(self, centers: np.ndarray) -> np.ndarray:
        return centers[..., : len(self.origin)].astype(np.float64) * self.scale + self.origin

    def seeds(self, draws: np.ndarray) -> np.ndarray:
        """Greedy k-means++ centres for each start of `seeding_draws`, in the sample's own units."""
        _, k, trials = draws.shape
        closest, chosen = np.empty_like(self.table.weights), np.zeros(draws.shape[:2], np.intp)
        at_once = max(1, WORK_PER_CALL // (trials * self.pass_work))
        for start_draws, start_chosen in zip(draws, chosen, strict=True):
            closest.fill(1)
            for first in range(0, k, at_once):
                stop_if_abandoned()
                seed(self.table, start_draws, first, min(first + at_once, k), closest, start_chosen)
        return self.table.rows[chosen]


def seeding_draws(rng: np.random.Generator, starts: int, k: int) -> np.ndarray:
    return rng.random((starts, k, 2 + int(np.log(k))))


def distinct(X: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have weight, equal ones merged, in an order of their own.

    So integer weights equal repeated rows, the order of the input does not matter, and copies move together.
    """
    if weights is None:
        weights = np.ones(len(X))
    elif not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    if not len(X):
        raise ValueError("No row has a weight above zero.")
    keys = np.einsum("nd,d->n", X, np.cos(np.arange(X.shape[1])))
    require_finite(keys)
    order = keys.argsort()
    X, weights, keys = X.take(order, axis=0), weights[order], keys[order]
    ties = np.flatnonzero(keys[1:] == keys[:-1])
    if not len(ties):
        return X, weights
    new = np.ones(len(X), bool)
    new[ties + 1] = (X[ties] != X[ties + 1]).any(axis=1)
    return X[new], np.add.reduceat(weights, np.flatnonzero(new))
