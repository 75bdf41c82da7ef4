"""The audit stage: which columns and rows are clustered, and on what scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zentroid.algorithms.distribution import as_frequencies
from zentroid.analysis.audit.aggregates import find_aggregates
from zentroid.analysis.audit.columns import Columns, choose_columns
from zentroid.analysis.audit.kinds import settle_scale
from zentroid.analysis.audit.screen import Screen, row_weights
from zentroid.analysis.audit.space import Space, space_for
from zentroid.analysis.audit.table import Parts, ScreenedTable, TableSample
from zentroid.analysis.options import Options
from zentroid.analysis.rollup.recognition import several_rows_per_unit
from zentroid.analysis.rollup.repeats import repeated_units
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.methods.data import Data
from zentroid.model.histogram import Histogram
from zentroid.model.model import Model
from zentroid.model.preparation import Preparation
from zentroid.table import Table

_HISTOGRAM_ROWS = 50_000


@dataclass(frozen=True)
class Audit:
    table: ScreenedTable
    columns: Columns
    space: Space
    data: Data  # the sample's fitted rows
    repeats: tuple[Finding, ...]  # that the rows are lines of a log, or several of each unit

    @cached_property
    def histograms(self) -> tuple[Histogram, ...]:
        """Of each variable, for a saved model to measure drift against."""
        rows, variables = self.table.rows, self.space.preparation.variables
        ordinary = np.flatnonzero(~rows.is_outlier)  # an outlier would show through the mean and deviation
        values = rows.values[ordinary[:: -(-len(ordinary) // _HISTOGRAM_ROWS)]]
        return tuple(variable.histogram(column) for variable, column in zip(variables, values.T, strict=True))


def audit(table: Table, parts: Parts, sample: TableSample, options: Options, previous: Model | None) -> Audit:
    frame = sample.frame
    if frame.height < 2:
        raise InputError("The table has fewer than two rows of data, so there is nothing to group.")
    if options.weights in table.strays:
        raise table.strays[options.weights].error
    weights = row_weights(frame, options.weights)
    if weights is not None and not weights.any():
        raise InputError("Every weight in {column} is 0 or missing. Choose another column.", column=options.weights)
    aggregates, units = None if options.keep_rows else find_aggregates(frame), frame
    if aggregates is not None:
        is_unit = ~aggregates.among(frame)
        units, weights = frame.filter(is_unit), None if weights is None else weights[is_unit]
    columns = choose_columns(units, table, as_frequencies(weights), options, previous)
    columns, scale = settle_scale(columns, units, as_frequencies(weights), options, previous)
    if aggregates is not None:
        columns = replace(columns, findings=(*columns.findings, aggregates.finding))
    preparation = Preparation(columns.variables, row_scale=options.row_scale)
    if options.row_scale and len(preparation.numeric) < 2:
        raise InputError("--row-scale needs at least two clustered columns of numbers or ratings. Leave it out.")
    if preparation.nominal:
        sample = sample.within_cells(len(preparation.owners), options.seed)
        frame = sample.frame
    screen, rows = Screen.settle(frame, preparation, columns.key, aggregates, options)
    _require_enough_rows(rows.fitted_values)
    screened = ScreenedTable(sample, screen, rows, parts)
    space = space_for(screened, scale, options)
    X, weights = space.fitted_rows(rows)
    repeats = None if table.roles else repeated_units(frame, columns.set_aside, rows.positions[rows.fitted], X)
    filled = np.isnan(rows.fitted_values) if space.preparation.has_categories and rows.missing.any() else None
    data = Data(X, weights, options.seed, space.preparation, repeats.units if repeats else None, filled)
    return Audit(screened, columns, space, data, tuple(several_rows_per_unit(table, frame, repeats)))


def _require_enough_rows(values: np.ndarray) -> None:
    lowest, highest = (extreme.reduce(values, initial=np.nan) for extreme in (np.fmin, np.fmax))
    if np.isnan(lowest).any() or not (lowest < highest).any():
        raise InputError(
            "Fewer than two different rows are left to cluster once incomplete rows and outliers are set aside. "
            "Exclude columns with many missing values, or use --missing fill or --outliers keep."
        )
