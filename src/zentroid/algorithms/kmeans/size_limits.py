"""k-means with limits on the groups' sizes (Bradley, Bennett and Demiriz 2000).

It is Lloyd's iteration, in which the rows are assigned by a minimum-cost flow.
"""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from zentroid.algorithms.kmeans.assignment import WholeBlock, in_blocks
from zentroid.algorithms.kmeans.coreset import sample_size
from zentroid.algorithms.kmeans.iteration import iterate
from zentroid.algorithms.kmeans.optimum import plus_plus, search
from zentroid.algorithms.kmeans.prediction import squares_from
from zentroid.algorithms.kmeans.records import MAX_ITER, LimitedPartition
from zentroid.algorithms.kmeans.transport import Limits, transport
from zentroid.blocks.source import MemoryBlocks
from zentroid.blocks.threads import map_threads

_STARTS = 10
_MOST_SWAP_ROUNDS = 8
_INERTIA = attrgetter("inertia")


def search_within_limits(
    X: np.ndarray,
    k: int,
    size_min: int | None = None,
    size_max: int | None = None,
    *,
    starts: int = _STARTS,
    seed: int | np.random.Generator,
    max_iter: int = MAX_ITER,
) -> LimitedPartition:
    """The best partition found in which every group has from `size_min` to `size_max` rows. Large groups come first.

    `nearest(X, centers, offsets)` gives the labels back, but for rows that tie exactly. Limits that no partition meets
    raise an `InputError`.
    """
    limits, rng = Limits.of(size_min, size_max, X.shape[0], k), np.random.default_rng(seed)
    free = search(X, k, starts=starts, seed=rng, max_iter=max_iter).best
    if limits.hold(free.sizes):
        return LimitedPartition(**vars(free), offsets=np.zeros(k))
    seeds = plus_plus(in_blocks(X, None, k), k, max(starts - 1, 1), rng)
    centers, offsets = explore(X, np.concatenate([free.centers[None], seeds]), limits, rng, max_iter)
    return _largest_first(limited_lloyd(X, centers, limits, offsets, max_iter=max_iter, hasten=True))


def explore(
    X: np.ndarray, starts: np.ndarray, limits: Limits, rng: np.random.Generator, max_iter: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best centres and offsets that descents from these starts, and then swaps, reach on a sample of the rows."""
    n, k = X.shape[0], starts.shape[1]
    if n > (size := sample_size(n, X.shape[1], k)):
        X = X[np.sort(rng.choice(n, size, replace=False))]
        limits = Limits(max(limits.least * size // n, 1), -(-limits.most * size // n))
    descend = partial(limited_lloyd, X, limits=limits, max_iter=max_iter, hasten=True, strict=False)
    best = min(map_threads(partial(descend, offsets=np.zeros(k)), starts), key=_INERTIA)
    for _ in range(min(k // 4, _MOST_SWAP_ROUNDS)):
        swapped = np.array([best.centers, best.centers])
        swapped[[0, 1], rng.integers(k, size=2)] = X[rng.integers(X.shape[0], size=2)]
        best = min(best, *map_threads(partial(descend, offsets=best.offsets), swapped), key=_INERTIA)
    return best.centers, best.offsets


def limited_lloyd(
    X: np.ndarray, centers: np.ndarray, limits: Limits, offsets: np.ndarray, strict: bool = True, **rules: Any
) -> LimitedPartition:
    """`lloyd` from one start, with every assignment within the limits."""
    assigner = _Assigner(X, limits, offsets)
    block = WholeBlock(X, None, len(centers), assigner.relabel)
    fit = iterate(MemoryBlocks([block]), centers, X.dtype, **rules)[1]
    offsets = assigner.offsets
    if strict:
        offsets = transport(squares_from(X, fit.centers), X.shape[0], limits, offsets, strict=True).offsets
    return LimitedPartition(**vars(fit), labels=block.labels(0), offsets=offsets)


@dataclass
class _Assigner:
    """Keeps the offsets from one iteration to the next, so that few rows have to flow."""

    X: np.ndarray
    limits: Limits
    offsets: np.ndarray
    labels: np.ndarray | None = None

    def relabel(self, centers: np.ndarray) -> np.ndarray:
        squares = squares_from(self.X, centers)
        labels, self.offsets = transport(squares, self.X.shape[0], self.limits, self.offsets)
        if self.labels is not None:
            moved = np.flatnonzero(labels != self.labels)
            costs, places = squares(moved), np.arange(len(moved))
            if costs[places, labels[moved]].sum() >= costs[places, self.labels[moved]].sum() * (1 - 1e-12):
                return self.labels  # rows that tie would trade places for ever
        self.labels = labels
        return labels


def _largest_first(fit: LimitedPartition) -> LimitedPartition:
    order = np.lexsort((*fit.centers.T[::-1], -fit.sizes))
    ordered = {name: getattr(fit, name)[order] for name in ("centers", "withinss", "sizes", "offsets")}
    return replace(fit, **ordered, labels=np.argsort(order).astype(np.int32)[fit.labels])
