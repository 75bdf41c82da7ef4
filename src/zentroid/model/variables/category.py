"""Levels without an order, such as a region or a kind of contract."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import polars as pl

from zentroid.model.histogram import Histogram
from zentroid.model.variables.algebra import ARRAYS, Algebra
from zentroid.model.variables.levels import Nominal, cell_texts, level_key, looked_up

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term

OTHER = "(other)"  # the name of the level that pools the rare ones


class Category(Nominal, frozen=True, kw_only=True, tag="category"):
    """A coordinate per level. Rows of different levels lie 2 apart, as those on either side of a z-score's mean do."""

    levels: tuple[str, ...]  # as the table spells them; rare ones are not listed, since they could point at a person
    labels: tuple[str, ...] = ()  # of the levels, where those are codes that the file has labelled
    has_other: bool = False  # one more level takes all that are not listed; without it, they count as missing
    no_answers: tuple[str, ...] = ()  # texts that mean a missing value
    scale: float = math.sqrt(0.5)

    type: ClassVar[str] = "category"

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.level_names]

    @property
    def level_names(self) -> tuple[str, ...]:
        return (*(self.labels or self.levels), *[OTHER] * self.has_other)

    @cached_property
    def positions(self) -> dict[str, float]:
        """By `level_key`, of the levels and their labels. NaN for what means a missing value."""
        missing = [*self.no_answers, *cell_texts(pl.Series(self.missing_codes, dtype=pl.Float64))]
        found = {level_key(text): float(i) for names in (self.labels, self.levels) for i, text in enumerate(names)}
        return found | dict.fromkeys(map(level_key, missing), math.nan)

    def read(self, column: pl.Series) -> np.ndarray:
        return looked_up(column, self.positions, len(self.levels) if self.has_other else math.nan)

    def sql(self, cells: "Cells") -> "Term":
        other = float(len(self.levels)) if self.has_other else math.nan
        return cells.looked_up(self.positions, other, (*self.levels, *self.labels, *self.no_answers))

    def unseen(self, column: pl.Series) -> pl.Series:
        is_unlisted = looked_up(column, self.positions, -1) == -1
        return cell_texts(column).filter(is_unlisted & (not self.has_other))

    def terms(self, values: Any, algebra: Algebra = ARRAYS) -> list[Any]:
        return [algebra.equals(values, position) for position in range(self.width)]

    def is_sound(self, histogram: Histogram | None) -> bool:
        return super().is_sound(histogram) and self.width > 0 and len(self.labels) in (0, len(self.levels))
