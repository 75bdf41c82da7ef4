"""The swaps of FasterPAM (Schubert and Rousseeuw 2021) on a table with a column of distances for each candidate.

A vector holds one row's distances to a batch of LANES candidates, so every sum runs over the rows in their order,
whatever the processor.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, bits, item, lane_of, load, lowest_bit, put, repeat, store, where

LEAST_GAIN = 1e-10  # the share of the loss that a swap has to save; less could be rounding


class Assignment(NamedTuple):
    """Per row: its weight, its nearest medoid, and the distances to that one and to the second nearest."""

    weights: np.ndarray
    labels: np.ndarray
    nearest: np.ndarray
    second: np.ndarray


@kernel(allocates=False)
def add_swap_changes(batch: np.ndarray, assignment: Assignment, changes: np.ndarray) -> None:
    """Add these rows' part to `changes` (k + 1, candidate). A swap for medoid i changes the loss by entries i and k."""
    weights, labels, nearest, second = assignment
    shared = repeat(0, np.float64, LANES)
    for row in range(len(batch)):
        offered, weight, low, high = load(batch, row * LANES, LANES), weights[row], nearest[row], second[row]
        if_kept = where(offered < low, offered, low)
        if_removed = where(offered < high, offered, high)  # the row's own medoid, that is
        shared = shared + (if_kept - low) * weight
        at = labels[row] * LANES
        store(changes, at, load(changes, at, LANES) + (if_removed - if_kept) * weight)
    at = changes.size - LANES
    store(changes, at, load(changes, at, LANES) + shared)


@kernel(allocates=False)
def swap_until_stable(
    table: np.ndarray, medoids: np.ndarray, to_medoids: np.ndarray, assignment: Assignment, changes: np.ndarray
) -> float:
    """Swap `medoids`, which number candidates, for other candidates until no swap helps, and return the loss.

    The table has the shape (batch, row, candidate in the batch), and the best swap of each batch is made at once.
    `to_medoids` (row, medoid) starts as zeros and `second` as infinite; `changes` is room for one batch's.
    """
    k, batches = len(medoids), len(table)
    loss, batch, idle = _reassign(table, medoids, np.intp(0), k, to_medoids, assignment), 0, 0
    while idle < batches:
        for medoid in range(k + 1):
            store(changes, medoid * LANES, repeat(0, np.float64, LANES))
        add_swap_changes(table[batch], assignment, changes)
        best, leaving, entering = -LEAST_GAIN * loss, -1, 0
        for medoid in range(k):
            totals = load(changes, medoid * LANES, LANES) + load(changes, k * LANES, LANES)
            while bits(totals < best):
                lane = lowest_bit(bits(totals < best))
                best, leaving, entering = lane_of(totals, lane), medoid, batch * LANES + lane
        if leaving < 0:
            idle += 1
        else:
            medoids[leaving] = entering
            loss, idle = _reassign(table, medoids, leaving, leaving + 1, to_medoids, assignment), 0
        batch = (batch + 1) % batches
    return loss


@step
def _reassign(
    table: np.ndarray, medoids: np.ndarray, first: int, stop: int, to_medoids: np.ndarray, assignment: Assignment
) -> float:
    """Bring the assignment up to date after the medoids from `first` to `stop` have moved, and return the loss."""
    weights, labels, nearest, second = assignment
    loss, k = 0.0, len(medoids)
    for row in range(len(labels)):
        label, low, high = labels[row], nearest[row], second[row]
        lost = item(to_medoids, row * k + first) <= high  # one of the two nearest has left, so any other may follow
        for medoid in range(first, stop):
            batch, lane = divmod(np.uintp(item(medoids, medoid)), np.uintp(LANES))
            put(to_medoids, row * k + medoid, table[batch, row, lane])
        if lost:
            low = high = np.inf
        for medoid in range(0 if lost else first, k if lost else stop):
            distance = item(to_medoids, row * k + medoid)
            larger, label = distance if distance > low else low, medoid if distance < low else label
            low, high = distance if distance < low else low, larger if larger < high else high
        labels[row], nearest[row], second[row] = label, low, high
        loss += weights[row] * low
    return loss
