"""Arithmetic on labelled rows. A label of -1 is noise."""

import numpy as np

from zentroid.metrics.agreement import adjusted_rand, cross_table


class Runs:
    """Weighted rows in ascending order of their labels, which count from 0 to k - 1, ready to be summed by group."""

    def __init__(self, labels: np.ndarray, weights: np.ndarray | None, k: int) -> None:
        self.labels, self.weights, self.k = labels, weights, k
        self._starts = np.flatnonzero(np.diff(labels, prepend=-1))
        self.weight = self.sums(np.ones(len(labels)))

    def sums(self, terms: np.ndarray) -> np.ndarray:
        """With a row per label, of terms that have a row per row."""
        total = np.zeros((self.k, *terms.shape[1:]))
        weighted = terms if self.weights is None else (terms.T * self.weights).T
        total[self.labels[self._starts]] = np.add.reduceat(weighted, self._starts)
        return total


def group_means(X: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean and weight."""
    slots = labels + np.intp(1)
    masses = np.bincount(slots, weights)[1:]
    totals = np.column_stack([np.bincount(slots, weights * column)[1:] for column in X.T])
    return totals / np.where(masses > 0, masses, 1)[:, None], masses


def within_sum_of_squares(X: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> float:
    """Of the rows about their groups' means. No row is noise."""
    return float(((X - group_means(X, weights, labels)[0][labels]) ** 2).sum(axis=1) @ weights)


def ranks_by_size(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Per label, its rank from 0, largest group first."""
    return np.argsort(np.argsort(-np.bincount(labels + 1, weights)[1:], kind="stable"))


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index of two labelings."""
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


def closed_up(labels: np.ndarray) -> np.ndarray:
    """Numbered without holes, in the same order."""
    return np.append(np.cumsum(np.bincount(labels + 1)[1:] > 0) - 1, -1)[labels]


def merged_alike(others: np.ndarray, labels: np.ndarray, merged: np.ndarray) -> np.ndarray:
    """Another clustering of the same rows, in which the counterparts of joined groups are joined too.

    `merged` gives each of `labels` the number of the set that it was joined into.
    """
    counterparts = merged[cross_table(others, labels, shape=(max(others.max(), 0) + 1, len(merged))).argmax(axis=1)]
    was_joined = np.bincount(merged)[counterparts] > 1
    return np.append(np.where(was_joined, counterparts, len(merged) + np.arange(len(counterparts))), -1)[others]
