"""A table as the analysis sees it: rows in memory to decide on, and a way to visit all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from zentroid.analysis.audit.screen import Rows, Screen
from zentroid.blocks.source import Blocks
from zentroid.table import Part, Table

Outcome = TypeVar("Outcome")
Parts = Blocks[tuple[int, Part]]  # numbered, so that each part draws its own random rows

_SAMPLING = 7919
_FEWEST_ROWS, _MOST_ROWS = 2000, 300_000
_MOST_CELLS = 20_000_000
_BYTES_PER_CELL = 600  # of the budget: the sample is copied several times, beside the libraries and two parts


@dataclass(frozen=True)
class TableSample:
    frame: pl.DataFrame
    positions: np.ndarray | None  # in the table; None where the sample is the whole table
    starts: np.ndarray  # where each part begins in the table

    @classmethod
    def draw(cls, table: Table, parts: Parts, memory: int, seed: int) -> "TableSample":
        rows = max(
            min(_MOST_ROWS, min(_MOST_CELLS, memory // _BYTES_PER_CELL) // max(len(table.columns), 1)), _FEWEST_ROWS
        )
        share = 1 if len(parts) == 1 else rows / max(table.rows, 1)
        frames, picks, heights = zip(*parts.map(partial(_draw, share, seed)), strict=True)
        frame, starts = pl.concat(frames, how="vertical_relaxed"), np.cumsum(heights) - heights
        if share >= 1:
            return cls(frame, None, starts)
        return cls(frame.rechunk(), np.concatenate([p + s for p, s in zip(picks, starts, strict=True)]), starts)

    def within_cells(self, width: int, seed: int) -> "TableSample":
        """Thinned where its rows would take too much memory at this width, as they may with a coordinate per level."""
        rows = max(_MOST_CELLS // width, _FEWEST_ROWS)
        if self.frame.height <= rows:
            return self
        picks = np.sort(np.random.default_rng([seed, _SAMPLING]).choice(self.frame.height, rows, replace=False))
        return TableSample(self.frame[picks], picks if self.positions is None else self.positions[picks], self.starts)


@dataclass(frozen=True)
class ScreenedTable:
    sample: TableSample
    screen: Screen
    rows: Rows  # the sample's, in canonical order
    parts: Parts

    @property
    def is_whole(self) -> bool:
        return self.sample.positions is None

    def visit(self, function: Callable[[Rows], Outcome]) -> list[Outcome]:
        """The function's outcome on each part of the table."""
        return [function(self.rows)] if self.is_whole else self.parts.map(partial(_screened, self.screen, function))

    def derive(self, function: Callable[[Rows], Outcome]) -> Blocks[Outcome]:
        return self.parts.derive(partial(_screened, self.screen, function))

    def identify(self, row: int) -> str:
        """A sample row's key, "?" where that is blank, and its number in a table without keys."""
        found = self.rows.identify(row)
        if isinstance(found, str):
            return found
        if self.screen.key is not None:
            return "?"
        return str(1 + (found if self.sample.positions is None else self.sample.positions[found]))


def _draw(share: float, seed: int, numbered: tuple[int, Part]) -> tuple[pl.DataFrame, np.ndarray, int]:
    frame = numbered[1].read()
    if share >= 1:
        return frame, np.empty(0, int), frame.height
    # A stream of its own: the plain seed's would pick by the very numbers that a simulated table was made from.
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_SAMPLING, numbered[0])))
    picks = np.flatnonzero(rng.random(frame.height) < share)
    return frame[picks], picks, frame.height


def _screened(screen: Screen, function: Callable[[Rows], Outcome], numbered: tuple[int, Part]) -> Outcome:
    return function(screen.read(numbered[1].read()))
