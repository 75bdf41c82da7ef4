"""Every pair measured: all at once for small tables and the methods that need it, or else a band at a time."""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import BLOCK_CELLS, Pairwise, Points, Space
from zentroid.blocks.threads import Outcome, map_threads, serially
from zentroid.kernels.simd import LANES
from zentroid.kernels.spatial.table import empty_table, lowest_in_rows

SMALL_ROWS = 1000  # up to here every method works on this table, and hierarchies break ties as SciPy does
CACHED_CELLS = 2**17  # distances that fit a core's cache

_FEW = 128  # lowest values of a row that are quicker to sort by insertion than by NumPy
_BAND = 64  # rows filled by one task
_SERIAL_WORK = 2**22  # below this, starting threads costs more than it saves


def distance_table(space: Space) -> np.ndarray:
    """A new symmetric table. Its diagonal, and the padding on its right, are infinite."""
    require_memory_for_pairs(len(space))
    table = table_between(space, space) if isinstance(space, Points) else _mirrored(space)
    table[:, len(table) :] = table.ravel()[:: table.shape[1] + 1] = np.inf
    return table


def table_between(queries: Space, space: Space) -> np.ndarray:
    """A padded row of distances for each of the queries."""
    table = empty_table(len(queries), len(space))
    map_bands(lambda rows: queries[rows].distances_to(space, table[rows]), len(queries), space)
    return table


def map_bands(function: Callable[[slice], Outcome], count: int, space: Space) -> list[Outcome]:
    """Cut `count` rows into bands whose distances to the space stay in the cache, and map them on threads."""
    work = count * len(space) * (space.columns + 8)
    band = count if work < _SERIAL_WORK else max(CACHED_CELLS // (len(space) + LANES), 16)
    return map_threads(function, [slice(start, min(start + band, count)) for start in range(0, count, max(band, 1))])


def lowest(table: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's k lowest entries, ascending. Of equal ones the first counts."""
    if k > _FEW:
        columns = np.argsort(table, axis=1, kind="stable")[:, :k].copy()
        return columns, np.take_along_axis(table, columns, axis=1)
    columns, values = np.empty((len(table), k), np.intp), np.empty((len(table), k))
    if k:
        lowest_in_rows(table, columns, values)
    return columns, values


def kth_lowest(table: np.ndarray, k: int) -> np.ndarray:
    """Each row's k-th lowest entry, counted from 1; zero for k = 0."""
    if k <= _FEW // 4:  # a partition need not sort, and so pays sooner
        return lowest(table, k)[1][:, -1].copy() if k else np.zeros(len(table))
    bands = np.array_split(table, table.size // BLOCK_CELLS + 1)
    return np.concatenate([np.partition(band, k - 1, axis=1)[:, k - 1].copy() for band in bands])


def _mirrored(space: Pairwise) -> np.ndarray:
    """Measures above the diagonal only."""
    n = len(space)
    table, below = empty_table(n, n), np.tri(_BAND, dtype=bool)

    def fill(start: int) -> None:
        rows = slice(start, min(start + _BAND, n))
        block, size = space.measure(space.rows[rows], space.rows[start:]), rows.stop - start
        table[rows, start:n] = block
        table[rows.stop :, rows] = block[:, size:].T
        np.copyto(table[rows, rows], block[:, :size].T, where=below[:size, :size])

    with nullcontext() if n > SMALL_ROWS else serially():
        map_threads(fill, range(0, n, _BAND))
    return table
