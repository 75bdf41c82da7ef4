"""Arithmetic on labelled rows. A label of -1 is noise."""

import numpy as np

from zentroid.metrics.agreement import adjusted_rand, cross_table


def group_means(X: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean and weight."""
    slots = labels + np.intp(1)
    masses = np.bincount(slots, weights)[1:]
    totals = np.column_stack([np.bincount(slots, weights * column)[1:] for column in X.T])
    return totals / np.where(masses > 0, masses, 1)[:, None], masses


def by_size(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Numbered without holes, largest group first."""
    masses = np.bincount(labels + 1, weights)[1:]
    return np.append(np.argsort(np.argsort(-masses, kind="stable")), -1)[labels]


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    return adjusted_rand(cross_table(first, second))


def overlaps(table: np.ndarray) -> np.ndarray:
    """The Jaccard index of every pair in a cross table."""
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return table / np.where(unions > 0, unions, 1)


def linked_sets(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of `count` items, the number of the set that the links put it in."""
    sets = np.arange(count)
    for a, b in zip(first, second, strict=True):
        sets[sets == sets[b]] = sets[a]
    return np.unique(sets, return_inverse=True)[1]


def thinned(labels: np.ndarray, limit: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` positions, small groups spared, and how many rows each stands for."""
    if len(labels) <= limit:
        return np.arange(len(labels)), np.ones(len(labels))
    slots, sizes = labels + 1, np.bincount(labels + 1)
    spared = np.minimum(sizes, max(1, min(20, limit // (2 * len(sizes)))))
    quotas = spared + (sizes - spared) * (limit - spared.sum()) // (len(labels) - spared.sum())
    order = np.lexsort((rng.random(len(labels)), slots))
    ranks = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[slots[order]]
    kept = np.sort(order[ranks < quotas[slots[order]]])
    return kept, sizes[slots[kept]] / quotas[slots[kept]]


def closed_up(labels: np.ndarray) -> np.ndarray:
    """Numbered without holes, in the same order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
