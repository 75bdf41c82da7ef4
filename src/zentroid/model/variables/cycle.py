"""Values on a circle, such as the hour of the day or a compass direction."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.metrics.partition import Runs
from zentroid.model.histogram import Histogram
from zentroid.model.variables.algebra import ARRAYS, Algebra
from zentroid.model.variables.base import Summary, Variable
from zentroid.model.variables.levels import level_counts, level_drift

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term

_ARCS = 6


class Cycle(Variable, frozen=True, kw_only=True, tag="cycle"):
    """Cosine and sine, which have a variance of 1 each where the values are spread evenly."""

    period: float
    scale: float = math.sqrt(0.5)

    type: ClassVar[str] = "cycle"

    @property
    def coordinate_names(self) -> list[str]:
        return [f"cos {self.name}", f"sin {self.name}"]

    def read(self, column: pl.Series) -> np.ndarray:
        """A time of day is read in hours."""
        return self.numbers(column.cast(pl.Int64) / 3.6e12 if column.dtype == pl.Time else column)

    def sql(self, cells: "Cells") -> "Term":
        return cells.numbers(self.missing_codes, hours=True)

    def terms(self, values: Any, algebra: Algebra = ARRAYS) -> list[Any]:
        return algebra.on_circle(values, 2 * math.pi / self.period)

    def tally(self, values: np.ndarray, runs: Runs) -> np.ndarray:
        return runs.sums(np.nan_to_num(np.transpose(self.terms(values))))

    def summary(self, tally: np.ndarray) -> Summary:
        """The mean direction, so that 23 and 1 o'clock average to midnight."""
        turns = math.atan2(tally[1], tally[0]) / (2 * math.pi) if tally.any() else math.nan
        return Summary(round(turns, 12) % 1 * self.period)

    def histogram(self, values: np.ndarray) -> Histogram:
        return Histogram(tuple(self._by_arc(values).tolist()), int(np.isnan(values).sum()))

    def drift(self, before: Histogram, values: np.ndarray, alpha: float) -> Iterator[Finding]:
        arcs = [f"{arc * self.period / _ARCS:.3g}–{(arc + 1) * self.period / _ARCS:.3g}" for arc in range(_ARCS)]
        return level_drift(self.name, arcs, np.array(before.counts), self._by_arc(values), alpha)

    def is_sound(self, histogram: Histogram | None) -> bool:
        return super().is_sound(histogram) and self.period > 1e-9 and (not histogram or len(histogram.counts) == _ARCS)

    def _by_arc(self, values: np.ndarray) -> np.ndarray:
        return level_counts(np.floor(values * _ARCS / self.period) % _ARCS, _ARCS)
