"""Measurements, amounts and counts."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.metrics.partition import Runs
from zentroid.model.histogram import MOVED_ROWS, Histogram, beyond_chance, has_drifted, moved_share
from zentroid.model.variables.algebra import ARRAYS, Algebra
from zentroid.model.variables.base import Summary, Variable
from zentroid.model.variables.levels import YES_NO_KEYS

if TYPE_CHECKING:
    from zentroid.model.sql.cells import Cells
    from zentroid.model.sql.terms import Term


class Number(Variable, frozen=True, kw_only=True, tag="number"):
    log_offset: float | None = None  # if set, x is clustered as sign(x) log(1 + |x| / log_offset)
    yes_no: bool = False  # the table spells 1 and 0 as words
    is_duration: bool = False  # the table holds time spans, which count as their hours
    rate_of: str | None = None  # a count; where it is clustered and above 0, a 0 here is no missing-value code

    type: ClassVar[str] = "number"

    @property
    def with_zeros(self) -> Self:
        return self.but(missing_codes=tuple(code for code in self.missing_codes if code))

    def read(self, column: pl.Series) -> np.ndarray:
        return self.numbers(column)

    def sql(self, cells: "Cells") -> "Term":
        return cells.looked_up(YES_NO_KEYS) if self.yes_no else cells.numbers(self.missing_codes, self.is_duration)

    def terms(self, values: Any, algebra: Algebra = ARRAYS) -> list[Any]:
        return [values if self.log_offset is None else algebra.signed_log(values, self.log_offset)]

    def tally(self, values: np.ndarray, runs: Runs) -> np.ndarray:
        weight, total = runs.weight, runs.sums(values * self._shrink)
        if np.isnan(total).any():
            weight, total = runs.sums(1.0 - np.isnan(values)), runs.sums(np.nan_to_num(values) * self._shrink)
        return np.column_stack([weight, total])

    def summary(self, tally: np.ndarray) -> Summary:
        return Summary(float(tally[1] / tally[0] / self._shrink) if tally[0] else math.nan)

    def histogram(self, values: np.ndarray) -> Histogram:
        present = np.sort(values[~np.isnan(values)])
        if not len(present):
            return Histogram((0,), len(values))
        bands = np.array_split(present, np.clip(len(present) // 10, 1, 8))
        unit = np.abs(present).max() or 1.0
        sd = float(np.std(present / unit) * unit)

        def coarse(figure: float) -> float:
            """Set against the exact mean of the fitted rows, an exact figure would give an incomplete row away."""
            return round(figure, 1 - math.floor(math.log10(sd))) if sd else figure

        edges = sorted({coarse(_mean(band)) for band in bands})
        return Histogram(
            counts=tuple(_binned(present, edges).tolist()),
            missing=len(values) - len(present),
            edges=tuple(edges),
            mean=coarse(_mean(present)),
            sd=coarse(sd),
            magnitude=float(f"{_magnitude(present):.3g}"),
        )

    def drift(self, before: Histogram, values: np.ndarray, alpha: float) -> Iterator[Finding]:
        values, counts = np.sort(values), np.array(before.counts)
        now = _binned(values, before.edges)
        differs, moved = has_drifted(counts, now, alpha), moved_share(counts, now)
        factor = _magnitude(values) / before.magnitude if before.magnitude else 1.0
        # However few the rows: all of them a power of ten beyond anything seen is no chance.
        all_beyond = np.abs(values - before.mean).min() > 10 * before.sd and factor > 30
        if (differs or all_beyond) and (unit := _other_unit(before, values, factor, moved, alpha)):
            yield Finding("other_unit", column=self.name, factor=unit)
        elif differs:
            mean = _mean(values)
            shift = (mean - before.mean) / before.sd if before.sd else 0.0
            yield Finding("drift_column", column=self.name, before=before.mean, now=mean, shift=shift, moved=moved)

    def is_sound(self, histogram: Histogram | None) -> bool:
        bins_match = histogram is None or len(histogram.counts) == len(histogram.edges) + 1
        return super().is_sound(histogram) and bins_match and (self.log_offset is None or self.log_offset > 0)

    @property
    def _shrink(self) -> float:
        """An exact factor under which many values near the largest float can be summed."""
        return 2.0**-50 if max(abs(self.center), self.scale, self.log_offset or 0) > 1e200 else 1.0


def _other_unit(before: Histogram, values: np.ndarray, factor: float, moved: float, alpha: float) -> float | None:
    """The factor whose removal gives the column back its old distribution, or something much nearer to it."""
    if not 0 < factor < 1e300 or 1 / 1.5 < factor < 1.5:
        return None
    power = 10.0 ** round(math.log10(factor))
    candidates = [power] if power != 1 and 1 / 2 < factor / power < 2 else []
    for unit in (*candidates, float(f"{factor:.3g}")):
        counts, restored = np.array(before.counts), _binned(values / unit, before.edges)
        tolerated = moved / 2 if unit == power else MOVED_ROWS
        if moved_share(counts, restored) < tolerated or not beyond_chance(counts, restored, alpha):
            return unit
    return None


def _binned(ascending: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    # The nudge keeps a repeated value on one side of an edge that equals it but for rounding.
    nudged = np.asarray(edges, float) + 1e-12 * np.abs(edges)
    return np.diff(np.searchsorted(ascending, np.sort(nudged), side="right"), prepend=0, append=len(ascending))


def _magnitude(values: np.ndarray) -> float:
    sizes = np.sort(np.abs(values[values != 0]))
    return _mean(sizes[len(sizes) // 4 : len(sizes) - len(sizes) // 4])


def _mean(values: np.ndarray) -> float:
    return float((values / max(len(values), 1)).sum())  # dividing first cannot overflow
