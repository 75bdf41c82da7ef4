"""The rows that the search works on: all distinct ones, or a weighted sample that stands for them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from zentroid.algorithms.kmeans.assignment import Rows, middle, nearest, require_finite
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.local_search import Table, seed
from zentroid.kernels.simd import LANES, SPAN, padded
from zentroid.kernels.tiles import aligned_zeros, as_tiles

WORK_PER_CALL = 10**8  # about processor cycles; Ctrl-C waits for a kernel


def sample_size(k: int, d: int) -> int:
    """The most rows that are searched as they are."""
    return max(min(12_000, 2**20 // d), 2048, 32 * k)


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
        """Greedy k-means++ centres, in the sample's own units, from one start's `seeding_draws`."""
        k, trials = draws.shape
        closest, chosen = np.ones_like(self.table.weights), np.zeros(k, np.intp)
        at_once = max(1, WORK_PER_CALL // (trials * self.pass_work))
        for first in range(0, k, at_once):
            stop_if_abandoned()
            seed(self.table, draws, first, min(first + at_once, k), closest, chosen)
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


def representatives(X: np.ndarray, weights: np.ndarray | None, k: int, size: int, rng: np.random.Generator) -> Rows:
    """At most `size` weighted rows whose inertia estimates that of all rows, for any centres.

    Rows far from a rough solution, and rows of its small groups, are drawn more often and weigh less.
    """
    if len(X) <= size:
        return X, weights
    pilot_size = max(size // 4, min(size, 4 * k))
    pilot = rng.integers(len(X), size=pilot_size) if weights is None else _draw(weights.copy(), pilot_size, rng)[0]
    sample = Sample.of(X[pilot], None)
    labels, chances = nearest(X, sample.outward(sample.seeds(seeding_draws(rng, 1, k)[0])))
    require_finite(chances.sum())
    sizes = np.bincount(labels, weights, k)
    mean_square = (chances.sum() if weights is None else chances @ weights) / sizes.sum() or 1.0
    chances /= mean_square
    chances += (1 + sizes.mean() / np.where(sizes > 0, sizes, np.inf))[labels]
    if weights is not None:
        chances *= weights
    rows, expected = _draw(chances, size, rng)
    return X[rows], (1.0 if weights is None else weights[rows]) / expected


def _draw(chances: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One row from each of `count` equal shares of the chances, and how often each is expected. Uses them up."""
    running = np.cumsum(chances, out=chances)
    share = running[-1] / count
    rows = np.searchsorted(running, np.minimum((np.arange(count) + 1 - rng.random(count)) * share, running[-1]))
    return rows, (running[rows] - np.where(rows > 0, running[rows - 1], 0)) / share
