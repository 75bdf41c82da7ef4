"""A weighted sample that stands for all rows (Bachem, Lucic and Krause 2017).

Draws are positions in the whole table, so the sample does not depend on how the rows are cut into blocks.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from zentroid.algorithms.duplicates import take_rows
from zentroid.algorithms.kmeans.assignment import Rows, require_finite
from zentroid.algorithms.kmeans.exchange import is_dear
from zentroid.algorithms.kmeans.grouping import Grouping, drawn_order
from zentroid.algorithms.kmeans.prediction import nearest
from zentroid.algorithms.kmeans.sample import DENSE_CELLS, Sample, seeding_draws
from zentroid.algorithms.kmeans.sparse import Matrix, dense, is_sparse
from zentroid.blocks.source import Blocks

_MOST_PILOTS = 4


def sample_size(n: int, d: int, k: int, stored: int | None = None) -> int:
    """The most rows that are searched as they are. Sparse rows give the number of values `stored`."""
    size = max(min(12_000, 2**20 // d), 2048)
    if stored is not None and size * d > DENSE_CELLS:
        size = max(min(50_000, 2**21 * n // max(stored, 1)), size)
    return max(size, n if n <= 64 * k else 32 * k)


def is_sampled(blocks: Blocks[Rows], k: int) -> bool:
    return _planned(blocks, k)[0] is not None


def representatives(blocks: Blocks[Rows], k: int, rng: np.random.Generator) -> Rows:
    """All rows if they are few, or else weighted ones whose inertia estimates that of all, for any centres.

    Rows far from a rough solution, and rows of its small groups, are drawn more often and weigh less. Under a heavy
    tail the first rough solution misses a few rows so badly that they take up the draws, and the rest of the tail goes
    short. The sample then serves to find a better one.
    """
    size, masses = _planned(blocks, k)
    if size is None:
        return _joined(blocks.map(_weighted))
    pilot: Rows = _draw(blocks, _by_weight, masses, size // 4, rng)[0], None
    last = np.inf
    for _ in range(_MOST_PILOTS):
        sample = Sample.of(*pilot)
        dear = is_dear(sample, k)
        centers = sample.outward(
            Grouping.seeded(sample, k, rng).means if dear else sample.seeds(seeding_draws(rng, 1, k))[0]
        )
        del sample, pilot
        pilot, crowded, inertia = _by_importance(blocks, centers, size, rng)
        if not crowded or inertia > last / 2:
            break
        last = inertia
    return pilot


def random_rows(blocks: Blocks[Rows], k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """For each start k different rows, drawn by weight."""
    sample = Sample.of(*representatives(blocks, k, rng))
    chosen = [np.resize(drawn_order(sample.weights, rng), k) for _ in range(starts)]
    return sample.outward(np.array([dense(sample.rows[rows]) for rows in chosen]))


def _planned(blocks: Blocks[Rows], k: int) -> tuple[int | None, np.ndarray]:
    """The size of the sample if one is needed, and each block's weight."""
    counts, widths, stored, masses = zip(*blocks.map(_extent), strict=True)
    size = sample_size(sum(counts), widths[0], k, stored[0])  # sparse rows are one block
    return size if size < sum(counts) else None, np.array(masses)


def _by_importance(
    blocks: Blocks[Rows], centers: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[Rows, bool, float]:
    """The sample, whether many draws went to rows so far out that they were sure of one, and the centres' inertia."""
    placed = blocks.derive(partial(_Placed.of, centers))
    sizes, squares = map(np.array, zip(*placed.map(_Placed.sums), strict=True))
    require_finite(squares)
    per_square = sizes.sum() / (squares.sum() or np.inf)
    per_group = 1 + sizes.sum() / len(centers) / np.where(sizes.any(axis=0), sizes.sum(axis=0), np.inf)
    masses = squares * per_square + (sizes * per_group).sum(axis=1)
    choose = partial(_Placed.draws, per_square=per_square, per_group=per_group)
    X, weights, from_squares = _draw(placed, choose, masses, size, rng)
    share = masses.sum() / size
    return (X, weights * share), np.mean(from_squares > 2 * share) > 0.1, squares.sum()


def _draw(
    blocks: Blocks, choose: Callable[..., tuple], masses: np.ndarray, count: int, rng: np.random.Generator
) -> Any:
    """One row from each of `count` equal shares of the chances, which add up to `masses` in the blocks."""
    ends = np.cumsum(masses)
    share = ends[-1] / count
    targets = np.minimum((np.arange(count) + 1 - rng.random(count)) * share, ends[-1])
    parts = np.split(targets, np.searchsorted(targets, ends[:-1], "right"))
    return _joined(blocks.map(choose, [part - first for part, first in zip(parts, [0, *ends], strict=False)]))


def _by_weight(rows: Rows, targets: np.ndarray) -> tuple[Matrix]:
    X, weights = rows
    return (X[np.ceil(targets).astype(np.intp) - 1 if weights is None else _reach(weights, targets)],)


class _Placed(NamedTuple):
    """A block's rows under the rough solution."""

    X: Matrix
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

    def draws(self, targets: np.ndarray, per_square: float, per_group: np.ndarray) -> tuple:
        """The rows drawn, their weights in shares, and the chances that they owe to their distances."""
        importance = per_group.take(self.labels)
        importance += self.squares * per_square
        chosen = _reach(importance if self.weights is None else importance * self.weights, targets)
        weights = 1 if self.weights is None else self.weights[chosen]
        return take_rows(self.X, chosen), 1 / importance[chosen], self.squares[chosen] * per_square * weights


def _reach(chances: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The rows at which the running sum reaches the targets."""
    running = np.cumsum(chances)
    return np.searchsorted(running, np.minimum(targets, running[-1:]))


def _extent(rows: Rows) -> tuple[int, int, int | None, float]:
    X, weights = rows
    return X.shape[0], X.shape[1], X.nnz if is_sparse(X) else None, X.shape[0] if weights is None else weights.sum()


def _weighted(rows: Rows) -> Rows:
    X, weights = rows
    return X, np.ones(X.shape[0]) if weights is None else weights


def _joined(parts: list) -> Any:
    return parts[0] if len(parts) == 1 else tuple(map(np.concatenate, zip(*parts, strict=True)))
