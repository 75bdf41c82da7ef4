"""The rows and columns behind a result, as the workbench asks for them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from zentroid.analysis.grouping.cross_table import CrossTable
from zentroid.analysis.study import Study
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import overlaps
from zentroid.model.model import Model
from zentroid.model.variables import AnyVariable, Category, Flag, Number, Rating
from zentroid.model.variables.levels import cell_texts
from zentroid.report.workbench.records import Member, Members, Outline
from zentroid.table import Table

PAGE_ROWS = 50

_MOST_COLUMNS = 200  # of a row
_BINS = 16
_SAME_GROUP = 0.75  # Jaccard overlap


@dataclass(frozen=True)
class Query:
    """Which rows to list, and in what order."""

    group: int | None = None  # 0 stands for the rows without a group
    search: str = ""
    sort: str | None = None  # a column
    descending: bool = False
    page: int = 0


class Inspection:
    """Of a streamed table, only the first part is listed and compared, so that memory stays within its budget."""

    def __init__(self, study: Study, table: Table, model: Model, outlines: dict[Hashable, Outline]) -> None:
        """All analyses of a table share its `outlines`, which are filled as they are asked for."""
        self._study, self._table, self._model, self._result = study, table, model, study.result
        self.columns, self._outlines = table.columns, outlines

    def outline(self, column: str) -> Outline:
        """Of the rows that the analysis decides on, which are all rows unless the table is streamed."""
        variable = self._variables.get(column)
        if (key := (column, variable, self._result.options.seed)) not in self._outlines:
            self._outlines[key] = _outline(self._study.sample.frame.get_column(column), variable)
        return self._outlines[key]

    def members(self, query: Query) -> Members:
        rows, wanted = (
            self._rows,
            np.ones(len(self.groups), bool) if query.group is None else self.groups == query.group,
        )
        positions = np.flatnonzero(wanted)
        if search := query.search.strip():
            positions = positions[_containing(rows.drop("confidence")[positions], search)]
        if query.sort is not None and query.sort in rows.columns:
            cells = rows.get_column(query.sort).gather(positions)
            positions = positions[cells.arg_sort(descending=query.descending, nulls_last=True).to_numpy()]
        start = PAGE_ROWS * max(min(query.page, (len(positions) - 1) // PAGE_ROWS), 0)
        page, columns = positions[start : start + PAGE_ROWS].tolist(), rows.columns[:_MOST_COLUMNS]
        listed = [Member(row + 1, int(self.groups[row]), _cells(rows, row)) for row in page]
        return Members(
            listed, columns, start // PAGE_ROWS, start, len(positions), rows.height, rows.width - len(columns)
        )

    def dot(self, place: int) -> Member:
        """The row at this place in the result's picture."""
        picture, sample = self._result.picture, self._study.audit.table.sample
        row = int(picture.positions[place])
        number = 1 + (row if sample.positions is None else int(sample.positions[row]))
        if number <= self._rows.height:
            return Member(number, int(picture.groups[place]), _cells(self._rows, number - 1))
        return Member(number, int(picture.groups[place]), _cells(self._arranged(sample.frame[row]), 0))

    def moves_from(self, other: "Inspection") -> CrossTable | None:
        """The other's groups against these; None unless both have the same rows."""
        if self._identity != other._identity or len(self.groups) != len(other.groups):
            return None
        shape = other._result.k, self._result.k
        names = [str(group.number) for group in other._result.groups]
        return CrossTable.of(names, cross_table(other._labels, self._labels, shape=shape))

    def successors_of(self, other: "Inspection") -> dict[int, int]:
        """For each of the other's groups that is much the same here, its number here."""
        if (moves := self.moves_from(other)) is None:
            return {}
        pairs = np.argwhere(overlaps(np.array(moves.table)) >= _SAME_GROUP)
        return {other._result.groups[i].number: self._result.groups[j].number for i, j in pairs}

    @cached_property
    def groups(self) -> np.ndarray:
        """Each row's group; 0 is none."""
        return self._added["group"].fill_null(0).to_numpy()

    @property
    def _labels(self) -> np.ndarray:
        numbers = [0, *(group.number for group in self._result.groups)]
        return np.searchsorted(numbers, self.groups) - 1

    @property
    def _identity(self) -> tuple[object, ...]:
        return self._table.paths, self._table.spelling.sheet, self._table.rows, self._result.options.by

    @cached_property
    def _values(self) -> pl.DataFrame:
        return self._table.parts[0].read()

    @cached_property
    def _added(self) -> pl.DataFrame:
        return self._study.labeller.label(self._model, 0, self._values)

    @cached_property
    def _rows(self) -> pl.DataFrame:
        rows = self._arranged(self._table.parts[0].original(self._values))
        return rows.insert_column(min(int(self._result.key is not None), rows.width), self._added["confidence"])

    def _arranged(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The key, outcomes and clustered columns first, and without those that hold lists or bytes."""
        result, declared = self._result, self._table.declared
        first = [result.key, *(profile.column for profile in result.outcome_profiles), *result.preparation.names]
        names = dict.fromkeys([*filter(None, first), *rows.columns])
        columns = [cells for cells in map(rows.get_column, names) if _is_plain(cells)]
        columns = [declared[cells.name].labelled(cells) if cells.name in declared else cells for cells in columns]
        return pl.DataFrame([cells.alias(result.rows_file.renamed.get(cells.name, cells.name)) for cells in columns])

    @cached_property
    def _variables(self) -> dict[str, AnyVariable]:
        columns = self._study.audit.columns
        return columns.described | {variable.name: variable for variable in columns.variables}


def _outline(cells: pl.Series, variable: AnyVariable | None) -> Outline:
    """Without the codes that mean missing, and in logarithms where those are clustered."""
    if variable is None:
        first = cells.drop_nulls().head(100)
        first = cell_texts(first).drop_nulls() if first.dtype.is_float() else first
        examples = first.unique(maintain_order=True).to_list()[:3] if _is_plain(cells) else []
        return Outline(cells.name, (), None, tuple(map(str, examples)), cells.null_count() / len(cells))
    values = variable.read(cells)
    values = values[np.isfinite(values)]
    missing = 1 - len(values) / len(cells)
    if isinstance(variable, Category | Flag):
        counts = np.bincount(values.astype(np.intp), minlength=len(variable.level_names))
        return Outline(cells.name, tuple(counts[:_BINS].tolist()), None, variable.level_names, missing)
    if not len(values):
        return Outline(cells.name, (), None, (), missing)
    ends = float(values.min()), float(values.max())
    bins = min(_BINS, len(variable.levels) if isinstance(variable, Rating) else pl.Series(values).n_unique())
    if isinstance(variable, Number):
        [values] = variable.terms(values)
    halves = values / 2 - values.min() / 2  # so that the range cannot overflow
    counts = np.histogram(halves / (halves.max() or 1), bins, (0, 1))[0]
    return Outline(cells.name, tuple(counts.tolist()), ends, (), missing)


def _is_plain(cells: pl.Series) -> bool:
    return not cells.dtype.is_nested() and cells.dtype not in (pl.Object, pl.Binary)


def _cells(rows: pl.DataFrame, row: int) -> dict[str, object]:
    return dict(zip(rows.columns[:_MOST_COLUMNS], rows.row(row), strict=False))


def _containing(rows: pl.DataFrame, search: str) -> np.ndarray:
    """Whether any cell of a row holds this text, in any letter case and with either decimal mark."""
    found, is_number = np.zeros(rows.height, bool), re.fullmatch(r"-?[\d.,]+", search)
    for cells in rows.iter_columns():
        if cells.dtype == pl.Duration or (cells.dtype.is_numeric() and not is_number):
            continue
        text = search.replace(",", ".") if cells.dtype.is_numeric() else search.lower()
        found |= cells.cast(pl.String).str.to_lowercase().str.contains(text, literal=True).fill_null(False).to_numpy()
    return found
