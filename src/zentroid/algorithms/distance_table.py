"""All distances at once, for small tables and for the methods that need them."""

from contextlib import nullcontext

import numpy as np

from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import BLOCK_CELLS, Pairwise, Points, Space
from zentroid.blocks.threads import map_threads, serially
from zentroid.kernels.jit import readonly
from zentroid.kernels.simd import LANES, padded
from zentroid.kernels.spatial.table import fill_table, lowest_in_rows
from zentroid.kernels.tiles import as_tiles

SMALL_ROWS = 1000  # up to here every method works on this table, and breaks ties as SciPy and scikit-learn do

_FEW = 32  # lowest values of a row that are quicker to pick one by one than to partition
_BAND = 64  # rows filled by one task
_SERIAL_WORK = 2**22  # below this, starting threads costs more than it saves


def distance_table(space: Space) -> np.ndarray:
    """A new symmetric table. Its diagonal, and the padding on its right, are infinite."""
    table = table_between(space, space) if isinstance(space, Points) else _mirrored(space)
    table[:, len(table) :] = table.ravel()[:: table.shape[1] + 1] = np.inf
    return table


def table_between(points: Points, space: Points) -> np.ndarray:
    """A padded row of distances for each of the points."""
    table, tiles, root = _allocate(len(points), len(space)), as_tiles(space.rows), space.metric == "euclidean"
    band = len(table) if table.size * (space.rows.shape[1] + 8) < _SERIAL_WORK else _BAND

    def fill(start: int) -> None:
        part = table[start : start + band]
        fill_table(tiles, readonly(points.rows[start : start + band]), space.norm, root, part)
        if not root:
            part[:] = space.restore(part)
        part[:, len(space) :] = np.inf

    map_threads(fill, range(0, len(table), band))
    return table


def lowest(table: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's k lowest entries, ascending. Of equal ones the first counts."""
    columns, values = np.empty((len(table), k), np.intp), np.empty((len(table), k))
    lowest_in_rows(table, columns, values)
    return columns, values


def cores_in(table: np.ndarray, min_samples: int) -> np.ndarray:
    """The core distances, from a `distance_table`."""
    others = min_samples - 1
    if others <= _FEW:
        return lowest(table, others)[1][:, -1] if others else np.zeros(len(table))
    bands = np.array_split(table, table.size // BLOCK_CELLS + 1)
    return np.concatenate([np.partition(band, others - 1, axis=1)[:, others - 1].copy() for band in bands])


def _mirrored(space: Pairwise) -> np.ndarray:
    """Measures above the diagonal only."""
    n = len(space)
    table, below = _allocate(n, n), np.tri(_BAND, dtype=bool)

    def fill(start: int) -> None:
        rows = slice(start, min(start + _BAND, n))
        block, size = space.measure(rows, start), rows.stop - start
        table[rows, start:n] = block
        table[rows.stop :, rows] = block[:, size:].T
        np.copyto(table[rows, rows], block[:, :size].T, where=below[:size, :size])

    with nullcontext() if n > SMALL_ROWS else serially():
        map_threads(fill, range(0, n, _BAND))
    return table


def _allocate(rows: int, columns: int) -> np.ndarray:
    """Starts on a cache line, like `aligned_zeros`, but is not cleared first."""
    require_memory_for_pairs(rows)
    width = padded(columns, LANES)
    spare = np.empty(rows * width + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: rows * width].reshape(rows, width)
