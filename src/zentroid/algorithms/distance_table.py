"""All distances at once, for small tables and for the methods that need them."""

from contextlib import nullcontext

import numpy as np

from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import Pairwise, Points, Space
from zentroid.blocks.threads import map_threads, serially
from zentroid.kernels.jit import readonly
from zentroid.kernels.simd import LANES, padded
from zentroid.kernels.spatial.table import fill_table
from zentroid.kernels.tiles import as_tiles

SMALL_ROWS = 1000  # up to here every method works on this table, and breaks ties as SciPy and scikit-learn do

_BAND = 64  # rows filled by one task
_SERIAL_WORK = 2**22  # below this, starting threads costs more than it saves


def distance_table(space: Space) -> np.ndarray:
    """A new symmetric table. Its diagonal, and the padding on its right, are infinite."""
    if not isinstance(space, Points):
        return _mirrored(space)
    n, columns = space.rows.shape
    table, tiles, root = _allocate(n), as_tiles(space.rows), space.metric == "euclidean"
    band = n if n * n * (columns + 8) < _SERIAL_WORK else _BAND

    def fill(start: int) -> None:
        part = table[start : start + band]
        fill_table(tiles, readonly(space.rows[start : start + band]), space.norm, root, part)
        if not root:
            part[:] = space.restore(part)

    map_threads(fill, range(0, n, band))
    return _closed(table)


def _mirrored(space: Pairwise) -> np.ndarray:
    """Measures above the diagonal only."""
    n = len(space)
    table, below = _allocate(n), np.tri(_BAND, dtype=bool)

    def fill(start: int) -> None:
        rows = slice(start, min(start + _BAND, n))
        block, size = space.measure(rows, start), rows.stop - start
        table[rows, start:n] = block
        table[rows.stop :, rows] = block[:, size:].T
        np.copyto(table[rows, rows], block[:, :size].T, where=below[:size, :size])

    with nullcontext() if n > SMALL_ROWS else serially():
        map_threads(fill, range(0, n, _BAND))
    return _closed(table)


def _allocate(n: int) -> np.ndarray:
    require_memory_for_pairs(n)
    width = padded(n, LANES)
    spare = np.empty(n * width + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: n * width].reshape(n, width)


def _closed(table: np.ndarray) -> np.ndarray:
    table[:, len(table) :] = table.ravel()[:: table.shape[1] + 1] = np.inf
    return table
