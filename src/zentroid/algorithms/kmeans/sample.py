"""The rows that the search works on: the distinct ones, in the form that its kernels want."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from zentroid.algorithms.duplicates import distinct_rows, row_hashes
from zentroid.algorithms.kmeans.assignment import as_floats, middle, require_finite
from zentroid.algorithms.kmeans.prediction import tile_distances
from zentroid.algorithms.kmeans.sparse import CenterTable, Matrix, dense, is_sparse
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.seeding import seed
from zentroid.kernels.simd import LANES, SPAN, padded
from zentroid.kernels.tiles import Table, aligned_zeros, as_tiles, pack

WORK_PER_CALL = 10**8  # about processor cycles; Ctrl-C waits for a kernel
DENSE_CELLS = 2**21  # a sparse sample with no more cells is searched as a dense one


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows scaled to about one and, unless they are sparse, moved to the origin, so that float32 holds them."""

    rows: Matrix  # dense ones are padded to a multiple of SPAN columns
    weights: np.ndarray
    origin: np.ndarray
    scale: float

    @classmethod
    def of(cls, X: Matrix, weights: np.ndarray | None, dtype: DTypeLike = np.float32) -> "Sample":
        d = X.shape[1]
        X = as_floats(dense(X) if X.shape[0] * d <= DENSE_CELLS else X, d)
        order, weights = _weighted_order(X, weights)
        if is_sparse(X):
            rows, origin = X[order], np.zeros(d)
            scale = float(np.abs(rows.data).max(initial=1e-300))
            rows.data = (rows.data / np.float64(scale)).astype(dtype)
        else:
            rows = aligned_zeros(len(order) * padded(d, SPAN), dtype).reshape(len(order), -1)
            origin = middle(X[order[:: len(order) // 16 + 1]]).astype(np.float64)
            scale = pack(X, order, origin, rows)
        require_finite(scale * scale)
        return cls(rows, np.maximum(weights / weights.max(), 1e-20).astype(dtype), origin, scale)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def table(self) -> Table:
        """Of dense rows."""
        weights = aligned_zeros(padded(len(self), LANES), self.rows.dtype)
        weights[: len(self)] = self.weights
        return Table(self.rows, as_tiles(self.rows[:, : len(self.origin)]), weights)

    @property
    def pass_work(self) -> int:
        """What comparing all rows of the table with one centre costs."""
        return -(-len(self) // LANES) * (len(self.origin) + 4)

    def blurs(self, inertia: float) -> bool:
        """Whether groups this tight drown in the rounding of rows that lie far from the origin."""
        rows = self.rows
        if rows.dtype != np.float32 or is_sparse(rows):
            return rows.dtype == np.float32 and inertia < 1e-5 * (rows.power(2).sum(axis=1) * self.weights).sum()
        return inertia < 1e-9 * (np.einsum("nd,nd->n", rows, rows) * self.weights).sum()

    def inward(self, centers: np.ndarray) -> np.ndarray:
        """A stack of centres in the sample's own units and layout."""
        inner = np.zeros((*centers.shape[:2], self.rows.shape[1]), self.rows.dtype)
        inner[..., : len(self.origin)] = np.clip((centers - self.origin) / self.scale, -1e12, 1e12)
        return inner

    def outward(self, centers: np.ndarray) -> np.ndarray:
        return centers[..., : len(self.origin)].astype(np.float64) * self.scale + self.origin

    def squares_from(self, centers: np.ndarray) -> Callable[[slice], np.ndarray]:
        """As `prediction.squares_from`, for centres in the sample's own units and rows that start on a tile."""
        if is_sparse(self.rows):
            table = CenterTable(self.rows, len(centers), self.rows.dtype)
            table.update(centers)
            return table.squares
        tiles = self.table.tiles

        def squares(rows: slice) -> np.ndarray:
            result = np.empty((len(self.rows[rows]), len(centers)), tiles.dtype)
            return tile_distances(tiles[rows.start // LANES :][: -(-len(result) // LANES)], centers, result)

        return squares

    def seeds(self, draws: np.ndarray) -> np.ndarray:
        """Greedy k-means++ centres for each start of `seeding_draws`, in the sample's own units."""
        if is_sparse(self.rows):
            return np.array([self.rows[self._sparse_seeds(start)].toarray() for start in draws])
        closest, chosen = aligned_zeros(len(self.table.weights), self.rows.dtype), np.zeros(draws.shape[:2], np.intp)
        at_once = max(1, WORK_PER_CALL // ((draws.shape[2] + 1) * self.pass_work))
        for first in range(0, chosen.size, at_once):
            stop_if_abandoned()
            seed(self.table, draws, first, min(first + at_once, chosen.size), closest, chosen)
        return self.rows[chosen]

    def _sparse_seeds(self, draws: np.ndarray) -> list[int]:
        chosen: list[int] = []
        closest = np.full((len(self), 1), np.inf)
        for shares in draws:
            stop_if_abandoned()
            running = np.cumsum(self.weights * closest[:, 0] if chosen else self.weights, dtype=np.float64)
            candidates = np.searchsorted(running, shares[: None if chosen else 1] * running[-1])
            squares = np.minimum(self.squares_from(self.rows[candidates].toarray())(slice(None)), closest)
            best = np.einsum("n,nc->c", self.weights, squares).argmin()
            closest = squares[:, [best]]
            chosen.append(candidates[best])
        return chosen


def seeding_draws(rng: np.random.Generator, starts: int, k: int) -> np.ndarray:
    return rng.random((starts, k, 2 + int(np.log(k))))


def _weighted_order(X: Matrix, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and weights of the distinct rows that have weight, in their order along a fixed direction.

    So integer weights equal repeated rows, the order of the input does not matter, and copies move together.
    """
    direction = np.cos(np.arange(X.shape[1]))
    keys = X @ direction if is_sparse(X) else np.einsum("nd,d->n", X, direction)
    require_finite(keys)
    order, firsts, totals = keys.argsort(), np.arange(len(keys)), np.ones(len(keys)) if weights is None else weights
    if not np.diff(keys[order]).all():
        distinct = distinct_rows(X, row_hashes(keys[:, None]))
        firsts, totals = distinct.firsts, np.bincount(distinct.inverse, totals)
        order = distinct.inverse[order[firsts[distinct.inverse[order]] == order]]
        if not np.diff(keys[firsts[order]]).all():  # the fast sort breaks ties differently on each processor
            order = keys[firsts].argsort(kind="stable")
    if not totals.all():
        order = order[totals[order] > 0]
    if not len(order):
        raise ValueError("No row has a weight above zero.")
    return firsts[order], totals[order]
