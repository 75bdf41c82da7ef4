"""Sizes, centres and sums, exact on all rows. The tallies of a table's parts add up."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zentroid.analysis.audit.screen import Rows, Screen
from zentroid.analysis.space import Space
from zentroid.blocks.chunks import map_chunks
from zentroid.model.model import Model

_LISTED = 10


class WildRow(NamedTuple):
    wildness: float
    key: str | int  # a position where the row has no key
    column: int


@dataclass(frozen=True)
class Sums:
    """Over the fitted rows, with a row per label. Offsets are taken from a point near the mean, so nothing cancels."""

    weight: np.ndarray
    present: np.ndarray  # per column, the weight of the rows that have a value
    values: np.ndarray  # per column, in original units times `space.shrink`
    scaled: np.ndarray  # per column, as offsets
    squares: np.ndarray  # per column, of those offsets
    projected: np.ndarray  # squared length of the offsets in the clustered space


@dataclass(frozen=True)
class Tally:
    rows: int
    fitted: np.ndarray  # rows by provisional group number, 0 being none
    assigned: np.ndarray
    sums: Sums
    gaps: np.ndarray  # per column
    gappy_rows: np.ndarray  # fitted, assigned, and without a group
    weightless: int
    strangers: int  # rows that the model marks as outliers
    wild: int
    wildest: tuple[WildRow, ...]

    def __add__(self, later: "Tally") -> "Tally":
        moved = [row._replace(key=row.key + self.rows) if isinstance(row.key, int) else row for row in later.wildest]
        wildest = tuple(sorted([*self.wildest, *moved], key=lambda row: -row.wildness)[:_LISTED])
        names = [field.name for field in fields(self) if field.name not in ("sums", "wildest")]
        counts = {name: getattr(self, name) + getattr(later, name) for name in names}
        return Tally(**counts, sums=_added([self.sums, later.sums]), wildest=wildest)


@dataclass(frozen=True)
class Counter:
    screen: Screen
    space: Space
    model: Model  # its groups are numbered label + 1
    anchors: np.ndarray  # per label, a point near the mean in scaled columns
    labels: np.ndarray | None  # of the fitted rows, where the model alone would not give them back

    def __call__(self, rows: Rows) -> Tally:
        placement, bins = self.model.place(rows.values), len(self.anchors) + 1
        groups = placement.group
        if self.labels is not None:
            groups[rows.fitted] = self.labels + 1
        gappy, wild = rows.gaps > 0, np.flatnonzero(rows.wildness > 1)
        return Tally(
            rows=len(groups),
            fitted=np.bincount(groups[rows.fitted], minlength=bins),
            assigned=np.bincount(groups[~rows.fitted], minlength=bins),
            sums=_added(map_chunks(lambda chunk: self._sums(rows, groups, chunk), *rows.values.shape)),
            gaps=np.isnan(rows.values[gappy]).sum(axis=0),
            gappy_rows=np.bincount(np.where(rows.fitted[gappy], 0, np.where(groups[gappy], 1, 2)), minlength=3),
            weightless=0 if rows.weights is None else int((rows.weights == 0).sum()),
            strangers=int(placement.outlier.sum()),
            wild=len(wild),
            wildest=self._wildest(rows, wild),
        )

    def _sums(self, rows: Rows, groups: np.ndarray, chunk: slice) -> Sums:
        values, labels = rows.values[chunk], groups[chunk] - 1
        weights = np.ones(len(values)) if rows.weights is None else rows.weights[chunk]
        # Sorted by label, each group is a run of rows, which NumPy sums fastest.
        members = np.flatnonzero(rows.fitted[chunk] & (labels >= 0))
        members = members[np.argsort(labels[members].astype(np.min_scalar_type(len(self.anchors))), kind="stable")]
        values, labels, weights = np.take(values.T, members, axis=1).T, labels[members], weights[members]
        starts = np.flatnonzero(np.diff(labels, prepend=-1))

        def by_label(terms: np.ndarray) -> np.ndarray:
            total = np.zeros((len(self.anchors), *terms.shape[1:]))
            total[labels[starts]] = np.add.reduceat(terms if rows.weights is None else (terms.T * weights).T, starts)
            return total

        offsets = self.space.scaled(values) - self.anchors[labels]
        present, weight, squares = ~np.isnan(values), by_label(np.ones(len(values))), by_label(offsets**2)
        complete, projection = present.all(), self.space.preparation.projection
        return Sums(
            weight=weight,
            present=np.outer(weight, np.ones(values.shape[1])) if complete else by_label(present.astype(float)),
            values=by_label((values if complete else np.where(present, values, 0)) * self.space.shrink),
            scaled=by_label(offsets),
            squares=squares,
            projected=(by_label((offsets @ np.transpose(projection.axes)) ** 2) if projection else squares).sum(axis=1),
        )

    def _wildest(self, rows: Rows, wild: np.ndarray) -> tuple[WildRow, ...]:
        if self.screen.fence is None:
            return ()
        listed = wild[np.argsort(-rows.wildness[wild], kind="stable")[:_LISTED]]
        columns = self.screen.fence.wildest_column(rows.values[listed])
        return tuple(WildRow(rows.wildness[i], rows.identify(i), int(j)) for i, j in zip(listed, columns, strict=True))


@dataclass(frozen=True)
class Totals:
    """What the sums come to, with a row per label."""

    sums: Sums
    anchors: np.ndarray
    space: Space

    @cached_property
    def centers(self) -> np.ndarray:
        """In original units; NaN where no member has the column."""
        with np.errstate(invalid="ignore"):
            return self.sums.values / self.sums.present / self.space.shrink

    @property
    def means(self) -> np.ndarray:
        return self.sums.values.sum(axis=0) / self.sums.present.sum(axis=0) / self.space.shrink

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
        return self.sums.scaled / np.where(self.sums.weight > 0, self.sums.weight, 1)[:, None]

    @cached_property
    def _departures(self) -> np.ndarray:
        """Of each group's mean from the overall mean, in scaled columns."""
        means = self.anchors - self.anchors[0] + self._shifts
        return means - np.average(means, axis=0, weights=self.sums.weight)

    def _squared_length(self, vectors: np.ndarray) -> np.ndarray:
        projection = self.space.preparation.projection
        return ((vectors @ np.transpose(projection.axes) if projection else vectors) ** 2).sum(axis=1)


def _added(parts: list[Sums]) -> Sums:
    return Sums(*(np.sum([getattr(part, field.name) for part in parts], axis=0) for field in fields(Sums)))
