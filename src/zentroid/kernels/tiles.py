"""Rows laid out so that one vector holds one column of LANES rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import (
    LANES,
    SPAN,
    STRIP,
    WIDE,
    convert,
    gather,
    item,
    join,
    lane_of,
    load,
    load_span,
    load_strided,
    multiply_add,
    padded,
    pick,
    put,
    repeat,
    sqrt,
    store,
    where,
)


class Table(NamedTuple):
    rows: np.ndarray  # columns padded to a multiple of SPAN
    tiles: np.ndarray
    weights: np.ndarray  # padded to whole tiles with zeros


def aligned_zeros(count: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line: a vector that straddles two lines takes twice as long to load."""
    spare = np.zeros(count + 64, dtype)
    skip = -spare.__array_interface__["data"][0] % 64 // spare.itemsize
    return spare[skip : skip + count]


def as_tiles(X: np.ndarray) -> np.ndarray:
    """The rows in the shape (tiles, columns, LANES), padded with zeros."""
    n, d = X.shape
    tiles = aligned_zeros(padded(n, LANES) * d, X.dtype).reshape(-1, d, LANES)
    whole, rest = divmod(n, LANES)
    tiles[:whole] = X[: n - rest].reshape(whole, LANES, d).transpose(0, 2, 1)
    tiles[whole:, :, :rest] = X[n - rest :].T
    return tiles


@kernel(allocates=False)
def pack(X: np.ndarray, order: np.ndarray, origin: np.ndarray, rows: np.ndarray) -> float:
    """Fill the padded `rows` with those in `order`, less the origin and over the largest offset, which is returned."""
    d, scale = X.shape[1], 0.0
    largest = repeat(0, np.float64, SPAN)
    for row in range(order.size):
        for column in range(0, d, SPAN):
            offset = _offset(X, item(order, row), column, origin)
            largest = where(offset > largest, offset, where(0 - offset > largest, 0 - offset, largest))
    for lane in range(SPAN):
        scale = max(scale, lane_of(largest, lane))
    scale = scale if scale > 1e-300 else 1.0
    for row in range(order.size):
        for column in range(0, d, SPAN):
            values = convert(_offset(X, item(order, row), column, origin) * (1 / scale), rows.dtype)
            store(rows, row * rows.shape[1] + column, values)
    return scale


@step
def _offset(X: np.ndarray, row: int, column: int, origin: np.ndarray) -> Any:
    d = X.shape[1]
    return convert(load_span(X, row * d + column, d - column), np.float64) - load_span(origin, column, d - column)


@step
def squares_to(tiles: np.ndarray, tile: int, points: np.ndarray, point: int) -> Any:
    """The squared distances from the rows of a tile to one point."""
    at, point_at = tile * tiles.shape[1] * LANES, point * points.shape[1]
    if WIDE:
        return _strip_squares(tiles, at, points, point_at)
    return join(_strip_squares(tiles, at, points, point_at), _strip_squares(tiles, at + STRIP, points, point_at))


@step
def _strip_squares(tiles: np.ndarray, at: int, points: np.ndarray, point_at: int) -> Any:
    d = tiles.shape[1]
    a = b = c = e = repeat(0, tiles.dtype, STRIP)
    for column in range(0, d - 3, 4):  # four sums, so that none waits for the last
        a = _add_square(tiles, at, points, point_at, column, a)
        b = _add_square(tiles, at, points, point_at, column + 1, b)
        c = _add_square(tiles, at, points, point_at, column + 2, c)
        e = _add_square(tiles, at, points, point_at, column + 3, e)
    if d > 3:
        a = (a + b) + (c + e)
    for column in range(d & -4, d):
        a = _add_square(tiles, at, points, point_at, column, a)
    return a


@step
def _add_square(tiles: np.ndarray, at: int, points: np.ndarray, point_at: int, column: int, squares: Any) -> Any:
    offset = load(tiles, at + column * LANES, STRIP) - item(points, point_at + column)
    return multiply_add(offset, offset, squares)


@step
def squares_to_four(tiles: np.ndarray, tile: int, points: np.ndarray, chosen: tuple[int, int, int, int]) -> Any:
    """The squared distances from the rows of a tile to four points, which share each load from the tile."""
    at = tile * tiles.shape[1] * LANES
    low = _strip_to_four(tiles, at, points, chosen)
    if WIDE:
        return low
    high = _strip_to_four(tiles, at + STRIP, points, chosen)
    return join(low[0], high[0]), join(low[1], high[1]), join(low[2], high[2]), join(low[3], high[3])


@step
def _strip_to_four(tiles: np.ndarray, at: int, points: np.ndarray, chosen: tuple[int, int, int, int]) -> Any:
    width = points.shape[1]
    a = b = c = e = repeat(0, tiles.dtype, STRIP)
    for column in range(tiles.shape[1]):
        values = load(tiles, at + column * LANES, STRIP)
        to_a, to_b = (
            values - item(points, chosen[0] * width + column),
            values - item(points, chosen[1] * width + column),
        )
        to_c, to_e = (
            values - item(points, chosen[2] * width + column),
            values - item(points, chosen[3] * width + column),
        )
        a, b = multiply_add(to_a, to_a, a), multiply_add(to_b, to_b, b)
        c, e = multiply_add(to_c, to_c, c), multiply_add(to_e, to_e, e)
    return a, b, c, e


@step
def look_up(table: np.ndarray, places: Any) -> Any:
    """A value per lane from a table that is padded to a multiple of LANES."""
    if not WIDE:
        return gather(table, 0, places)
    found = pick(table, 0, places)
    for at in range(LANES, table.size, LANES):
        found = where(places < at, found, pick(table, at, places))
    return found


@kernel(allocates=False)
def fill_distances(
    tiles: np.ndarray, points: np.ndarray, by_point: np.ndarray, distances: np.ndarray, root: bool
) -> None:
    """`distances` has a row per tiled row and a column per point; `by_point` has room for SPAN vectors."""
    n, k = distances.shape
    for tile in range(tiles.shape[0]):
        for first in range(0, k, SPAN):
            for point in range(first, min(first + SPAN, k), 4):
                last = k - 1
                chosen = point, min(point + 1, last), min(point + 2, last), min(point + 3, last)
                for place, squares in enumerate(squares_to_four(tiles, tile, points, chosen)):
                    store(by_point, (point - first + place) * LANES, sqrt(squares) if root else squares)
            for lane in range(min(LANES, n - tile * LANES)):
                at = (tile * LANES + lane) * k + first
                if first + SPAN <= k:
                    store(distances, at, load_strided(by_point, lane, LANES, SPAN))
                else:
                    for point in range(k - first):
                        put(distances, at + point, item(by_point, point * LANES + lane))
