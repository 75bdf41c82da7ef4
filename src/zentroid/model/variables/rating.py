"""Answers on a short ordered scale, as digits or as words."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from zentroid.metrics.partition import Runs
from zentroid.model.histogram import Histogram
from zentroid.model.values import is_number
from zentroid.model.variables.base import Summary
from zentroid.model.variables.levels import cell_texts, level_key, level_shares, level_tally, looked_up
from zentroid.model.variables.number import Number

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term


class Rating(Number, frozen=True, kw_only=True, tag="rating"):
    """A number whose few values are also counted one by one."""

    levels: tuple[float, ...]  # ascending
    labels: tuple[str, ...] = ()  # the levels' words, if they have any; "" for a level without
    no_answers: tuple[str, ...] = ()  # texts that mean a missing value, such as "don't know"

    type: ClassVar[str] = "rating"

    @property
    def level_names(self) -> tuple[str, ...]:
        labels = self.labels or [""] * len(self.levels)
        return tuple(label or f"{level:g}" for level, label in zip(self.levels, labels, strict=True))

    @property
    def reads_text(self) -> bool:
        return bool(self.labels or self.no_answers)

    @cached_property
    def by_text(self) -> dict[str, float]:
        """The value of each `level_key`. NaN for what means a missing value."""
        found = {f"{level:g}": level for level in self.levels}
        found |= dict(zip(map(level_key, self.level_names), self.levels, strict=True))
        missing = [*self.no_answers, *(f"{code:g}" for code in self.missing_codes)]
        return found | dict.fromkeys(map(level_key, missing), math.nan)

    def read(self, column: pl.Series) -> np.ndarray:
        return super().read(column) if is_number(column) else looked_up(column, self.by_text)

    def sql(self, cells: "Cells") -> "Term":
        numbers = cells.numbers(self.missing_codes, strict=not self.reads_text)
        return cells.looked_up(self.by_text, numbers, (*self.labels, *self.no_answers)) if self.reads_text else numbers

    def unseen(self, column: pl.Series) -> pl.Series:
        if is_number(column):
            return super().unseen(column)
        return cell_texts(column).filter(looked_up(column, self.by_text, math.inf) == math.inf)

    def tally(self, values: np.ndarray, runs: Runs) -> np.ndarray:
        levels = np.array(self.levels)
        nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, values) + 0 * values
        return np.hstack([super().tally(values, runs), level_tally(nearest, len(levels), runs)])

    def summary(self, tally: np.ndarray) -> Summary:
        return Summary(super().summary(tally[:2]).center, level_shares(tally[2:]))

    def is_sound(self, histogram: Histogram | None) -> bool:
        return super().is_sound(histogram) and bool(self.levels) and len(self.labels) in (0, len(self.levels))
