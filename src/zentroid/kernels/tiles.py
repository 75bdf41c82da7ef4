"""Rows laid out so that one vector holds one column of LANES rows."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import LANES, lane_of, load, multiply_add, padded, repeat, sqrt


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


@step
def squares_to(tiles: np.ndarray, tile: int, points: np.ndarray, point: int) -> Any:
    """The squared distances from the rows of a tile to one point."""
    d = tiles.shape[1]
    squares = repeat(0, tiles.dtype, LANES)
    for column in range(d):
        offset = load(tiles, (tile * d + column) * LANES, LANES) - points[np.uintp(point), column]
        squares = multiply_add(offset, offset, squares)
    return squares


@kernel(allocates=False)
def fill_distances(tiles: np.ndarray, points: np.ndarray, distances: np.ndarray) -> None:
    """`distances` has a row per tiled row and a column per point."""
    for tile in range(tiles.shape[0]):
        for point in range(points.shape[0]):
            lengths = sqrt(squares_to(tiles, tile, points, point))
            for lane in range(min(LANES, distances.shape[0] - tile * LANES)):
                distances[np.uintp(tile * LANES + lane), np.uintp(point)] = lane_of(lengths, lane)
