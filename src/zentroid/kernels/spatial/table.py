"""The square table of all distances. Its rows are padded with infinity to whole vectors."""

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, bits, lane_of, load, lowest_bit, repeat, sqrt, store, where
from zentroid.kernels.spatial.norms import Norm, add_gaps


@kernel(allocates=False)
def fill_table(tiles: np.ndarray, rows: np.ndarray, norm: Norm, root: bool, table: np.ndarray) -> None:
    """The reduced distances, or their roots, from some rows to all tiled rows. They round as SciPy's do."""
    columns = tiles.shape[1]
    for tile in range(len(tiles)):
        for row in range(len(rows)):
            sums = repeat(0, tiles.dtype, LANES)
            for column in range(columns):
                gaps = load(tiles, (tile * columns + column) * LANES, LANES) - rows[row, column]
                sums = sums + gaps * gaps if norm is None else add_gaps(sums, gaps, norm)
            store(table, row * table.shape[1] + tile * LANES, sqrt(sums) if root else sums)


@kernel(allocates=False)
def lowest_in_rows(table: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    """Each row's few lowest values, ascending, and where they stand. The table is left as it was."""
    for row in range(len(table)):
        for rank in range(columns.shape[1]):
            column = first_lowest(table, row)
            columns[row, rank], values[row, rank], table[row, column] = column, table[row, column], np.inf
        for rank in range(columns.shape[1]):
            table[row, columns[row, rank]] = values[row, rank]


@step
def first_lowest(table: np.ndarray, row: int) -> int:
    """The first column with a row's lowest value."""
    start, stop = row * table.shape[1], (row + 1) * table.shape[1]
    lows = load(table, start, LANES)
    for offset in range(start + LANES, stop, LANES):
        values = load(table, offset, LANES)
        lows = where(values < lows, values, lows)
    lowest = lane_of(lows, 0)
    while bits(lows < lowest):
        lowest = lane_of(lows, lowest_bit(bits(lows < lowest)))
    for offset in range(start, stop, LANES):
        lanes = bits(load(table, offset, LANES) <= lowest)
        if lanes:
            return offset - start + lowest_bit(lanes)
    return 0
