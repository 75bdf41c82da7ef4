"""A weighted sample that stands for all rows (Bachem, Lucic and Krause 2017).

Draws are positions in the whole table, so the sample does not depend on how the rows are cut into blocks.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, require_finite
from zentroid.algorithms.kmeans.prediction import nearest
from zentroid.algorithms.kmeans.sample import Sample, seeding_draws
from zentroid.blocks.source import Blocks


def sample_size(n: int, d: int, k: int) -> int:
    """The most rows that are searched as they are. The search keeps three copies of them."""
    affordable = max(2**20 // d, n // 4)
    return max(min(12_000, 2**20 // d), min(32 * k, affordable), 2048, 4 * k)


def representatives(blocks: Blocks[Rows], k: int, rng: np.random.Generator) -> Rows:
    """All rows if they are few, or else weighted ones whose inertia estimates that of all, for any centres.

    Rows far from a rough solution, and rows of its small groups, are drawn more often and weigh less.
    """
    counts, widths, masses = zip(*blocks.map(_extent), strict=True)
    size = sample_size(sum(counts), widths[0], k)
    if sum(counts) <= size:
        return _joined(blocks.map(_weighted))
    pilot = Sample.of(_draw(blocks, _by_weight, np.array(masses), size // 4, rng)[0], None)
    centers = pilot.outward(pilot.seeds(seeding_draws(rng, 1, k))[0])
    del pilot

    placed = blocks.derive(partial(_Placed.of, centers))
    sizes, squares = map(np.array, zip(*placed.map(_Placed.sums), strict=True))
    require_finite(squares)
    per_square = sizes.sum() / (squares.sum() or np.inf)
    per_group = 1 + sizes.sum() / k / np.where(sizes.any(axis=0), sizes.sum(axis=0), np.inf)
    choose = partial(_Placed.by_importance, per_square=per_square, per_group=per_group)
    return _draw(placed, choose, squares * per_square + sizes @ per_group, size, rng)


def random_rows(blocks: Blocks[Rows], k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """For each start k different rows, drawn by weight."""
    sample = Sample.of(*representatives(blocks, k, rng))
    weights = sample.table.weights[: len(sample.table.rows)]
    orders = [np.argsort(rng.exponential(size=len(weights)) / weights)[:k] for _ in range(starts)]
    return sample.outward(sample.table.rows[[np.resize(order, k) for order in orders]])


def _draw(
    blocks: Blocks, choose: Callable[..., Rows], masses: np.ndarray, count: int, rng: np.random.Generator
) -> Rows:
    """One row from each of `count` equal shares of the chances, which add up to `masses` in the blocks."""
    ends = np.cumsum(masses)
    share = ends[-1] / count
    targets = np.minimum((np.arange(count) + 1 - rng.random(count)) * share, ends[-1])
    parts = np.split(targets, np.searchsorted(targets, ends[:-1], "right"))
    X, weights = _joined(blocks.map(choose, [part - first for part, first in zip(parts, [0, *ends], strict=False)]))
    return X, weights * share


def _by_weight(rows: Rows, targets: np.ndarray) -> Rows:
    X, weights = rows
    return X[np.ceil(targets).astype(np.intp) - 1 if weights is None else _reach(weights, targets)], np.ones(
        len(targets)
    )


class _Placed(NamedTuple):
    """A block's rows under the rough solution."""

    X: np.ndarray
    weights: np.ndarray | None
    labels: np.ndarray
    squares: np.ndarray
    k: int

    @classmethod
    def of(cls, centers: np.ndarray, rows: Rows) -> "_Placed":
        return cls(*rows, *nearest(rows[0], centers), len(centers))

    def sums(self) -> tuple[np.ndarray, float]:
        squares = self.squares if self.weights is None else self.squares * self.weights
        return np.bincount(self.labels, self.weights, self.k), squares.sum()

    def by_importance(self, targets: np.ndarray, per_square: float, per_group: np.ndarray) -> Rows:
        importance = per_group.take(self.labels)
        importance += self.squares * per_square
        chosen = _reach(importance if self.weights is None else importance * self.weights, targets)
        return self.X.take(chosen, axis=0), 1 / importance[chosen]


def _reach(chances: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The rows at which the running sum reaches the targets."""
    running = np.cumsum(chances)
    return np.searchsorted(running, np.minimum(targets, running[-1:]))


def _extent(rows: Rows) -> tuple[int, int, float]:
    X, weights = rows
    return len(X), X.shape[1], len(X) if weights is None else weights.sum()


def _weighted(rows: Rows) -> Rows:
    X, weights = rows
    return X, np.ones(len(X)) if weights is None else weights


def _joined(parts: list) -> tuple[np.ndarray, np.ndarray]:
    if len(parts) == 1:
        return parts[0]
    X, weights = zip(*parts, strict=True)
    return np.concatenate(X), np.concatenate(weights)
