"""Yes or no: a category of two levels that tables spell in many ways."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from zentroid.model.variables.levels import YES_NO_KEYS, Nominal, cell_texts, level_key, looked_up

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term


class Flag(Nominal, frozen=True, kw_only=True, tag="flag"):
    """One coordinate, -1 or 1. It is not standardised, since that would let a rare yes outweigh everything else."""

    blank_is_no: bool = False  # a tick box: any text that does not say no is a yes
    no_answers: tuple[str, ...] = ()  # texts that mean a missing value
    also_no: tuple[str, ...] = ()  # texts that say why the question does not apply
    center: float = 0.5
    scale: float = 0.5

    type: ClassVar[str] = "category"

    @property
    def level_names(self) -> tuple[str, ...]:
        return "no", "yes"

    @cached_property
    def positions(self) -> dict[str, float]:
        """By `level_key`. NaN for what means a missing value."""
        missing = [*self.no_answers, *cell_texts(pl.Series(self.missing_codes, dtype=pl.Float64))]
        return (
            YES_NO_KEYS
            | dict.fromkeys(map(level_key, missing), math.nan)
            | dict.fromkeys(map(level_key, self.also_no), 0.0)
        )

    def read(self, column: pl.Series) -> np.ndarray:
        if not self.blank_is_no:
            return looked_up(column, self.positions)
        return looked_up(cell_texts(column).fill_null("0"), self.positions, 1.0)

    def sql(self, cells: "Cells") -> "Term":
        if not self.blank_is_no:
            return cells.looked_up(self.positions)
        return cells.looked_up({"": 0.0, **self.positions}, 1.0, self.no_answers)

    def unseen(self, column: pl.Series) -> pl.Series:
        return cell_texts(column).filter((looked_up(column, self.positions, -1) == -1) & (not self.blank_is_no))
