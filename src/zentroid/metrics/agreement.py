"""How far two labelings of the same rows agree."""

import numpy as np


def cross_table(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None, shape: tuple[int, int] | None = None
) -> np.ndarray:
    """Rows counted by their label in `first` and in `second`; a row with a negative label is left out.

    `shape` makes room for labels that no row has.
    """
    height, width = shape or (int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1)
    both = (first >= 0) & (second >= 0)
    cells = first[both].astype(np.intp) * width + second[both]
    return np.bincount(cells, None if weights is None else weights[both], height * width).reshape(height, width)


def adjusted_rand(table: np.ndarray) -> float:
    """Hubert and Arabie's index: 1 for the same partition, about 0 for unrelated ones."""

    def pairs(counts: np.ndarray) -> float:
        counts = np.asarray(counts, float)
        return float((counts * (counts - 1)).sum() / 2)

    first, second, every = pairs(table.sum(axis=1)), pairs(table.sum(axis=0)), pairs(table.sum())
    expected = first * second / every if every else 0.0
    room = (first + second) / 2 - expected
    return (pairs(table) - expected) / room if room else 1.0


def best_pairing(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the one-to-one pairing with the largest sum."""
    if table.shape[0] > table.shape[1]:
        columns, rows = best_pairing(table.T)
        return rows, columns
    # Where no two rows want the same column, nothing is left to solve, and the slow import is saved.
    if table.size and len(set(favourites := table.argmax(axis=1))) == len(table):
        return np.arange(len(table)), favourites
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(table, maximize=True)
