"""The work on rows that Lloyd's iteration needs, for compressed sparse rows and dense centres.

As for dense rows, distances are screened in float32, and a row that this leaves in doubt is decided in float64.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.lloyd import HUGE, ROUNDING
from zentroid.kernels.simd import LANES, SPAN, convert, gather, item, load, multiply_add, prefetch, put, repeat, store
from zentroid.kernels.transport import two_lowest_in

_COLUMNS_AT_ONCE = 256


class Compressed(NamedTuple):
    """SciPy's `indptr`, `indices` and `data`. No row holds a column twice."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Table(NamedTuple):
    """Centres side by side, so that a stored value meets LANES of them in one operation. They are padded to that."""

    values: np.ndarray  # (columns, centres), in float32 or float64
    firsts: np.ndarray  # where each centre begins in the array that it came from
    lengths: np.ndarray  # squared


@kernel(allocates=False)
def repeats_a_column(X: Compressed, last_rows: np.ndarray) -> bool:
    """`last_rows` holds -1 for each column."""
    for row in range(X.starts.size - 1):
        for cell in range(item(X.starts, row), item(X.starts, row + 1)):
            if item(last_rows, item(X.columns, cell)) == row:
                return True
            put(last_rows, item(X.columns, cell), row)
    return False


@kernel(allocates=False)
def lay_out(centers: np.ndarray, table: Table, first: int, last: int, sums: np.ndarray) -> None:
    """Write some columns of the centres into the table. Adds up their squared lengths and steps in the two `sums`."""
    k, width = centers.shape[0], table.values.shape[1]
    for start in range(first, last, _COLUMNS_AT_ONCE):
        for at in range(0, k, SPAN):
            lengths, steps = load(sums, at, SPAN), load(sums, width + at, SPAN)
            for column in range(start, min(start + _COLUMNS_AT_ONCE, last)):
                exact = gather(centers, column, load(table.firsts, at, SPAN))
                values = convert(exact, table.values.dtype)
                offsets = convert(values - load(table.values, column * width + at, SPAN), np.float64)
                lengths, steps = multiply_add(exact, exact, lengths), multiply_add(offsets, offsets, steps)
                store(table.values, column * width + at, values)
            store(sums, at, lengths)
            store(sums, width + at, steps)


@kernel(allocates=False)
def fill_squares(X: Compressed, rows: np.ndarray, table: Table, terms: np.ndarray, squares: np.ndarray) -> None:
    """The squared distances from the numbered rows to each centre, in the table's precision. `terms` is scratch."""
    k = squares.shape[1]
    for place in range(rows.size):
        length = _fill_terms(X, item(rows, place), table, terms)
        for group in range(k):
            square = item(terms, group) + length
            put(squares, place * k + group, 0.0 if square < 0 else square)


@kernel(allocates=False)
def label_rows(
    X: Compressed,
    rows: np.ndarray,
    table: Table,
    terms: np.ndarray,
    centers: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    leads: np.ndarray,
    squares: np.ndarray,
) -> None:
    """For the numbered rows: the nearest centre, and at least how much further the next is. NaN if that is not finite.

    The `offsets`, which are at least 0, are added to the squared distances. `squares`, unless empty, gets the plain
    squared distance from the nearest. `terms` is scratch.
    """
    k, longest = centers.shape[0], 0.0
    for group in range(k):
        longest = max(longest, item(table.lengths, group))
    for place in range(rows.size):
        row = _fetch(X, rows, place)
        length, count = _fill_terms(X, row, table, terms), item(X.starts, row + 1) - item(X.starts, row)
        error = (count + 8) * ROUNDING * (length + longest) + 1 / HUGE if length + longest < HUGE else np.inf
        label, best, second = two_lowest_in(terms, np.intp(0), offsets)
        if not second - best > 2 * error:
            for group in range(k):
                put(terms, group, item(table.lengths, group) - 2 * _product(X, row, centers, group))
            label, best, second = two_lowest_in(terms, np.intp(0), offsets)
        lead = np.sqrt(max(min(second + length - error, HUGE), 0.0)) - np.sqrt(max(best + length + error, 0.0))
        put(labels, row, label)
        put(leads, row, lead if best + length < np.inf else np.nan)
        if squares.size:
            square = length + item(table.lengths, label) - 2 * _product(X, row, centers, label)
            put(squares, row, 0.0 if square < 1e-14 * length else square)  # less is rounding error


@step
def _fetch(X: Compressed, rows: np.ndarray, place: int) -> int:
    """The row at this place in the list. Also sends for a later one, which may lie anywhere in memory."""
    if place + 2 < rows.size:
        ahead = item(rows, place + 2)
        for cell in range(item(X.starts, ahead), item(X.starts, ahead + 1), SPAN):
            prefetch(X.values, cell)
            prefetch(X.columns, cell)
    return item(rows, place)


@step
def _fill_terms(X: Compressed, row: int, table: Table, terms: np.ndarray) -> float:
    """A row's squared distances from the centres, less its own squared length, which is returned."""
    first, last, width = np.intp(item(X.starts, row)), np.intp(item(X.starts, row + 1)), table.values.shape[1]
    length = 0.0
    for at in range(0, width, LANES):
        even = odd = repeat(0, table.values.dtype, LANES)  # two sums, so that neither waits for itself
        length = 0.0
        for cell in range(first, last - 1, 2):
            a, b = np.float64(item(X.values, cell)), np.float64(item(X.values, cell + 1))
            even = multiply_add(load(table.values, item(X.columns, cell) * width + at, LANES), a, even)
            odd = multiply_add(load(table.values, item(X.columns, cell + 1) * width + at, LANES), b, odd)
            length += a * a + b * b
        if (last - first) & 1:
            a = np.float64(item(X.values, last - 1))
            even = multiply_add(load(table.values, item(X.columns, last - 1) * width + at, LANES), a, even)
            length += a * a
        store(terms, at, load(table.lengths, at, LANES) - convert(even + odd, np.float64) * 2)
    return length


@step
def _product(X: Compressed, row: int, centers: np.ndarray, group: int) -> float:
    product = 0.0
    for cell in range(item(X.starts, row), item(X.starts, row + 1)):
        product += item(X.values, cell) * item(centers, group * centers.shape[1] + item(X.columns, cell))
    return product


@kernel(allocates=False)
def add_rows(
    X: Compressed, rows: np.ndarray, weights: np.ndarray, labels: np.ndarray, sign: float, totals: np.ndarray
) -> None:
    """Add the numbered rows to their groups' totals (see `lloyd.Bounds`), or with a negative sign take them out."""
    width = totals.shape[1]
    for place in range(rows.size):
        row = _fetch(X, rows, place)
        group, weight = np.intp(item(labels, row)), item(weights, row) if weights.size else 1.0
        _add(X, row, sign * weight, sign if weight > 0 else 0.0, totals, group)
        if weight > 0 and item(totals, (group + 1) * width - 1) == 0:  # what is left is rounding error
            for at in range(group * width, (group + 1) * width):
                put(totals, at, 0)


@kernel(allocates=False)
def measure(
    X: Compressed, rows: np.ndarray, weights: np.ndarray, labels: np.ndarray, centers: np.ndarray, totals: np.ndarray
) -> None:
    """Add up, per group: the weighted rows, the weights, and the weighted squares less those of the centre."""
    for place in range(rows.size):
        row = _fetch(X, rows, place)
        group, weight, square = np.intp(item(labels, row)), item(weights, row) if weights.size else 1.0, 0.0
        for cell in range(item(X.starts, row), item(X.starts, row + 1)):
            value = np.float64(item(X.values, cell))
            square += value * (value - 2 * item(centers, group * centers.shape[1] + item(X.columns, cell)))
        _add(X, row, weight, weight * square, totals, group)


@step
def _add(X: Compressed, row: int, weight: float, last: float, totals: np.ndarray, group: int) -> None:
    """Add a weighted row to a group's totals, and `last` to their last column."""
    at, end = group * totals.shape[1], (group + 1) * totals.shape[1]
    for cell in range(item(X.starts, row), item(X.starts, row + 1)):
        place = at + item(X.columns, cell)
        put(totals, place, item(totals, place) + weight * item(X.values, cell))
    put(totals, end - 2, item(totals, end - 2) + weight)
    put(totals, end - 1, item(totals, end - 1) + last)
