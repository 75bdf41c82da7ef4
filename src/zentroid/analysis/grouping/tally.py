"""Sizes, centres and sums, exact on all rows. The tallies of a table's parts add up."""

from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from zentroid.analysis.audit.screen import Rows, Screen
from zentroid.analysis.audit.space import Space
from zentroid.blocks.chunks import map_chunks
from zentroid.metrics.partition import Runs
from zentroid.model.model import Model, Placement
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Summary

_LISTED = 10


class Outlier(NamedTuple):
    outlyingness: float
    key: str | int  # a position where the row has no key
    column: int  # in which it lies farthest out


@dataclass(frozen=True)
class Sums:
    """Over the fitted rows, with a row per label. Offsets are taken from a point near the mean, so nothing cancels."""

    weight: np.ndarray
    offsets: np.ndarray  # per scaled coordinate
    squares: np.ndarray  # of those offsets
    projected: np.ndarray  # squared length of the offsets in the clustered space
    variables: list[np.ndarray]  # each one's own tally

    def __add__(self, other: "Sums") -> "Sums":
        arrays = [getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[:-1]]
        return Sums(*arrays, variables=list(map(add, self.variables, other.variables)))  # type: ignore[misc]


@dataclass(frozen=True)
class Tally:
    rows: int
    fitted: np.ndarray  # rows by provisional group number, 0 being none
    assigned: np.ndarray
    sums: Sums
    missing: np.ndarray  # values per column
    incomplete: np.ndarray  # rows: fitted, assigned, and without a group
    weightless: int
    beyond_reach: int  # rows that the model would mark as outliers if they were new
    outliers: int  # rows kept out of the fit
    farthest: tuple[Outlier, ...]

    def __add__(self, later: "Tally") -> "Tally":
        moved = [row._replace(key=row.key + self.rows) if isinstance(row.key, int) else row for row in later.farthest]
        farthest = tuple(sorted([*self.farthest, *moved], key=lambda row: -row.outlyingness)[:_LISTED])
        added = Tally(*(getattr(self, field.name) + getattr(later, field.name) for field in fields(self)))
        return replace(added, farthest=farthest)


@dataclass(frozen=True)
class Counter:
    """Tallies any part of the table, in any process."""

    screen: Screen
    space: Space
    model: Model  # its groups are numbered label + 1
    anchors: np.ndarray  # per label, a point near the mean in scaled coordinates

    def __call__(self, rows: Rows) -> Tally:
        return self.count(rows, self.model.place(rows.values))

    def count(self, rows: Rows, placement: Placement) -> Tally:
        groups, bins = placement.group, len(self.anchors) + 1
        incomplete, outliers = rows.missing > 0, np.flatnonzero(rows.is_outlier)
        fates = np.where(rows.fitted[incomplete], 0, np.where(groups[incomplete], 1, 2))
        return Tally(
            rows=len(groups),
            fitted=np.bincount(groups[rows.fitted], minlength=bins),
            assigned=np.bincount(groups[~rows.fitted], minlength=bins),
            sums=reduce(add, map_chunks(lambda chunk: self._sums(rows, groups, chunk), *rows.values.shape)),
            missing=np.isnan(rows.values[incomplete]).sum(axis=0),
            incomplete=np.bincount(fates, minlength=3),
            weightless=0 if rows.weights is None else int((rows.weights == 0).sum()),
            beyond_reach=int(placement.outlier.sum()),
            outliers=len(outliers),
            farthest=self._farthest(rows, outliers),
        )

    def _sums(self, rows: Rows, groups: np.ndarray, chunk: slice) -> Sums:
        labels, k, preparation = groups[chunk] - np.intp(1), len(self.anchors), self.space.preparation
        # Sorted by label, each group is a run of rows, which NumPy sums fastest.
        members = np.flatnonzero(rows.fitted[chunk] & (labels >= 0))
        members = members[np.argsort(labels[members].astype(np.min_scalar_type(k)), kind="stable")]
        values, labels = np.take(rows.values[chunk].T, members, axis=1).T, labels[members]
        weights = None if rows.weights is None else rows.weights[chunk][members]
        runs = Runs(labels, weights, k)
        offsets = self.space.scaled(values) - self.anchors[labels]
        squares, projection = runs.sums(offsets**2), preparation.projection
        return Sums(
            weight=runs.weight,
            offsets=runs.sums(offsets),
            squares=squares,
            projected=(runs.sums((offsets @ np.transpose(projection.axes)) ** 2) if projection else squares).sum(
                axis=1
            ),
            variables=[v.tally(column, runs) for v, column in zip(preparation.variables, values.T, strict=True)],
        )

    def _farthest(self, rows: Rows, outliers: np.ndarray) -> tuple[Outlier, ...]:
        if not len(outliers):
            return ()
        listed = outliers[np.argsort(-rows.outlyingness[outliers], kind="stable")[:_LISTED]]
        columns = self.screen.farthest_columns(rows.values[listed])
        return tuple(Outlier(rows.outlyingness[i], rows.identify(i), j) for i, j in zip(listed, columns, strict=True))


@dataclass(frozen=True)
class Totals:
    """What the sums come to, with a row per label."""

    sums: Sums
    anchors: np.ndarray
    preparation: Preparation

    def summaries(self, label: int | None = None) -> list[Summary]:
        """Per variable, of one group or of all."""
        tallies = zip(self.preparation.variables, self.sums.variables, strict=True)
        return [variable.summary(tally.sum(axis=0) if label is None else tally[label]) for variable, tally in tallies]

    @cached_property
    def withinss(self) -> np.ndarray:
        return np.maximum(self.sums.projected - self.sums.weight * self._squared_length(self._shifts), 0)

    @property
    def betweenss(self) -> float:
        return float(self.sums.weight @ self._squared_length(self._departures))

    @cached_property
    def between_by_column(self) -> np.ndarray:
        return self.sums.weight @ self._departures**2

    @cached_property
    def variances(self) -> np.ndarray:
        within = np.maximum(self.sums.squares - self.sums.weight[:, None] * self._shifts**2, 0).sum(axis=0)
        return (within + self.between_by_column) / self.sums.weight.sum()

    @property
    def scaled_centers(self) -> np.ndarray:
        return self.anchors + self._shifts

    @cached_property
    def centers_sd(self) -> np.ndarray:
        return self._departures / np.where(self.variances > 0, np.sqrt(self.variances), 1)

    @cached_property
    def _shifts(self) -> np.ndarray:
        return self.sums.offsets / np.where(self.sums.weight > 0, self.sums.weight, 1)[:, None]

    @cached_property
    def _departures(self) -> np.ndarray:
        """Of each group's mean from the overall mean, in scaled columns."""
        means = self.anchors - self.anchors[0] + self._shifts
        return means - np.average(means, axis=0, weights=self.sums.weight)

    def _squared_length(self, vectors: np.ndarray) -> np.ndarray:
        projection = self.preparation.projection
        return ((vectors @ np.transpose(projection.axes) if projection else vectors) ** 2).sum(axis=1)
