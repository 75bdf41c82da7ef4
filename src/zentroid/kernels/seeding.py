"""Greedy k-means++ (Arthur and Vassilvitskii 2007) on a table that fits the cache."""

from typing import Any

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, item, load, multiply_add, put, repeat, store, total, where
from zentroid.kernels.tiles import Table, squares_to


@kernel(allocates=False)
def seed(table: Table, draws: np.ndarray, first: int, last: int, closest: np.ndarray, chosen: np.ndarray) -> None:
    """Choose rows for the centres first to last, counted through all starts. `draws` is (starts, k, candidates).

    `closest` carries each row's squared distance from the start's centres so far.
    """
    rows, tiles, _ = table
    _, k, candidates = draws.shape
    for center in range(first, last):
        opening = center % k == 0
        for at in range(0, closest.size if opening else 0, LANES):
            store(closest, at, repeat(1, rows.dtype, LANES))
        row = best_candidate(table, closest, draws, center * candidates, np.intp(1) if opening else candidates)
        put(chosen, center, row)
        for tile in range(tiles.shape[0]):
            squares, before = squares_to(tiles, tile, rows, row), load(closest, tile * LANES, LANES)
            store(closest, tile * LANES, squares if opening else where(squares < before, squares, before))


@step
def best_candidate(table: Table, closest: np.ndarray, draws: np.ndarray, at: int, count: Any) -> Any:
    """Of `count` rows drawn by weight times `closest`, the one that would help most as a further centre."""
    rows, tiles, weights = table
    mass = repeat(0, rows.dtype, LANES)
    for row in range(0, weights.size, LANES):
        mass = multiply_add(load(weights, row, LANES), load(closest, row, LANES), mass)
    best, lowest = np.intp(0), np.inf
    for draw in range(at, at + count):
        candidate, potential = _draw(weights, closest, item(draws, draw) * total(mass)), repeat(0, rows.dtype, LANES)
        for tile in range(tiles.shape[0] if count > 1 else 0):
            squares, before = squares_to(tiles, tile, rows, candidate), load(closest, tile * LANES, LANES)
            nearer = where(squares < before, squares, before)
            potential = multiply_add(nearer, load(weights, tile * LANES, LANES), potential)
        if total(potential) < lowest:
            best, lowest = candidate, total(potential)
    return best


@step
def _draw(weights: np.ndarray, squares: np.ndarray, target: float) -> int:
    """The row at which the running sum of weight times square passes the target."""
    at = 0
    while at + LANES < weights.size:
        mass = total(load(weights, at, LANES) * load(squares, at, LANES))
        if mass > target:
            break
        target -= mass
        at += LANES
    row = at
    while row + 1 < at + LANES and item(weights, row + 1) > 0:
        target -= item(weights, row) * item(squares, row)
        if target < 0:
            break
        row += 1
    return row
