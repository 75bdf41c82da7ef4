"""Give the rows of one block to their nearest centres.

Distances are screened in float32, as dot products, a tile of rows at a time. A row whose two nearest centres lie
within the rounding error of each other is decided in float64, so the labels are those of plain float64 arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import (
    LANES,
    SPAN,
    convert,
    gather,
    lane_numbers,
    load,
    load_span,
    multiply_add,
    padded,
    prefetch,
    repeat,
    sqrt,
    store,
    store_chosen,
    total,
    where,
)

BATCH = 8192  # rows scanned before those that are due are looked at
HUGE = 1e30  # leaves float32 room to multiply and add
ROUNDING = 2.0**-24


class Scratch(NamedTuple):
    origin: np.ndarray  # a point among the rows, taken off before rounding to float32
    terms: np.ndarray  # per centre: -2 * centre, then its squared length
    tile: np.ndarray  # column-major rows
    queue: np.ndarray  # row numbers within the batch

    @classmethod
    def around(cls, origin: np.ndarray, k: int) -> "Scratch":
        d = len(origin)
        tile = np.empty((d + 1) * LANES, np.float32)
        skip = -tile.ctypes.data % 64 // 4  # to the next cache line
        terms = np.zeros((padded(k, 4), d + 1), np.float32)
        return cls(origin, terms, tile[skip:], np.empty(BATCH + 3 * LANES, np.int32))


class Bounds(NamedTuple):
    """What a block remembers from one iteration to the next, for each of several starts."""

    labels: np.ndarray  # k before the first iteration
    expiry: np.ndarray  # a label holds until its group's `travel` reaches this
    travel: np.ndarray  # per group, summed over iterations: its centre's step plus the longest step of another
    centers: np.ndarray  # those of the last iteration
    totals: np.ndarray  # per group: weighted sums of the columns, padding, weight, number of rows that have weight

    @classmethod
    def blank(cls, n: int, starts: int, k: int, d: int) -> "Bounds":
        expiry = np.zeros((starts, padded(n, LANES)), np.float32)
        expiry[:, n:] = np.nan  # never due
        labels = np.full(expiry.shape, k, np.int32)
        travel = np.zeros((starts, k + 1), np.float32)
        return cls(labels, expiry, travel, np.full((starts, k, d), np.inf), blank_totals(starts, k, d))


def blank_totals(starts: int, k: int, d: int) -> np.ndarray:
    return np.zeros((starts, k, padded(d, SPAN) + 2))


@kernel(allocates=False)
def assign(X: np.ndarray, weights: np.ndarray, centers: np.ndarray, bounds: Bounds, scratch: Scratch) -> None:
    """Bring labels and totals up to date with each start's centres. Empty `weights` mean one each."""
    n, k, queue = X.shape[0], centers.shape[1], scratch.queue
    for start in range(centers.shape[0]):
        labels, expiry, travel = bounds.labels[start], bounds.expiry[start], bounds.travel[start]
        current, totals = centers[start], bounds.totals[start]
        if not _follow(current, bounds.centers[start], travel):
            continue
        error = _prepare(current, scratch.origin, scratch.terms)
        for first in range(0, n, BATCH):
            due = _queue_due(labels, expiry, travel, first, min(first + BATCH, n), queue)
            for at in range(0, due, LANES):
                _screen(X, first, at, error, scratch)
                for lane in range(min(LANES, due - at)):
                    row, new, gap = (
                        first + queue[at + lane],
                        np.intp(queue[BATCH + 2 * LANES + lane]),
                        scratch.tile[lane],
                    )
                    if not gap > 0:
                        new, gap = _decide(X, row, current)
                    expiry[row] = (gap + travel[new]) * np.float32(1 - 8 * ROUNDING)
                    old = labels[row]
                    if new != old:
                        labels[row] = new
                        _transfer(X, row, weights[row] if weights.size else 1.0, totals, old, new, k)


@kernel(allocates=False)
def measure(
    X: np.ndarray, weights: np.ndarray, centers: np.ndarray, labels: np.ndarray, totals: np.ndarray, squares: np.ndarray
) -> None:
    """Add up, per start and group: the rows' weighted offsets from their centre, weights, and weighted squares.

    Unless `squares` is empty it receives each row's squared distance.
    """
    (n, d), k, width = X.shape, centers.shape[1], totals.shape[2]
    for start in range(centers.shape[0]):
        for row in range(n):
            group, weight = start * k + labels[start, row], weights[row] if weights.size else 1.0
            squared = repeat(0, np.float64, SPAN)
            for column in range(0, d, SPAN):
                values = convert(load_span(X, row * d + column, d - column), np.float64)
                offset = values - load_span(centers, group * d + column, d - column)
                squared = squared + offset * offset
                at = group * width + column
                store(totals, at, multiply_add(offset, weight, load(totals, at, SPAN)))
            square = total(squared)
            totals[start, labels[start, row], width - 2] += weight
            totals[start, labels[start, row], width - 1] += weight * square
            if squares.size:
                squares[row] = square


@step
def _follow(centers: np.ndarray, previous: np.ndarray, travel: np.ndarray) -> bool:
    """Add the centres' steps to `travel`, rounding up; False when none has moved."""
    k, d = centers.shape
    if previous[0, 0] != np.inf:
        longest = second = 0.0
        for group in range(k):
            length = np.sqrt(_squared_distance(previous, group, centers, group))
            second = max(second, min(longest, length))
            longest = max(longest, length)
        if longest == 0:
            return False
        for group in range(k):
            length = np.sqrt(_squared_distance(previous, group, centers, group))
            other = second if length == longest else longest
            travel[group] = (travel[group] + length + other) * (1 + 4 * ROUNDING) + 1 / HUGE
    for group in range(k):
        for column in range(d):
            previous[group, column] = centers[group, column]
    return True


@step
def _prepare(centers: np.ndarray, origin: np.ndarray, terms: np.ndarray) -> float:
    """Fill `terms`, and return the relative error of a screened distance."""
    k, d = centers.shape
    error = (d + 6) * ROUNDING
    for group in range(terms.shape[0]):
        square = np.inf
        if group < k:
            square = 0.0
            for column in range(d):
                value = centers[group, column] - origin[column]
                terms[group, column] = -2 * value
                square += value * value
            if square > HUGE:
                error = np.inf
        terms[group, d] = square
    return error


@step
def _queue_due(
    labels: np.ndarray, expiry: np.ndarray, travel: np.ndarray, first: int, last: int, queue: np.ndarray
) -> int:
    """List the rows whose label may have changed, and pad the list with row 0."""
    count = 0
    for row in range(first, last, LANES):
        due = load(expiry, row, LANES) <= gather(travel, 0, load(labels, row, LANES))
        count += store_chosen(queue, count, lane_numbers() + (row - first), due)
    store(queue, count, repeat(0, np.int32, LANES))
    store(queue, count + LANES, repeat(0, np.int32, LANES))
    return count


@step
def _screen(X: np.ndarray, first: int, at: int, error: float, scratch: Scratch) -> None:
    """For one tile of queued rows: the nearest centre, and by how much the next is surely further away.

    The labels are left at the end of the queue and the gaps at the start of the tile.
    """
    origin, terms, tile, queue = scratch
    d = X.shape[1]
    for lane in range(LANES):
        ahead = (first + queue[at + LANES + lane]) * d
        for column in range(0, d, 64 // X.itemsize):
            prefetch(X, ahead + column)
        prefetch(X, ahead + d - 1)
    steps = load(queue, at, LANES) * d
    length = repeat(0, np.float32, LANES)
    for column in range(d):
        values = convert(gather(X, first * d + column, steps) - origin[column], np.float32)
        store(tile, column * LANES, values)
        length = multiply_add(values, values, length)

    best = second = repeat(np.inf, np.float32, LANES)
    label = repeat(0, np.int32, LANES)
    for group in range(0, terms.shape[0], 4):
        a, b = length + terms[group, d], length + terms[group + 1, d]
        c, e = length + terms[group + 2, d], length + terms[group + 3, d]
        for column in range(d):
            values = load(tile, column * LANES, LANES)
            a = multiply_add(values, terms[group, column], a)
            b = multiply_add(values, terms[group + 1, column], b)
            c = multiply_add(values, terms[group + 2, column], c)
            e = multiply_add(values, terms[group + 3, column], e)
        best, second, label = _keep_two(a, group, best, second, label)
        best, second, label = _keep_two(b, group + 1, best, second, label)
        best, second, label = _keep_two(c, group + 2, best, second, label)
        best, second, label = _keep_two(e, group + 3, best, second, label)

    # A squared distance is off by at most error * (|row| + |centre|)², and |centre| <= |row| + distance.
    slack = length * (8 * error) + 1 / HUGE
    second = where(second > HUGE, HUGE, second)
    store(tile, 0, sqrt(second * (1 - 4 * error) - slack) - sqrt(best * (1 + 4 * error) + slack))
    store(queue, BATCH + 2 * LANES, label)


@step
def _keep_two(square: Any, group: int, best: Any, second: Any, label: Any) -> tuple[Any, Any, Any]:
    nearer = square < best
    loser = where(best > square, best, square)
    return where(nearer, square, best), where(loser < second, loser, second), where(nearer, group, label)


@step
def _decide(X: np.ndarray, row: int, centers: np.ndarray) -> tuple[int, np.float32]:
    """The nearest centre in float64, the first among equals, and the gap to the next."""
    label, best, second = 0, np.inf, np.inf
    for group in range(centers.shape[0]):
        square = _squared_distance(X, row, centers, group)
        if square < best:
            label, best, second = group, square, best
        elif square < second:
            second = square
    gap = np.sqrt(min(second, HUGE)) * (1 - ROUNDING) - np.sqrt(best)
    return label, np.float32(gap if gap > 0 else 0.0)


@step
def _squared_distance(X: np.ndarray, row: int, centers: np.ndarray, group: int) -> float:
    d = X.shape[1]
    squared = repeat(0, np.float64, SPAN)
    for column in range(0, d, SPAN):
        values = convert(load_span(X, row * d + column, d - column), np.float64)
        offset = values - load_span(centers, group * d + column, d - column)
        squared = squared + offset * offset
    return total(squared)


@step
def _transfer(X: np.ndarray, row: int, weight: float, totals: np.ndarray, old: int, new: int, k: int) -> None:
    d, width = X.shape[1], totals.shape[1]
    for column in range(0, d, SPAN):
        values = convert(load_span(X, row * d + column, d - column), np.float64) * weight
        store(totals, new * width + column, load(totals, new * width + column, SPAN) + values)
        if old < k:
            store(totals, old * width + column, load(totals, old * width + column, SPAN) - values)
    totals[new, width - 2] += weight
    totals[new, width - 1] += weight > 0
    if old < k:
        totals[old, width - 2] -= weight
        totals[old, width - 1] -= weight > 0
