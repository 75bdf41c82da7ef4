"""Tables of distances. Their rows are padded with infinity to whole vectors."""

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, bits, lane_of, load, lowest_bit, padded, repeat, sqrt, store, where
from zentroid.kernels.spatial.norms import Norm, add_gaps


def empty_table(rows: int, columns: int) -> np.ndarray:
    """Room for a padded table. It starts on a cache line, like `aligned_zeros`, but is not cleared first."""
    width = padded(columns, LANES)
    spare = np.empty(rows * width + 8)
    return spare[-spare.__array_interface__["data"][0] % 64 // 8 :][: rows * width].reshape(rows, width)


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
def fill_gower(tiles: np.ndarray, rows: np.ndarray, scales: np.ndarray, weights: np.ndarray, table: np.ndarray) -> None:
    """Gower's distances from some rows to all tiled rows. A column counts where neither value is NaN."""
    columns = tiles.shape[1]
    for tile in range(len(tiles)):
        for row in range(len(rows)):
            sums = counted = repeat(0, tiles.dtype, LANES)
            for column in range(columns):
                weight = weights[column]
                offsets = load(tiles, (tile * columns + column) * LANES, LANES) - rows[row, column]
                sizes = where(offsets < 0, 0 - offsets, offsets) * scales[column]
                present = sizes > -1  # false for NaN
                sums = where(present, sums + where(sizes < 1, sizes, 1) * weight, sums)
                counted = where(present, counted + weight, counted)
            store(table, row * table.shape[1] + tile * LANES, where(counted > 0, sums / counted, 1))


@kernel(allocates=False)
def lowest_in_rows(table: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    """Each row's k lowest values, ascending, and where they stand. Of equal ones the first counts.

    A row is dealt into at least k hands, and no value above the largest of their minima can be among the k lowest.
    The few that remain are sorted by insertion.
    """
    width, last = table.shape[1], values.shape[1] - 1
    hands = min((last // LANES + 1) * LANES, width)
    for row in range(len(table)):
        start, bound, count = row * width, 0.0, 0
        for hand in range(0, hands, LANES):
            lows = load(table, start + hand, LANES)
            for offset in range(start + hand + hands, start + width, hands):
                offered = load(table, offset, LANES)
                lows = where(offered < lows, offered, lows)
            while bits(lows > bound):
                bound = lane_of(lows, lowest_bit(bits(lows > bound)))
        for first in range(0, width, LANES):
            offered = load(table, start + first, LANES)
            lanes = bits(offered <= bound) if count <= last else bits(offered < bound)
            while lanes:
                column = first + lowest_bit(lanes)
                lanes &= lanes - 1
                value, rank = table[row, np.uintp(column)], min(count, last)
                if count > last and value >= bound:
                    continue
                while rank and values[row, np.uintp(rank - 1)] > value:
                    here, above = np.uintp(rank), np.uintp(rank - 1)
                    values[row, here], columns[row, here] = values[row, above], columns[row, above]
                    rank -= 1
                values[row, np.uintp(rank)], columns[row, np.uintp(rank)] = value, column
                count += 1
                if count > last:
                    bound = values[row, np.uintp(last)]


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
