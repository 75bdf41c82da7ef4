"""Tables that should have been rolled up, and are analysed line by line because nobody said --by."""

from collections.abc import Iterator

import polars as pl

from zentroid.analysis.options import Options
from zentroid.analysis.rollup import names
from zentroid.analysis.rollup.choice import log_columns
from zentroid.analysis.rollup.repeats import Repeats
from zentroid.findings import Finding
from zentroid.table import Table

_LEAST_UNITS = 10
_LEAST_REPEATED = 0.2  # of the rows; a customer table with a few duplicates is no log


def several_rows_per_unit(table: Table, sample: pl.DataFrame, repeats: Repeats | None) -> Iterator[Finding]:
    """The one finding that points to --by, if any does."""
    if by := _unit_of_log(table, sample):
        yield Finding("looks_like_log", by=by, source=table.source)
    elif repeats:
        yield repeats.finding


def _unit_of_log(table: Table, sample: pl.DataFrame) -> str | None:
    """A column named like customers that repeats, beside two of date, invoice and amount."""
    for by in names.named(table.columns, names.UNIT):
        units = sample.get_column(by).drop_nulls()
        # The repeats in a random sample are fewer, in proportion to the share of the rows that it holds.
        least_repeats = _LEAST_REPEATED * len(units) * sample.height / table.rows
        if not _LEAST_UNITS <= units.n_unique() <= len(units) - least_repeats:
            continue
        recipe = log_columns(sample, table.strays, by, Options())
        if sum(map(bool, (recipe.date, recipe.invoice, recipe.amount))) >= 2:
            return by
    return None
