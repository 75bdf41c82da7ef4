"""Mean distances from rows to groups, for several labelings in one pass over the distances."""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import LANES, convert, load, multiply_add, repeat, sqrt, store
from zentroid.kernels.tiles import squares_to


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
            for row in range(edges[run], edges[run + 1]):
                distances = multiply_add(sqrt(squares_to(tiles, tile, rows, row)), weights[np.uintp(row)], distances)
            wide = convert(distances, np.float64)
            for labeling in range(groups.shape[1]):
                at = (tile * sums.shape[1] + groups[run, labeling]) * LANES
                store(sums, at, load(sums, at, LANES) + wide)
