"""Rows of numbers and categories, and their layout for the kernels."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from zentroid.blocks.source import MemoryBlocks
from zentroid.blocks.threads import map_threads
from zentroid.kernels.jit import readonly
from zentroid.kernels.mixture import TILE
from zentroid.kernels.simd import SPAN, padded
from zentroid.kernels.tiles import aligned_zeros

_BLOCK_CELLS = 2**17
_BLOCK_ROWS = (2048, 16384)
_MOST_BLOCKS = 64  # each returns a full set of statistics


@dataclass(frozen=True, eq=False)
class Data:
    """Make one with `Data.of`, and keep it for many fits: it lays out its rows only once."""

    numbers: np.ndarray  # (n, d) floats; NaN is missing
    codes: np.ndarray  # (n, c) integers from 0; -1 is missing, and so is a code past the last level
    levels: tuple[int, ...]
    weights: np.ndarray  # (n,)
    ratings: tuple[int, ...] = ()  # the columns of `codes` whose levels are in order

    @classmethod
    def of(
        cls,
        numbers: np.ndarray | None = None,
        codes: np.ndarray | None = None,
        levels: Iterable[int] = (),
        weights: np.ndarray | None = None,
        ratings: Iterable[int] = (),
    ) -> Self:
        n = max(len(part) for part in (numbers, codes) if part is not None)
        return cls(
            np.empty((n, 0)) if numbers is None else numbers,
            np.empty((n, 0), np.int32) if codes is None else codes,
            tuple(map(int, levels)),
            np.ones(n) if weights is None else weights,
            tuple(map(int, ratings)),
        )

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: np.ndarray | slice) -> "Data":
        return Data(self.numbers[rows], self.codes[rows], self.levels, self.weights[rows], self.ratings)

    @cached_property
    def parts(self) -> list[slice]:
        """The rows of each block. They do not depend on the number of threads, so neither do sums."""
        fewest, most = _BLOCK_ROWS
        rows = min(max(_BLOCK_CELLS // max(self.numbers.shape[1] + len(self.levels), 1), fewest), most)
        count = min(-(-len(self) // rows), _MOST_BLOCKS)
        count += count % 2 if count > 1 else 0
        step = padded(-(-len(self) // count), TILE) if count else 1
        return [slice(first, first + step) for first in range(0, max(len(self), 1), step)]

    @cached_property
    def blocks(self) -> MemoryBlocks["Block"]:
        return MemoryBlocks(map_threads(lambda part: Block.of(self.take(part)), self.parts))


class MissingCells(NamedTuple):
    """The missing numbers of a block, row by row."""

    numbers: np.ndarray
    rows: np.ndarray  # those with any
    row_starts: np.ndarray
    columns: np.ndarray
    tile_starts: np.ndarray
    places: np.ndarray  # within the tile


@dataclass(frozen=True, eq=False)
class Block:
    """Rows as the kernels read them. The last tile is filled with copies of the last row that weigh nothing."""

    count: int
    tiles: np.ndarray  # (tiles, d, TILE)
    slots: np.ndarray  # (rows, c): SPAN times the level's place among all levels; missing ones come last
    weights: np.ndarray
    complete: bool  # no number is missing

    @classmethod
    def of(cls, data: Data) -> Self:
        (n, d), size = data.numbers.shape, padded(len(data), TILE)
        whole, rest = divmod(n, TILE)
        tiles = aligned_zeros(size * d, np.float64).reshape(size // TILE, d, TILE)
        tiles[:whole] = data.numbers[: n - rest].reshape(whole, TILE, d).transpose(0, 2, 1)
        if rest:
            tiles[whole] = data.numbers[np.minimum(np.arange(n - rest, size), n - 1)].T
        slots = np.full((size, len(data.levels)), SPAN * sum(data.levels), np.int32)
        if data.levels:
            levels = np.array(data.levels, np.int32)
            known = (data.codes >= 0) & (data.codes < levels)
            places = data.codes + (np.cumsum(levels, dtype=np.int32) - levels)
            np.copyto(slots[:n], SPAN * places, where=known)
        weights = np.zeros(size)
        weights[:n] = data.weights
        return cls(n, readonly(tiles), readonly(slots), readonly(weights), not np.isnan(tiles).any())

    @cached_property
    def missing(self) -> MissingCells | None:
        if self.complete:
            return None
        numbers = np.ascontiguousarray(self.tiles.transpose(0, 2, 1).reshape(len(self.weights), -1))
        rows, columns = np.divmod(np.flatnonzero(np.isnan(numbers)), numbers.shape[1])
        incomplete, row_starts = np.unique(rows, return_index=True)
        tile_starts = np.searchsorted(rows, TILE * np.arange(len(self.tiles) + 1))
        places = columns * TILE + rows % TILE
        return MissingCells(numbers, incomplete, np.append(row_starts, len(rows)), columns, tile_starts, places)
