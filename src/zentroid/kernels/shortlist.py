"""Hartigan's moves of single rows (Hartigan and Wong 1979), each row choosing among a short list of groups.

Rows are either dense and padded to a multiple of SPAN, with `columns` and `starts` None, or compressed sparse rows.
"""

from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, SPAN, gather, item, load, load_span, multiply_add, put, repeat, store, total


class Groups(NamedTuple):
    sums: np.ndarray  # of the weighted rows
    lengths: np.ndarray  # the squared lengths of the sums, for sparse rows
    sizes: np.ndarray
    counts: np.ndarray  # of rows
    changed: np.ndarray  # when, by the clock
    gains: np.ndarray  # what the rows that moved here took off the inertia
    clock: np.ndarray  # counts moves


class Lists(NamedTuple):
    """Per row."""

    labels: np.ndarray  # -1 for a row that has no group yet
    own: np.ndarray  # the squared distance from its group's mean
    seen: np.ndarray  # when the distances were taken
    groups: np.ndarray  # the short list
    squares: np.ndarray  # the squared distances from those groups' means; infinite where a place is free


@kernel(allocates=False)
def enlist(squares: np.ndarray, groups: np.ndarray, first: int, lists: Lists) -> None:
    """Offer these groups to the rows from `first` on; a nearer one replaces the furthest on a row's list."""
    n, count = squares.shape
    for row in range(first, first + n):
        furthest = _furthest(lists, row)
        label, limit = item(lists.labels, row), item(lists.squares, furthest)
        for offer in range(count):
            square = item(squares, (row - first) * count + offer)
            if square < limit and item(groups, offer) != label:
                put(lists.groups, furthest, item(groups, offer))
                put(lists.squares, furthest, square)
                furthest = _furthest(lists, row)
                limit = item(lists.squares, furthest)


@step
def _furthest(lists: Lists, row: int) -> int:
    width = lists.groups.shape[1]
    furthest = row * width
    for at in range(furthest + 1, furthest + width):
        furthest = at if item(lists.squares, at) > item(lists.squares, furthest) else furthest
    return furthest


@kernel(allocates=False)
def place_rows(
    values: np.ndarray, columns: Any, starts: Any, weights: np.ndarray, groups: Groups, lists: Lists, wanted: np.ndarray
) -> None:
    """Move the rows to the groups wanted, whatever that costs."""
    for row in range(wanted.size):
        if item(wanted, row) != item(lists.labels, row):
            _move(values, columns, starts, row, np.float64(item(weights, row)), groups, lists, item(wanted, row))


@kernel(allocates=False)
def move_rows(
    values: np.ndarray, columns: Any, starts: Any, weights: np.ndarray, groups: Groups, lists: Lists
) -> float:
    """One pass, in which each row that gains by it moves to the cheapest group on its list. Returns the gain."""
    n, width = lists.groups.shape
    gained = 0.0
    for row in range(n):
        label, seen, weight = item(lists.labels, row), item(lists.seen, row), np.float64(item(weights, row))
        if item(groups.changed, label) > seen:
            put(lists.own, row, _square(values, columns, starts, row, groups, label))
        choice, cheapest = row * width, np.inf
        for at in range(row * width, (row + 1) * width):
            group = item(lists.groups, at)
            if group != label:
                if item(groups.changed, group) > seen:
                    put(lists.squares, at, _square(values, columns, starts, row, groups, group))
                cost = item(lists.squares, at) * item(groups.sizes, group) / (item(groups.sizes, group) + weight)
                if cost < cheapest:
                    choice, cheapest = at, cost
        put(lists.seen, row, item(groups.clock, 0))
        size = item(groups.sizes, label)
        if item(groups.counts, label) > 1 and size - weight > 1e-6 * size:
            saving = item(lists.own, row) * size / (size - weight)
            if cheapest < saving * (1 - 1e-5):
                group, gain = item(lists.groups, choice), weight * (saving - cheapest)
                _move(values, columns, starts, row, weight, groups, lists, group)
                put(lists.groups, choice, label)
                put(groups.gains, group, item(groups.gains, group) + gain)
                gained += gain
    return gained


@step
def _square(values: np.ndarray, columns: Any, starts: Any, row: int, groups: Groups, group: int) -> float:
    """From a row to a group's mean."""
    sums, d = groups.sums, groups.sums.shape[1]
    factor = -1 / item(groups.sizes, group) if item(groups.counts, group) else 0.0
    if columns is None:
        wide, narrow = repeat(0, sums.dtype, LANES), repeat(0, sums.dtype, SPAN)
        for column in range(0, d - LANES + 1, LANES):
            offset = multiply_add(load(sums, group * d + column, LANES), factor, load(values, row * d + column, LANES))
            wide = multiply_add(offset, offset, wide)
        for column in range(d & -LANES, d, SPAN):
            rest = multiply_add(load(sums, group * d + column, SPAN), factor, load(values, row * d + column, SPAN))
            narrow = multiply_add(rest, rest, narrow)
        return np.float64(total(wide) + total(narrow))
    first, last = item(starts, row), item(starts, row + 1)
    lengths = products = repeat(0, sums.dtype, SPAN)
    for cell in range(first, last, SPAN):
        stored = load_span(values, cell, last - cell)
        lengths = multiply_add(stored, stored, lengths)
        products = multiply_add(stored, gather(sums, group * d, load_span(columns, cell, last - cell)), products)
    square = total(lengths) + factor * (2 * total(products) + factor * item(groups.lengths, group))
    return square if square > 0 else 0.0


@step
def _move(
    values: np.ndarray, columns: Any, starts: Any, row: int, weight: float, groups: Groups, lists: Lists, new: int
) -> None:
    sums, d, now = groups.sums, groups.sums.shape[1], item(groups.clock, 0) + 1
    put(groups.clock, 0, now)
    for group, sign in ((item(lists.labels, row), -1), (new, 1)):
        if group < 0:
            continue
        put(groups.changed, group, now)
        put(groups.counts, group, item(groups.counts, group) + sign)
        put(groups.sizes, group, item(groups.sizes, group) + sign * weight)
        if columns is None:
            for column in range(0, d, SPAN):
                at = group * d + column
                store(sums, at, multiply_add(load(values, row * d + column, SPAN), sign * weight, load(sums, at, SPAN)))
        else:
            growth = 0.0
            for cell in range(item(starts, row), item(starts, row + 1)):
                at = group * d + item(columns, cell)
                before = np.float64(item(sums, at))
                put(sums, at, before + sign * weight * item(values, cell))
                growth += (item(sums, at) - before) * (item(sums, at) + before)
            put(groups.lengths, group, item(groups.lengths, group) + growth)
    put(lists.labels, row, new)
