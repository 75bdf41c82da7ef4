"""What sets sparse rows apart: how they reach their kernels. The algorithms treat them like any others."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from zentroid.blocks.threads import map_threads
from zentroid.kernels import sparse
from zentroid.kernels.jit import readonly
from zentroid.kernels.simd import LANES, padded
from zentroid.kernels.tiles import aligned_zeros

Matrix = Any  # rows of floats: a NumPy array, or a SciPy CSR array that went through `without_repeats`

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 2048, 2**18


def is_sparse(X: Matrix) -> bool:
    """Without importing SciPy, which the command line would have to wait for."""
    return hasattr(X, "indptr")


def dense(X: Matrix) -> np.ndarray:
    """For a few rows."""
    return X.toarray() if is_sparse(X) else X


def without_repeats(X: Matrix) -> Matrix:
    """CSR may hold a cell as several terms. Looking for that is much cheaper than the sorting that cures it."""
    if sparse.repeats_a_column(compressed(X), np.full(X.shape[1], -1)):
        X = X.copy()
        X.sum_duplicates()
    return X


def compressed(X: Matrix) -> sparse.Compressed:
    return sparse.Compressed(readonly(X.indptr), readonly(X.indices), readonly(X.data))


class CenterTable:
    """Centres that can be compared with the rows of X, in float32 or float64."""

    def __init__(self, X: Matrix, k: int, dtype: DTypeLike) -> None:
        self._used: Any = slice(None)
        self._cells, d, width = compressed(X), X.shape[1], padded(k, LANES)
        if 8 * X.nnz < d:  # laying out all columns would cost more than the rows
            self._used, d = X.indices[: X.nnz], X.nnz
            self._cells = self._cells._replace(columns=readonly(np.arange(d), X.indices.dtype))
        values = aligned_zeros(d * width, dtype).reshape(d, width)
        self._table = sparse.Table(values, np.minimum(np.arange(width), k - 1) * d, np.zeros(width))

    def update(self, centers: np.ndarray) -> np.ndarray:
        """Returns how far each centre has moved."""
        self._centers = readonly(centers[:, self._used], np.float64)
        (k, d), table = self._centers.shape, self._table
        at_once = _CELLS_AT_ONCE // len(table.lengths) + 1

        def lay_out(first: int) -> np.ndarray:
            sums = np.zeros((2, len(table.lengths)))
            sparse.lay_out(self._centers, table, first, min(first + at_once, d), sums)
            return sums

        table.lengths[:], steps = np.sum(map_threads(lay_out, range(0, max(d, 1), at_once)), axis=0)
        if d < centers.shape[1]:
            table.lengths[:k], steps[:] = np.einsum("kd,kd->k", centers, centers, dtype=np.float64), np.inf
        return np.sqrt(steps[:k])

    def squares(self, rows: slice | np.ndarray) -> np.ndarray:
        """From these rows to each centre."""
        rows = np.arange(*rows.indices(len(self._cells.starts) - 1)) if isinstance(rows, slice) else rows
        result = np.empty((len(rows), len(self._centers)))
        sparse.fill_squares(self._cells, rows, self._table, np.empty_like(self._table.lengths), result)
        return result

    def label(self, rows: np.ndarray, offsets: np.ndarray, *results: np.ndarray) -> None:
        """Fill the numbered rows' places in the labels, leads and squares of `label_rows`."""

        def label_part(part: np.ndarray) -> None:
            terms = np.empty_like(self._table.lengths)
            sparse.label_rows(self._cells, part, self._table, terms, self._centers, offsets, *results)

        map_threads(label_part, np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)))


def measure(X: Matrix, weights: np.ndarray, centers: np.ndarray, labels: np.ndarray, totals: np.ndarray) -> None:
    """As the dense kernel of this name."""
    for own, held, sums in zip(centers, labels, totals, strict=True):
        _by_group(sparse.measure, X, np.arange(len(held)), weights, held, own, sums)
        sums[:, : X.shape[1]] -= sums[:, -2:-1] * own
        sums[:, -1] = np.maximum(sums[:, -1] + sums[:, -2] * np.einsum("kd,kd->k", own, own), 0)


def transfer(X: Matrix, weights: np.ndarray, labels: np.ndarray, wanted: np.ndarray, totals: np.ndarray) -> None:
    """As the dense kernel of this name."""
    moving = np.flatnonzero(labels != wanted)
    _by_group(sparse.add_rows, X, moving[labels[moving] < len(totals)], weights, labels, -1.0, totals)
    labels[:] = wanted
    _by_group(sparse.add_rows, X, moving, weights, labels, 1.0, totals)


def _by_group(
    kernel: Callable[..., None], X: Matrix, rows: np.ndarray, weights: np.ndarray, labels: np.ndarray, *more: Any
) -> None:
    """A group's rows go through the kernel together: its totals stay in the cache, and no two threads share them."""
    rows, cells = rows[labels[rows].argsort(kind="stable")], compressed(X)
    groups = labels[rows]
    parts = np.split(rows, np.searchsorted(groups, groups[_ROWS_AT_ONCE::_ROWS_AT_ONCE]))
    map_threads(lambda part: kernel(cells, part, weights, labels, *more), parts)
