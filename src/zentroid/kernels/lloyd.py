"""Give the rows of one block to their nearest centres.

Distances are screened in float32, as dot products, a tile of rows at a time. A row whose two nearest centres lie
within the rounding error of each other is decided in float64, so the labels are those of plain float64 arithmetic.

A row is skipped until the centres' steps could have used up the lead of its nearest centre (Hamerly 2010).
"""

from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import (
    LANES,
    SPAN,
    STRIP,
    WIDE,
    bits,
    convert,
    item,
    join,
    lane_numbers,
    load,
    load_span,
    lowest_bit,
    multiply_add,
    padded,
    prefetch,
    put,
    repeat,
    sqrt,
    store,
    store_chosen,
    store_span,
    total,
    transpose,
    where,
)
from zentroid.kernels.tiles import aligned_zeros, look_up

BATCH = 2048  # rows scanned before those that are due are looked at
HUGE = 1e30  # leaves float32 room to multiply and add
ROUNDING = 2.0**-24
QUEUE = BATCH + 2 * LANES


class Scratch(NamedTuple):
    origin: np.ndarray  # a point among the rows, taken off before rounding to float32
    terms: np.ndarray  # per centre: -2 * centre, then its squared length
    offsets: np.ndarray  # per centre: at least 0, and added to every squared distance from it
    tile: np.ndarray  # column-major rows
    queue: np.ndarray  # QUEUE row numbers within the batch, then their labels

    @classmethod
    def around(cls, origin: np.ndarray, offsets: np.ndarray) -> "Scratch":
        d, k = len(origin), len(offsets)
        tile = aligned_zeros(padded(d, SPAN) * LANES, np.float32)
        return cls(origin, np.zeros((padded(k, 4), d + 1), np.float32), offsets, tile, np.zeros(2 * QUEUE, np.int32))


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
        travel = np.zeros((starts, padded(k + 1, LANES)), np.float32)
        return cls(labels, expiry, travel, np.full((starts, k, d), np.inf), blank_totals(starts, k, d))


class Course(NamedTuple):
    """Where several starts stand."""

    centers: np.ndarray
    means: np.ndarray  # from the running totals, and so off by `drift`
    drift: np.ndarray
    steps: np.ndarray  # the squared distances from the last centres to their members' means, added up
    iterations: np.ndarray
    streaks: np.ndarray  # iterations for which the means have kept their direction
    rounded: bool  # centres of float32 rows are stored as float32, and the labels have to hold for the stored values
    hasten: bool
    spherical: bool  # the means are scaled to length 1


class FastCenters(NamedTuple):
    """The few centres that have moved much further than the rest."""

    centers: np.ndarray
    all_centers: np.ndarray
    travel: np.ndarray  # per group: at most what `assign` will make of it
    excess: np.ndarray  # per group: the part of that which is owed to these centres alone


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
        error = _prepare(current, scratch)
        for first in range(0, n, BATCH):
            due = _queue_due(labels, expiry, travel, first, min(first + BATCH, n), queue)
            for at in range(0, due, LANES):
                length = _fill_tile(X, first, at, scratch)
                best, second, nearest = _two_nearest(length, scratch)
                gaps = _at_least(second, length, error) - _at_most(best, length, error)
                expiries, count = (gaps + look_up(travel, nearest)) * (1 - 8 * ROUNDING), min(LANES, due - at)
                store(scratch.tile, 0, expiries)
                for lane in range(count):
                    put(expiry, first + item(queue, at + lane), item(scratch.tile, lane))
                doubtful = ~bits(gaps > 0)
                pending = (doubtful | bits(nearest != load(queue, QUEUE + at, LANES))) & ((1 << count) - 1)
                store(queue, QUEUE + at, nearest)
                while pending:
                    lane = lowest_bit(pending)
                    pending &= pending - 1
                    row, new = first + item(queue, at + lane), np.intp(item(queue, QUEUE + at + lane))
                    if doubtful >> lane & 1:
                        new, gap = _decide(X, row, current, scratch.offsets)
                        put(expiry, row, (gap + item(travel, new)) * (1 - 8 * ROUNDING))
                    old = item(labels, row)
                    if new != old:
                        put(labels, row, new)
                        _transfer(X, row, item(weights, row) if weights.size else 1.0, totals, old, new, k)


@kernel(allocates=False)
def label_once(X: np.ndarray, centers: np.ndarray, scratch: Scratch, labels: np.ndarray, squares: np.ndarray) -> bool:
    """Fill `labels`, and `squares` unless it is empty, remembering nothing. False if a distance is not finite."""
    n, queue, finite = X.shape[0], scratch.queue, True
    error = _prepare(centers, scratch)
    for first in range(0, n, LANES):
        for at in (0, LANES):
            numbers = lane_numbers() + at
            store(queue, at, where(numbers < min(n - first, 2 * LANES), numbers, 0))
        length = _fill_tile(X, first, np.intp(0), scratch)
        best, second, nearest = _two_nearest(length, scratch)
        sure = bits(_at_least(second, length, error) > _at_most(best, length, error))
        if first + LANES <= n:
            store(labels, first, nearest)
        else:
            sure = 0
        for row in range(first, min(first + LANES, n) if squares.size or sure != (1 << LANES) - 1 else 0):
            doubtful = not sure >> (row - first) & 1
            if doubtful:
                put(labels, row, _decide(X, row, centers, scratch.offsets)[0])
            if doubtful or squares.size:
                square = _squared_distance(X, row, centers, np.intp(item(labels, row)))
                finite &= square < np.inf
                if squares.size:
                    put(squares, row, square)
    return finite


@kernel(allocates=False)
def extend_bounds(X: np.ndarray, labels: np.ndarray, expiry: np.ndarray, fast: FastCenters, scratch: Scratch) -> None:
    """Spare `assign` the rows that would fall due only because a few centres have run far, and none towards them."""
    n, queue = X.shape[0], scratch.queue
    error = _prepare(fast.centers, scratch)
    for first in range(0, n, BATCH):
        count: Any = np.intp(0)
        for row in range(first, min(first + BATCH, n), LANES):
            label, limit = load(labels, row, LANES), load(expiry, row, LANES)
            travel = look_up(fast.travel, label)
            saved = (limit <= travel) & (limit + look_up(fast.excess, label) > travel)
            count = _enqueue(queue, count, row - first, label, saved)
        _pad(queue, count)
        for at in range(0, count, LANES):
            length = _fill_tile(X, first, at, scratch)
            store(scratch.tile, 0, _at_least(_two_nearest(length, scratch)[0], length, error))
            for lane in range(min(LANES, count - at)):
                row, group = first + item(queue, at + lane), np.intp(item(queue, QUEUE + at + lane))
                own = np.sqrt(_squared_distance(X, row, fast.all_centers, group))
                gap = item(scratch.tile, lane) - own * (1 + 4 * ROUNDING)
                if gap > 0:
                    limit = min(item(expiry, row) + item(fast.excess, group), gap + item(fast.travel, group))
                    put(expiry, row, limit * (1 - 8 * ROUNDING))


@kernel(allocates=False)
def transfer(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, wanted: np.ndarray, totals: np.ndarray) -> None:
    """Change `labels` to those wanted, and the totals with them."""
    for row in range(labels.size):
        old, new = item(labels, row), item(wanted, row)
        if new != old:
            put(labels, row, new)
            _transfer(X, row, item(weights, row) if weights.size else 1.0, totals, old, new, totals.shape[0])


@kernel(allocates=False)
def measure(X: np.ndarray, weights: np.ndarray, centers: np.ndarray, labels: np.ndarray, totals: np.ndarray) -> None:
    """Add up, per start and group: the rows' weighted offsets from their centre, weights, and weighted squares."""
    (n, d), k, width = X.shape, centers.shape[1], totals.shape[2]
    for start in range(centers.shape[0]):
        for row in range(n):
            group, weight = (
                start * k + item(labels, start * labels.shape[1] + row),
                item(weights, row) if weights.size else 1.0,
            )
            squared = repeat(0, np.float64, SPAN)
            for column in range(0, d, SPAN):
                values = convert(load_span(X, row * d + column, d - column), np.float64)
                offset = values - load_span(centers, group * d + column, d - column)
                squared = squared + offset * offset
                at = group * width + column
                store(totals, at, multiply_add(offset, weight, load(totals, at, SPAN)))
            _count(totals, (group + 1) * width - 2, weight, weight * total(squared))


@kernel(allocates=False)
def recenter(totals: np.ndarray, course: Course, max_iter: int, tol: float) -> int:
    """Put the centres of the starts that still move on their groups' means. Returns how many move on.

    To `hasten`, a centre runs ahead of its mean for as long as the means keep their direction (Nesterov's momentum
    with restarts). The end is still a fixed point of Lloyd's iteration.
    """
    steps, iterations, streaks, moving = course.steps, course.iterations, course.streaks, 0
    for start in range(steps.size):
        if not (steps[start] > tol and iterations[start] < max_iter):
            continue
        iterations[start] += 1
        step = momentum = 0.0
        for writing in range(0 if course.hasten else 1, 2):  # the momentum has to be known before anything is written
            plain, agreement = _to_means(totals, course, start, momentum, writing == 1)
            if not (writing and course.hasten):
                steady = course.hasten and agreement > 0 and plain > tol and iterations[start] < max_iter
                streaks[start] = streaks[start] + 1 if steady else 0
                step, momentum = plain, max(streaks[start] - 2, 0) / (streaks[start] + 1)
        steps[start] = step
        if not step < np.inf:
            return 0
        moving += step > tol and iterations[start] < max_iter
    return moving


@step
def _to_means(totals: np.ndarray, course: Course, start: int, momentum: float, writing: bool) -> tuple[float, float]:
    """The squared steps that take a start's centres there, added up, and how well they agree with the means' own."""
    (_, k, d), width = course.centers.shape, totals.shape[2]
    steps = agreement = repeat(0, np.float64, SPAN)
    for group in range(start * k, (start + 1) * k):
        weight, squares = item(totals, (group + 1) * width - 2), repeat(0, np.float64, SPAN)
        for at in range(group * width, group * width + d if course.spherical else 0, SPAN):
            squares = squares + load(totals, at, SPAN) * load(totals, at, SPAN)
        divisor = np.sqrt(total(squares)) if course.spherical else weight
        for column in range(0, 0 if item(totals, (group + 1) * width - 1) == 0 or divisor <= 0 else d, SPAN):
            at, count, mean = group * d + column, d - column, load(totals, group * width + column, SPAN) / divisor
            heading = mean - load_span(course.means, at, count)
            center = mean - load_span(course.drift, at, count) + heading * momentum
            if course.rounded:
                center = convert(convert(center, np.float32), np.float64)
            offset = center - load_span(course.centers, at, count)
            steps, agreement = steps + offset * offset, agreement + offset * heading * weight
            if writing:
                store_span(course.means, at, count, mean)
                store_span(course.centers, at, count, center)
    return total(steps), total(agreement)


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
def _prepare(centers: np.ndarray, scratch: Scratch) -> float:
    """Fill `terms`, and return the relative error of a screened distance."""
    (k, d), origin, terms = centers.shape, scratch.origin, scratch.terms
    error = (d + 6) * ROUNDING
    for group in range(terms.shape[0]):
        square = np.inf
        if group < k:
            square = item(scratch.offsets, group)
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
    count: Any = np.intp(0)
    for row in range(first, last, LANES):
        label = load(labels, row, LANES)
        count = _enqueue(queue, count, row - first, label, load(expiry, row, LANES) <= look_up(travel, label))
    _pad(queue, count)
    return count


@step
def _enqueue(queue: np.ndarray, count: int, row: int, label: Any, chosen: Any) -> int:
    if WIDE or bits(chosen):  # only wide processors pack lanes in one instruction
        store_chosen(queue, QUEUE + count, label, chosen)
        count += store_chosen(queue, count, lane_numbers() + row, chosen)
    return count


@step
def _pad(queue: np.ndarray, count: int) -> None:
    store(queue, count, repeat(0, np.int32, LANES))
    store(queue, count + LANES, repeat(0, np.int32, LANES))


@step
def _fill_tile(X: np.ndarray, first: int, at: int, scratch: Scratch) -> Any:
    """Lay out one tile of queued rows, send for the next, and return the rows' squared lengths."""
    origin, _, _, tile, queue = scratch
    d = X.shape[1]
    length = repeat(0, np.float32, LANES)
    for column in range(0, d, SPAN):
        shift, corner, last = load_span(origin, column, d - column), first * d + column, min(SPAN, d - column) - 1
        for lane in range(LANES):
            ahead = corner + item(queue, at + LANES + lane) * d
            prefetch(X, ahead)
            prefetch(X, ahead + last)
            values = load_span(X, corner + item(queue, at + lane) * d, d - column)
            store(tile, column * LANES + lane * SPAN, convert(values - shift, np.float32))
        transpose(tile, column * LANES)
        for place in range(column, column + last + 1):
            lanes = load(tile, place * LANES, LANES)
            length = multiply_add(lanes, lanes, length)
    return length


@step
def _two_nearest(length: Any, scratch: Scratch) -> tuple[Any, Any, Any]:
    """For the rows in the tile: the two least squared distances as screened, and the centre of the first."""
    low = _two_nearest_in_strip(scratch.terms, scratch.tile, np.intp(0))
    if WIDE:
        return low[0] + length, low[1] + length, low[2]
    high = _two_nearest_in_strip(scratch.terms, scratch.tile, np.intp(STRIP))
    return join(low[0], high[0]) + length, join(low[1], high[1]) + length, join(low[2], high[2])


@step
def _two_nearest_in_strip(terms: np.ndarray, tile: np.ndarray, lane: int) -> tuple[Any, Any, Any]:
    """As `_two_nearest`, but without the rows' squared lengths."""
    d = terms.shape[1] - 1
    best = second = repeat(np.inf, np.float32, STRIP)
    label = repeat(0, np.int32, STRIP)
    for group in range(0, terms.shape[0], 4):
        at_a, at_b, at_c, at_e = group * (d + 1), (group + 1) * (d + 1), (group + 2) * (d + 1), (group + 3) * (d + 1)
        a, b = repeat(item(terms, at_a + d), np.float32, STRIP), repeat(item(terms, at_b + d), np.float32, STRIP)
        c, e = repeat(item(terms, at_c + d), np.float32, STRIP), repeat(item(terms, at_e + d), np.float32, STRIP)
        for column in range(d):
            values = load(tile, column * LANES + lane, STRIP)
            a = multiply_add(values, item(terms, at_a + column), a)
            b = multiply_add(values, item(terms, at_b + column), b)
            c = multiply_add(values, item(terms, at_c + column), c)
            e = multiply_add(values, item(terms, at_e + column), e)
        best, second, label = _keep_two(a, group, best, second, label)
        best, second, label = _keep_two(b, group + 1, best, second, label)
        best, second, label = _keep_two(c, group + 2, best, second, label)
        best, second, label = _keep_two(e, group + 3, best, second, label)
    return best, second, label


@step
def _at_most(square: Any, length: Any, error: float) -> Any:
    """A screened square is off by at most error * (|row| + |centre|)², and |centre| <= |row| + distance."""
    return sqrt(square * (1 + 4 * error) + (length * (8 * error) + 1 / HUGE))


@step
def _at_least(square: Any, length: Any, error: float) -> Any:
    return sqrt(where(square > HUGE, HUGE, square) * (1 - 4 * error) - (length * (8 * error) + 1 / HUGE))


@step
def _keep_two(square: Any, group: int, best: Any, second: Any, label: Any) -> tuple[Any, Any, Any]:
    nearer = square < best
    loser = where(best > square, best, square)
    return where(nearer, square, best), where(loser < second, loser, second), where(nearer, group, label)


@step
def _decide(X: np.ndarray, row: int, centers: np.ndarray, offsets: np.ndarray) -> tuple[int, np.float32]:
    """The nearest centre in float64, the first among equals, and the gap to the next."""
    label, best, second = 0, np.inf, np.inf
    for group in range(centers.shape[0]):
        square = _squared_distance(X, row, centers, group) + item(offsets, group)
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
    _count(totals, (new + 1) * width - 2, weight, np.float64(weight > 0))
    if old < k:
        _count(totals, (old + 1) * width - 2, -weight, -np.float64(weight > 0))
        if item(totals, (old + 1) * width - 1) == 0:  # what is left is rounding error
            for column in range(0, d, SPAN):
                store(totals, old * width + column, repeat(0, np.float64, SPAN))
            put(totals, (old + 1) * width - 2, 0)


@step
def _count(totals: np.ndarray, at: int, first: float, second: float) -> None:
    put(totals, at, item(totals, at) + first)
    put(totals, at + 1, item(totals, at + 1) + second)
