"""Mean distances from rows to groups, for several labelings in one pass over the distances."""

from typing import Any, NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, convert, item, load, multiply_add, repeat, sqrt, store
from zentroid.kernels.tiles import squares_to, squares_to_four


class Runs(NamedTuple):
    """Rows sorted into short runs that share their group in every labeling."""

    rows: np.ndarray
    weights: np.ndarray
    edges: np.ndarray  # where each run starts, and the last ends
    groups: np.ndarray  # per run and labeling; no two labelings share a number


@kernel(allocates=False)
def sum_distances(tiles: np.ndarray, runs: Runs, sums: np.ndarray) -> None:
    """Add to `sums` (tiles, groups, LANES) the weighted distances from each tiled row to each group's rows."""
    rows, weights, edges, groups = runs
    for run in range(groups.shape[0]):
        for tile in range(tiles.shape[0]):
            distances = repeat(0, tiles.dtype, LANES)
            first, last = edges[run], edges[run + 1]
            for row in range(first, last - 3, 4):
                distances = distances + _four_distances(tiles, tile, rows, weights, row)
            for row in range(last - (last - first) % 4, last):
                distances = multiply_add(sqrt(squares_to(tiles, tile, rows, row)), item(weights, row), distances)
            wide = convert(distances, np.float64)
            for labeling in range(groups.shape[1]):
                at = (tile * sums.shape[1] + groups[run, labeling]) * LANES
                store(sums, at, load(sums, at, LANES) + wide)


@kernel(allocates=False)
def add_to_groups(table: np.ndarray, weights: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> None:
    """Add each weighted row of a table LANES wide to the `sums` of its `groups`, of which it has one per labeling."""
    for row in range(len(table)):
        distances = load(table, row * LANES, LANES) * weights[row]
        for labeling in range(groups.shape[1]):
            at = groups[row, labeling] * LANES
            store(sums, at, load(sums, at, LANES) + distances)


@step
def _four_distances(tiles: np.ndarray, tile: int, rows: np.ndarray, weights: np.ndarray, row: int) -> Any:
    """The weighted distances from a tile to four rows, added up."""
    a, b, c, e = squares_to_four(tiles, tile, rows, (row, row + 1, row + 2, row + 3))
    near = multiply_add(sqrt(a), item(weights, row), sqrt(b) * item(weights, row + 1))
    return near + multiply_add(sqrt(c), item(weights, row + 2), sqrt(e) * item(weights, row + 3))
