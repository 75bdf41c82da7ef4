"""The rows that the search works on: the distinct ones, in the form that its kernels want."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from zentroid.algorithms.kmeans.assignment import as_floats, middle, require_finite
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.seeding import seed
from zentroid.kernels.simd import LANES, SPAN, padded
from zentroid.kernels.tiles import Table, aligned_zeros, as_tiles, pack

WORK_PER_CALL = 10**8  # about processor cycles; Ctrl-C waits for a kernel


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows moved to the origin and scaled to about one, so that float32 holds them."""

    table: Table
    origin: np.ndarray
    scale: float

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray | None, dtype: DTypeLike = np.float32) -> "Sample":
        X = as_floats(X, X.shape[1])
        order, weights = distinct(X, weights)
        n, d, origin = len(order), X.shape[1], middle(X[order[:: len(order) // 16 + 1]]).astype(np.float64)
        rows = aligned_zeros(n * padded(d, SPAN), dtype).reshape(n, -1)
        scale = pack(X, order, origin, rows)
        require_finite(scale * scale)
        table = Table(rows, as_tiles(rows[:, :d]), aligned_zeros(padded(n, LANES), dtype))
        table.weights[:n] = np.maximum(weights / weights.max(), 1e-20)
        return cls(table, origin, scale)

    @property
    def pass_work(self) -> int:
        """What comparing all rows with one centre costs."""
        tiles, d, _ = self.table.tiles.shape
        return tiles * (d + 4)

    def blurs(self, inertia: float) -> bool:
        """Whether groups this tight drown in the rounding of rows that lie far from the origin."""
        rows, _, weights = self.table
        return rows.dtype == np.float32 and inertia < 1e-9 * np.einsum("nd,nd,n->", rows, rows, weights[: len(rows)])

    def inward(self, centers: np.ndarray) -> np.ndarray:
        """A stack of centres in the sample's own units and layout."""
        rows = self.table.rows
        inner = np.zeros((*centers.shape[:2], rows.shape[1]), rows.dtype)
        inner[..., : len(self.origin)] = np.clip((centers - self.origin) / self.scale, -1e12, 1e12)
        return inner

    def outward(self, centers: np.ndarray) -> np.ndarray:
        return centers[..., : len(self.origin)].astype(np.float64) * self.scale + self.origin

    def seeds(self, draws: np.ndarray) -> np.ndarray:
        """Greedy k-means++ centres for each start of `seeding_draws`, in the sample's own units."""
        closest, chosen = (
            aligned_zeros(len(self.table.weights), self.table.rows.dtype),
            np.zeros(draws.shape[:2], np.intp),
        )
        at_once = max(1, WORK_PER_CALL // ((draws.shape[2] + 1) * self.pass_work))
        for first in range(0, chosen.size, at_once):
            stop_if_abandoned()
            seed(self.table, draws, first, min(first + at_once, chosen.size), closest, chosen)
        return self.table.rows[chosen]


def seeding_draws(rng: np.random.Generator, starts: int, k: int) -> np.ndarray:
    return rng.random((starts, k, 2 + int(np.log(k))))


def distinct(X: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and weights of the rows that have weight, equal ones merged, in an order of their own.

    So integer weights equal repeated rows, the order of the input does not matter, and copies move together.
    """
    keys = np.einsum("nd,d->n", X, np.cos(np.arange(X.shape[1])))
    require_finite(keys)
    order = keys.argsort()
    if weights is not None and not weights.all():
        order = order[weights[order] > 0]
    if not len(order):
        raise ValueError("No row has a weight above zero.")
    keys, weights = keys[order], np.ones(len(order)) if weights is None else weights[order].astype(float, copy=False)
    same = keys[1:] == keys[:-1]
    if not same.any():
        return order, weights
    ties = np.flatnonzero(same)
    same[ties] = (X.take(order[ties], axis=0) == X.take(order[ties + 1], axis=0)).all(axis=1)
    firsts = np.flatnonzero(np.append(True, ~same))
    return order[firsts], np.add.reduceat(weights, firsts)
