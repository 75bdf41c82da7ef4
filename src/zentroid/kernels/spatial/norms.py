"""The three norms that kernels know. Their distances are *reduced*: Euclidean ones stay squared."""

from typing import Any

import numpy as np

from zentroid.kernels.jit import step
from zentroid.kernels.simd import load, multiply_add, repeat, total, where

Norm = int | None
EUCLIDEAN, MANHATTAN, CHEBYSHEV = None, 1, 2  # None is a type of its own, so its kernels compile without the others

_STRIDE = 16  # narrower rows are summed in column order, which rounds as SciPy and scikit-learn do


@step
def add_gaps(sums: Any, gaps: Any, norm: Norm) -> Any:
    """One more column for a vector of reduced distances."""
    if norm is None:
        return multiply_add(gaps, gaps, sums)
    sizes = where(gaps < 0, 0 - gaps, gaps)
    return sums + sizes if norm == MANHATTAN else where(sizes > sums, sizes, sums)


@step
def distance(rows: np.ndarray, i: int, others: np.ndarray, j: int, norm: Norm) -> float:
    """From `rows[i]` to `others[j]`."""
    columns, column, reduced = rows.shape[1], 0, 0.0
    if norm is None and columns >= _STRIDE:
        sums = repeat(0, rows.dtype, _STRIDE)
        while column + _STRIDE <= columns:
            gaps = load(rows, i * columns + column, _STRIDE) - load(others, j * columns + column, _STRIDE)
            sums, column = multiply_add(gaps, gaps, sums), column + _STRIDE
        reduced = total(sums)
    while column < columns:
        gap = rows[np.uintp(i), np.uintp(column)] - others[np.uintp(j), np.uintp(column)]
        if norm is None:
            reduced += gap * gap
        else:
            reduced = reduced + abs(gap) if norm == MANHATTAN else max(reduced, abs(gap))
        column += 1
    return reduced
