"""k-means with limits on the groups' sizes (Bradley, Bennett and Demiriz 2000).

It is Lloyd's iteration, in which the rows are assigned by a minimum-cost flow.
"""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from zentroid.algorithms.kmeans.assignment import in_blocks
from zentroid.algorithms.kmeans.coreset import sample_size
from zentroid.algorithms.kmeans.iteration import iterate
from zentroid.algorithms.kmeans.optimum import largest_first, plus_plus, search
from zentroid.algorithms.kmeans.prediction import classify, squares_from
from zentroid.algorithms.kmeans.records import MAX_ITER, LimitedPartition
from zentroid.algorithms.kmeans.sparse import Matrix, dense
from zentroid.algorithms.kmeans.transport import Limits, transport
from zentroid.algorithms.kmeans.whole_block import WholeBlock
from zentroid.blocks.source import MemoryBlocks
from zentroid.blocks.threads import map_threads

_STARTS = 10
_WORK = 3e6  # rows times groups, over all descents
_MOST_SWAP_ROUNDS = 8
_INERTIA = attrgetter("inertia")


def search_within_limits(
    X: Matrix,
    k: int,
    size_min: int | None = None,
    size_max: int | None = None,
    *,
    starts: int | None = None,
    seed: int | np.random.Generator,
    max_iter: int = MAX_ITER,
) -> LimitedPartition:
    """The best partition found in which every group has from `size_min` to `size_max` rows. Large groups come first.

    `nearest(X, centers, offsets)` gives the labels back, but for rows that tie exactly. Limits that no partition meets
    raise an `InputError`.
    """
    limits, rng = Limits.of(size_min, size_max, X.shape[0], k), np.random.default_rng(seed)
    free = search(X, k, starts=starts or _STARTS, seed=rng, max_iter=max_iter).best
    centers, offsets = propose_within_limits(X, free.centers, limits, starts, rng, max_iter)
    fit = limited_lloyd(X, centers, limits, offsets, max_iter=max_iter, hasten=True)
    order = largest_first(fit.centers, fit.sizes)
    ordered = {name: getattr(fit, name)[order] for name in ("centers", "withinss", "sizes", "offsets")}
    return replace(fit, **ordered, labels=np.argsort(order).astype(np.int32)[fit.labels])


def propose_within_limits(
    X: Matrix, free: np.ndarray, limits: Limits, starts: int | None, rng: np.random.Generator, max_iter: int
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and offsets for `limited_lloyd` to finish, given the best centres that are `free` of limits.

    Unless those keep the limits, they are one start among others, on a sample of the rows. Swaps follow. Without
    `starts`, the size of the job sets their number.
    """
    n, k = X.shape[0], len(free)
    if limits.hold(np.bincount(classify(X, free), minlength=k)):
        return free, np.zeros(k)
    if n > (size := sample_size(n, X.shape[1], k)):
        X = X[np.sort(rng.choice(n, size, replace=False))]
        limits = Limits(max(limits.least * size // n, 1), -(-limits.most * size // n))
    pairs = max(int(_WORK / 2 / (X.shape[0] * k)), 1)  # of descents that there is time for
    seeds = [free, *plus_plus(in_blocks(X, None, k), k, max((starts or min(2 * pairs, _STARTS)) - 1, 1), rng)]
    descend = partial(limited_lloyd, X, limits=limits, max_iter=max_iter, hasten=True, strict=False)
    best = min(map_threads(partial(descend, offsets=np.zeros(k)), seeds), key=_INERTIA)
    for _ in range(min(k // 4, _MOST_SWAP_ROUNDS, pairs // 2)):
        swapped = np.array([best.centers, best.centers])
        swapped[[0, 1], rng.integers(k, size=2)] = dense(X[rng.integers(X.shape[0], size=2)])
        best = min(best, *map_threads(partial(descend, offsets=best.offsets), swapped), key=_INERTIA)
    return best.centers, best.offsets


def limited_lloyd(
    X: Matrix, centers: np.ndarray, limits: Limits, offsets: np.ndarray, strict: bool = True, **rules: Any
) -> LimitedPartition:
    """`lloyd` from one start, with every assignment within the limits."""
    assigner = _Assigner(X, limits, offsets)
    block = WholeBlock((X, None), (1, *centers.shape), [assigner.relabel])
    fit = iterate(MemoryBlocks([block]), centers, X.dtype, **rules)[1]
    offsets = assigner.offsets
    if strict:
        offsets = transport(squares_from(X, fit.centers), X.shape[0], limits, offsets, strict=True).offsets
    return LimitedPartition(**vars(fit), labels=block.labels(0), offsets=offsets)


@dataclass
class _Assigner:
    """Keeps the offsets from one iteration to the next, so that few rows have to flow."""

    X: Matrix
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
