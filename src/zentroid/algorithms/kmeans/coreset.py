"""A weighted sample that stands for all rows (Bachem, Lucic and Krause 2017).

Draws are positions in the whole table, so the sample does not depend on how the rows are cut into blocks.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from zentroid.algorithms.kmeans.assignment import Block, Rows, require_finite
from zentroid.algorithms.kmeans.sample import Sample, seeding_draws
from zentroid.blocks.source import Blocks


def sample_size(k: int, d: int) -> int:
    """The most rows that are searched as they are."""
    return max(min(12_000, 2**20 // d), 2048, 32 * k)


def representatives(blocks: Blocks[Rows], k: int, rng: np.random.Generator) -> Rows:
    """All rows if they are few, or else weighted ones whose inertia estimates that of all, for any centres.

    Rows far from a rough solution, and rows of its small groups, are drawn more often and weigh less.
    """
    counts, widths, masses = zip(*blocks.map(_extent), strict=True)
    size = sample_size(k, widths[0])
    if sum(counts) <= size:
        return _joined(blocks.map(_weighted))
    pilot = Sample.of(_draw(blocks, _by_weight, np.array(masses), size // 4, rng)[0], None)
    centers = pilot.outward(pilot.seeds(seeding_draws(rng, 1, k)))

    placed = blocks.derive(partial(Block.of, shape=centers.shape))
    totals = np.concatenate(placed.map(partial(Block.measure, centers=centers)))
    require_finite(totals)
    sizes, squares = totals[..., -2], totals[..., -1].sum(axis=1)
    per_square = sizes.sum() / (squares.sum() or np.inf)
    per_group = 1 + sizes.sum() / k / np.where(sizes.any(axis=0), sizes.sum(axis=0), np.inf)
    choose = partial(_by_importance, centers, per_square, per_group)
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


def _by_importance(
    centers: np.ndarray, per_square: float, per_group: np.ndarray, block: Block, targets: np.ndarray
) -> Rows:
    importance = np.empty(len(block.X))
    block.measure(centers, importance)
    importance *= per_square
    importance += per_group.take(block.labels(0))
    chosen = _reach(importance * block.weights if block.weights.size else importance, targets)
    return block.X[chosen], 1 / importance[chosen]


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
    X, weights = zip(*parts, strict=True)
    return np.concatenate(X), np.concatenate(weights)
