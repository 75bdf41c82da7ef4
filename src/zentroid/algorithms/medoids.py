"""k-medoids: the k rows to which all rows have the least sum of distances, under any metric.

The swaps are FasterPAM's (Schubert and Rousseeuw 2021), but no table of all distances is kept. They run on the
distances to a shortlist of candidates: first random rows, then the most central members of each group, and last any
row whose swap would still help. Where trying every swap on all rows is too dear, a sample of the rows says which might.
Long tables are searched on a sample altogether, and their medoids then centred on all rows.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from zentroid.algorithms.distance_table import CACHED_CELLS, SMALL_ROWS, map_bands
from zentroid.algorithms.duplicates import distinct_rows, row_hashes
from zentroid.algorithms.hierarchy import members_of
from zentroid.algorithms.neighbours import nearest_in
from zentroid.algorithms.spaces import Metric, Pairwise, Rows, Space, space_of
from zentroid.blocks.machine import available_memory
from zentroid.blocks.threads import map_threads, serially
from zentroid.errors import InputError
from zentroid.kernels.medoids import LEAST_GAIN, Assignment, add_swap_changes, swap_until_stable
from zentroid.kernels.simd import LANES
from zentroid.kernels.spatial.table import empty_table

MOST_SEARCHED = 20_000  # rows; more are sampled
EXHAUSTIVE_WORK = 1e10  # rows x rows x (columns + 8) up to which every swap is tried on all rows

_ALWAYS_FREE = 2**28  # bytes not worth asking the system about
_WIDE = 64  # columns, beyond which a distance costs far more than looking it up
_REPLACED = 0.4  # the share of the medoids that a restart replaces
_AT_ONCE = 2  # restarts that run side by side; not the thread count, which must not show in the result
_SETTLED = 1e-4  # the share of the loss below which another round of shortlists or of centring does not pay


@dataclass(frozen=True)
class Medoids:
    indices: np.ndarray  # the row of each group's medoid
    labels: np.ndarray  # per row, the nearest medoid; the first of equally near ones
    distances: np.ndarray  # per row, to that medoid
    loss: float  # their weighted sum


def k_medoids(
    X: np.ndarray | Space,
    k: int,
    metric: Metric = "euclidean",
    weights: np.ndarray | None = None,
    *,
    restarts: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Medoids:
    """The best medoids that a search with some `restarts` finds, under any metric that `space_of` takes.

    Integer weights equal repeated rows, and the order of the rows does not matter unless distances are precomputed.
    Fewer than k distinct rows give fewer medoids. By default there are 8 restarts, and up to 32 on small tables, where
    they cost next to nothing.
    """
    space = space_of(X, metric, **options)
    if not 1 <= k <= len(space):
        raise InputError("{rows} rows cannot form {k} groups. Choose a number from 1 to {rows}.", rows=len(space), k=k)
    weights = np.ones(len(space)) if weights is None else np.asarray(weights, np.float64)
    (rows, merged), rng = _distinct(space, weights), np.random.default_rng(seed)
    if restarts is None:
        restarts = min(max(2**21 // len(rows) ** 2, 8), 32)
    chosen = _search(_Rows(space[rows], merged / merged.max()), min(k, len(rows)), restarts, rng)
    medoids = rows[np.sort(chosen)]
    labels, distances = (field[:, 0] for field in nearest_in(space, space[medoids], 1))
    used = np.bincount(labels, minlength=len(medoids)) > 0
    return Medoids(medoids[used], (np.cumsum(used) - 1)[labels], distances, float((distances * weights).sum()))


@dataclass(frozen=True)
class _Rows:
    space: Space
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: Rows) -> "_Rows":
        return _Rows(self.space[chosen], self.weights[chosen])

    def assigned(self, medoids: Space) -> Assignment:
        labels, distances = nearest_in(self.space, medoids, min(2, len(medoids)))
        second = distances[:, 1].copy() if len(medoids) > 1 else np.full(len(self), np.inf)
        return Assignment(self.weights, labels[:, 0].copy(), distances[:, 0].copy(), second)

    def sample(self, importance: np.ndarray, size: int, rng: np.random.Generator) -> tuple[np.ndarray, "_Rows"]:
        """Different rows, weighted to stand for all: priority sampling (Duffield, Lund and Thorup 2007)."""
        if size >= len(self):
            return np.arange(len(self)), self
        priorities = importance / (1 - rng.random(len(self)))
        threshold = np.partition(priorities, -size - 1)[-size - 1]
        drawn = np.flatnonzero(priorities > threshold)
        return drawn, _Rows(self.space[drawn], self.weights[drawn] * np.maximum(threshold / importance[drawn], 1))

    def total_distances(self, candidates: Space) -> np.ndarray:
        """For each candidate, the loss if it were the only medoid."""

        def add_up(band: slice) -> np.ndarray:
            return (self.space[band].distances_to(candidates)[:, : len(candidates)] * self.weights[band, None]).sum(0)

        return np.sum(map_bands(add_up, len(self), candidates), axis=0)


def _distinct(space: Space, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of identical rows that weighs anything, with its weight, in an order that their values decide."""
    rows = np.flatnonzero(weights > 0)
    if space.rows.ndim == 1:  # precomputed
        return rows, weights[rows]
    distinct = distinct_rows(np.nan_to_num(space.rows[rows], nan=np.inf))  # NaN is unequal to itself
    order = np.argsort(row_hashes(distinct.rows), kind="stable")
    return rows[distinct.firsts[order]], np.bincount(distinct.inverse, weights[rows])[order]


def _search(rows: _Rows, k: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    n, columns, medoids = len(rows), rows.space.columns, rng.choice(len(rows), k, replace=False)
    costly = columns > _WIDE or isinstance(rows.space, Pairwise)
    if n <= max(SMALL_ROWS * (3 if costly else 1), _shortlist_size(k)):  # the dearer a distance, the more a table saves
        return _swap_among(rows, medoids, np.arange(n), restarts, rng)[0]
    if n > (size := max(MOST_SEARCHED, 4 * _shortlist_size(k))):
        drawn, sample = rows.sample(_importance(rows.assigned(rows.space[medoids])), size, rng)
        return _centred(rows, drawn[_search(sample, min(k, len(sample)), restarts, rng)], rng)
    medoids, loss = _by_shortlists(rows, medoids, restarts, rng)
    exhaustive = n * n * (columns + 8) <= EXHAUSTIVE_WORK
    while True:
        assignment = rows.assigned(rows.space[medoids])
        sample = rows if exhaustive else rows.sample(_importance(assignment), 4 * _shortlist_size(k), rng)[1]
        if not len(candidates := _helpful_candidates(rows.space, assignment.labels, sample, rows.space[medoids])):
            return medoids
        before, (medoids, loss) = loss, _swap_among(rows, medoids, candidates, 0, rng)
        if loss >= before * (1 - (0 if exhaustive else _SETTLED)):
            return medoids


def _shortlist_size(k: int) -> int:
    """Four candidates a medoid, and fewer where the table of their distances would grow large."""
    return max(min(max(256, 4 * k), 1024), 2 * k)


def _by_shortlists(
    rows: _Rows, medoids: np.ndarray, restarts: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Swaps among random rows, and then among central members and a few random rows for as long as that pays."""
    k, size = len(medoids), _shortlist_size(len(medoids))
    candidates, _ = rows.sample(_importance(rows.assigned(rows.space[medoids])), 2 * size, rng)
    medoids, loss = _swap_among(rows, medoids, candidates, restarts, rng)
    while True:
        assignment = rows.assigned(rows.space[medoids])
        central = [
            group[_most_central(rows[group], size * 3 // 4 // k, rng)] for group in members_of(assignment.labels)
        ]
        candidates = np.concatenate([*central, rows.sample(_importance(assignment), size // 4, rng)[0]])
        before, (medoids, loss) = loss, _swap_among(rows, medoids, candidates, restarts, rng)
        if loss >= before * (1 - _SETTLED):
            return medoids, loss
        restarts //= 2


def _swap_among(
    rows: _Rows, medoids: np.ndarray, candidates: np.ndarray, restarts: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """The best medoids that swaps with these candidates reach, and their loss.

    A restart replaces some of the best medoids so far at random, and swaps again.
    """
    k, n = len(medoids), len(rows)
    listed = np.append(medoids, rng.permutation(np.setdiff1d(candidates, medoids)))
    batches = [listed[first : first + LANES] for first in range(0, len(listed), LANES)]
    if (needed := 8 * n * (len(listed) + _AT_ONCE * k)) > _ALWAYS_FREE and needed > 0.8 * available_memory():
        raise InputError(
            "The search for {k} medoids needs {needed} GB, which is more than can be spared. Choose fewer groups.",
            k=k,
            needed=round(needed / 1e9, 1),
        )
    table = empty_table(len(batches) * n, LANES).reshape(-1, n, LANES)

    def descend(start: np.ndarray) -> tuple[np.ndarray, float]:
        assignment = Assignment(rows.weights, np.zeros(n, np.intp), np.empty(n), np.full(n, np.inf))
        return start, swap_until_stable(table, start, np.zeros((n, k)), assignment, np.empty((k + 1, LANES)))

    def perturbed(start: np.ndarray) -> np.ndarray:
        keys = rng.random(len(listed))  # the k lowest win: the kept medoids, and random others
        keys[rng.permutation(start)[max(2, round(_REPLACED * k)) :]] = -1
        return np.argsort(keys, kind="stable")[:k]

    with serially() if len(listed) * n < CACHED_CELLS else nullcontext():
        map_threads(lambda at: rows.space.distances_to(rows.space[batches[at]], table[at]), range(len(batches)))
        best = descend(np.arange(k))
        for done in range(0, restarts, _AT_ONCE):
            starts = [perturbed(best[0]) for _ in range(min(_AT_ONCE, restarts - done))]
            best = min(best, *map_threads(descend, starts), key=lambda outcome: outcome[1])
    return listed[best[0]], best[1]


def _helpful_candidates(space: Space, labels: np.ndarray, rows: _Rows, medoids: Space) -> np.ndarray:
    """Tries every row of the space in every swap. Returns the best of each label, or none if `rows` gain nothing."""
    assignment, k, n, height = rows.assigned(medoids), len(medoids), len(space), CACHED_CELLS // LANES
    bands = [slice(start, start + height) for start in range(0, len(rows), height)]
    parts = [(rows.space[band], Assignment(*(field[band] for field in assignment))) for band in bands]

    def best_changes(first: int) -> np.ndarray:
        candidates, changes = space[first : first + LANES], np.zeros((k + 1, LANES))
        for band, part in parts:
            add_swap_changes(band.distances_to(candidates), part, changes)
        return changes[:k].min(axis=0) + changes[k]

    changes = np.concatenate(map_threads(best_changes, range(0, n, LANES)))[:n]
    if changes.min() >= -LEAST_GAIN * (assignment.nearest * rows.weights).sum():
        return np.empty(0, np.intp)
    order = np.lexsort((changes, labels))
    ranks = np.arange(n) - np.searchsorted(labels[order], labels[order])
    return order[ranks < _shortlist_size(k) // k]


def _centred(rows: _Rows, medoids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move each medoid to the most central member of its group and assign the rows anew, as long as that pays."""
    medoids, before = medoids.copy(), np.inf
    while True:
        weights, labels, distances, _ = rows.assigned(rows.space[medoids])
        if (loss := (weights * distances).sum()) >= before * (1 - _SETTLED):
            return medoids
        before = loss
        for members in members_of(labels):
            label, group = labels[members[0]], rows[members]
            candidates = np.append(medoids[label], members[_most_central(group, LANES - 1, rng)])
            medoids[label] = candidates[group.total_distances(rows.space[candidates]).argmin()]


def _most_central(rows: _Rows, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` rows with about the least distance to the rest.

    Correlated sequential halving (Baharav and Tse 2019): all rows are measured against the same few, the best quarter
    against four times as many, and so on.
    """
    candidates, size = np.arange(len(rows)), 32
    while len(candidates) > count:
        totals = rows.sample(rows.weights, size, rng)[1].total_distances(rows.space[candidates])
        candidates, size = candidates[np.argsort(totals, kind="stable")[: max(count, len(totals) // 4)]], 4 * size
    return candidates


def _importance(assignment: Assignment) -> np.ndarray:
    """Half by weight and half by loss, so that a small, distant group is not missed (Bachem, Lucic and Krause 2018)."""
    losses = assignment.weights * assignment.nearest
    return assignment.weights / assignment.weights.sum() + losses / (losses.sum() or 1.0)
