"""All rows as one block, whose labels a function of the centres gives.

This suits sparse rows, whose centres are too large for every block to keep its own copies, and limits on the sizes,
which tie all rows together. The function may use threads.
"""

from collections.abc import Callable

import numpy as np

from zentroid.algorithms.kmeans import sparse
from zentroid.algorithms.kmeans.assignment import Block, Rows, as_floats, kernel_weights, totals_around
from zentroid.kernels.lloyd import blank_totals, transfer


def tracked(rows: Rows, shape: tuple[int, ...]) -> "Block | WholeBlock":
    """The block that suits these rows, for centres of the shape (starts, k, columns)."""
    if not sparse.is_sparse(rows[0]):
        return Block.of(rows, shape)
    return WholeBlock(rows, shape, [_Nearest(rows[0], shape[1]).relabel for _ in range(shape[0])])


class WholeBlock:
    """It has the methods of `Block`. Each start has its own function in `relabels`."""

    def __init__(self, rows: Rows, shape: tuple[int, ...], relabels: list[Callable[[np.ndarray], np.ndarray]]) -> None:
        self.X, self.weights = as_floats(rows[0], shape[2]), kernel_weights(rows)
        self._labels = np.full((shape[0], self.X.shape[0]), shape[1], np.int32)
        self._relabels, self._totals = relabels, blank_totals(*shape)

    def assign(self, centers: np.ndarray) -> np.ndarray:
        self._follow(centers)
        return self._totals

    def measure(self, centers: np.ndarray) -> np.ndarray:
        self._follow(centers)
        return totals_around(self.X, self.weights, centers, self._labels)

    def labels(self, start: int) -> np.ndarray:
        return self._labels[start]

    def _follow(self, centers: np.ndarray) -> None:
        move = sparse.transfer if sparse.is_sparse(self.X) else transfer
        for start, relabel in enumerate(self._relabels):
            move(self.X, self.weights, self._labels[start], relabel(centers[start]), self._totals[start])


class _Nearest:
    """Finds the nearest centres, but skips rows whose lead the centres' steps cannot have used up (Hamerly 2010)."""

    def __init__(self, X: sparse.Matrix, k: int) -> None:
        self._table = sparse.CenterTable(X, k, np.float32)
        self._labels, self._leads = np.zeros(X.shape[0], np.int32), np.zeros(X.shape[0])

    def relabel(self, centers: np.ndarray) -> np.ndarray:
        steps = self._table.update(centers) * (1 + 1e-6)
        self._leads -= steps[self._labels] + steps.max()
        due = np.flatnonzero(~(self._leads > 0))
        self._table.label(due, np.zeros(len(centers)), self._labels, self._leads, np.empty(0))
        return self._labels
