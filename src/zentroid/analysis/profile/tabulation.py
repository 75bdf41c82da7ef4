"""Sums by group for the columns that are not clustered. Those of a table's parts add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np
import polars as pl

from zentroid.analysis.audit.screen import row_weights
from zentroid.analysis.audit.table import ScreenedTable
from zentroid.analysis.grouping.stage import Grouping
from zentroid.blocks.threads import map_threads
from zentroid.metrics.partition import Runs
from zentroid.model.model import Model
from zentroid.model.variables import Variable
from zentroid.table import Part


@dataclass(frozen=True)
class Tabulation:
    """Of one column, over the rows that have a value in it. Each array has a row per label."""

    tally: np.ndarray  # the variable's own
    rows: np.ndarray
    weight: np.ndarray
    squared_weight: np.ndarray
    mean: np.ndarray  # 0 without rows
    sd: np.ndarray

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray, runs: Runs) -> "Tabulation":
        known, count = ~np.isnan(values), partial(np.bincount, runs.labels, minlength=runs.k)
        weights = known if runs.weights is None else known * runs.weights
        unit = np.fmax.reduce(np.abs(values), initial=0) or 1.0  # squares of 1e300 overflow
        x, weight = np.where(known, values / unit, 0), count(weights)
        mean = _ratio(count(weights * x), weight)
        variance = _ratio(count(weights * (x - mean[runs.labels]) ** 2), weight)
        rows, squared_weight = count(weights > 0).astype(int), count(weights * weights)
        return cls(variable.tally(values, runs), rows, weight, squared_weight, mean * unit, np.sqrt(variance) * unit)

    def __add__(self, other: "Tabulation") -> "Tabulation":
        weight = self.weight + other.weight
        own, theirs = _ratio(self.weight, weight), _ratio(other.weight, weight)
        within = np.hypot(np.sqrt(own) * self.sd, np.sqrt(theirs) * other.sd)
        sd = np.hypot(within, np.sqrt(own * theirs) * (self.mean - other.mean))
        squared_weight, mean = self.squared_weight + other.squared_weight, own * self.mean + theirs * other.mean
        return Tabulation(self.tally + other.tally, self.rows + other.rows, weight, squared_weight, mean, sd)

    @property
    def effective_rows(self) -> np.ndarray:
        """As many rows of equal weight would be as precise (Kish 1965)."""
        return _ratio(self.weight, self.squared_weight) * self.weight


def in_sample(variables: Sequence[Variable], table: ScreenedTable, grouping: Grouping) -> list[Tabulation]:
    """On the rows in memory, which are all rows unless the table is streamed."""
    labels = np.empty_like(grouping.labels)
    labels[table.rows.positions] = grouping.labels
    return _tabulated(variables, table.sample.frame, labels, table.screen.weights, grouping.k)


def in_table(variables: Sequence[Variable], table: ScreenedTable, grouping: Grouping) -> list[Tabulation]:
    """On all rows, which takes a streamed table one more pass."""
    if table.is_whole or not variables:
        return in_sample(variables, table, grouping)
    parts = table.parts.map(partial(_of_part, variables, grouping.model, table.screen.weights))
    return [reduce(add, tabulations) for tabulations in zip(*parts, strict=True)]


def _of_part(
    variables: Sequence[Variable], model: Model, weights: str | None, numbered: tuple[int, Part]
) -> list[Tabulation]:
    frame = numbered[1].read()
    return _tabulated(variables, frame, model.place(frame).group - 1, weights, len(model.groups))


def _tabulated(
    variables: Sequence[Variable], frame: pl.DataFrame, labels: np.ndarray, weights: str | None, k: int
) -> list[Tabulation]:
    if not variables:
        return []
    grouped = np.flatnonzero(labels >= 0)
    order = grouped[np.argsort(labels[grouped].astype(np.min_scalar_type(k)), kind="stable")]
    weighed = row_weights(frame, weights)
    runs = Runs(labels[order], None if weighed is None else weighed[order], k)
    return map_threads(lambda v: Tabulation.of(v, v.read(frame[v.name])[order], runs), variables)


def _ratio(sums: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return sums / np.where(weight > 0, weight, 1)
