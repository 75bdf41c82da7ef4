"""Tables that are in memory already: Polars and pandas frames, and arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from zentroid.errors import InputError
from zentroid.table.declared import declared_by_types
from zentroid.table.limits import Budget, require_few_columns
from zentroid.table.missing import pattern_for_all, without_values, words_by_position
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import NUMBER
from zentroid.table.rules.columns import type_columns
from zentroid.table.rules.header import unique_names
from zentroid.table.rules.patterns import LINE, Parsed, count_patterns
from zentroid.table.spelling import Spelling
from zentroid.table.table import FramePart, Part, Table
from zentroid.table.writing.csv import CsvWriter, fits_csv
from zentroid.table.writing.parquet import ParquetWriter


def table_of_parts(parts: Sequence[Part], rows: int, schema: pl.Schema) -> Table:
    return Table(list(parts), rows, schema.names(), ParquetWriter(), declared=declared_by_types(schema))


def read_frame(source: Any, options: ReadOptions, remembered: Spelling, budget: Budget) -> Table:
    """Numbers that one "-" or a decimal comma has left as text are read as in a file.

    A column of nothing but digits was made text on purpose.
    """
    frame = as_frame(source)
    texts = [column for column in frame if _may_spell_numbers(column) and not _all_digits(column)]
    return _with_numbers(frame, texts, options, remembered.within("frame"), budget)


def read_records(frame: pl.DataFrame, options: ReadOptions, remembered: Spelling, budget: Budget) -> Table:
    """For JSON, where many exports put all numbers in quotes, and a point is a decimal point unless shown otherwise."""
    remembered = remembered.within("frame")
    remembered = replace(remembered, decimal=remembered.decimal or ".")
    return _with_numbers(frame, list(filter(_may_spell_numbers, frame)), options, remembered, budget)


def _with_numbers(
    frame: pl.DataFrame, texts: list[pl.Series], options: ReadOptions, remembered: Spelling, budget: Budget
) -> Table:
    names = {str(j): column.name for j, column in enumerate(texts)}
    if not names:
        return table_of_frame(frame, budget)
    cells = pl.DataFrame(
        {key: frame.get_column(name).alias(key).str.strip_chars().replace("", None) for key, name in names.items()}
    )
    cells = without_values(cells, words_by_position(options.na, names))
    patterns = count_patterns(cells.with_row_index(LINE, 1), pattern_for_all(options.na), Parsed())
    typing = type_columns(patterns, names, options.decimal, remembered)
    numbers = cells.select(form.parse(pl.col(key), pl.String()).alias(key) for key, form in typing.formats.items())
    table = table_of_frame(frame.with_columns(column.alias(names[column.name]) for column in numbers), budget, frame)
    spelling = Spelling("frame", decimal=typing.decimal, decimals=typing.decimals)
    return replace(table, findings=typing.findings, strays=typing.strays, spelling=spelling)


def _may_spell_numbers(column: pl.Series) -> bool:
    cells = column.alias("cells")  # Polars takes some names for patterns
    return cells.dtype == pl.String and cells.drop_nulls().head(200).str.contains(NUMBER).any()


def _all_digits(column: pl.Series) -> bool:
    return column.alias("cells").str.contains("^[0-9]+$").all()


def table_of_frame(frame: pl.DataFrame, budget: Budget, given: pl.DataFrame | None = None) -> Table:
    """`given` are the rows to hand back, where they differ from the values to analyse."""
    require_few_columns(frame.width)
    size, given = frame.estimated_size(), frame if given is None else given
    if budget.is_one_part(frame.height, size) or frame.is_empty():
        table = table_of_parts([FramePart(frame, given)], frame.height, frame.schema)
        return replace(table, writer=CsvWriter()) if fits_csv(frame) else table
    rows = budget.part_rows(size / frame.height)
    parts = map(FramePart, frame.iter_slices(rows), given.iter_slices(rows))
    return table_of_parts(list(parts), frame.height, frame.schema)


def whole_as_integers(column: pl.Series) -> pl.Series:
    """For the formats that store every number as a float."""
    is_whole = column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all()
    return column.cast(pl.Int64) if is_whole else column


def as_frame(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame):
        return source
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    if isinstance(source, pl.Series):
        return source.to_frame(source.name or "column_1")
    if hasattr(source, "iloc"):
        return from_pandas(source if source.ndim == 2 else source.to_frame())
    try:
        if isinstance(source, dict) or hasattr(source, "__arrow_c_stream__"):
            return pl.DataFrame(source, strict=False)
        return _from_array(source)
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        raise InputError(
            "This {kind} is not a table. Give a path, a Polars or pandas frame, or a 2-D array of numbers.",
            kind=type(source).__name__,
        ) from None


def from_pandas(frame: Any) -> pl.DataFrame:
    """Without pyarrow. An index that names the rows becomes the first columns."""
    require_few_columns(frame.shape[1])
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    levels = [
        lv for lv in levels if lv.name not in frame.columns and (lv.name is not None or lv.dtype.kind not in "iu")
    ]
    labels = ["index" if level.name is None else level.name for level in levels] + list(frame.columns)
    names = unique_names([" ".join(map(str, x)).strip() if isinstance(x, tuple) else str(x) for x in labels])
    columns = [*(level.to_series() for level in levels), *(column for _, column in frame.items())]
    return pl.DataFrame({name: _from_pandas_column(column) for name, column in zip(names, columns, strict=True)})


def _from_pandas_column(column: Any) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufmM":
        return _from_numpy(column.to_numpy())
    if zone := getattr(dtype, "tz", None):
        moments = _from_numpy(column.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
        # The name of a zoneinfo zone, or of a pytz one.
        return moments.dt.convert_time_zone(getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC")
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        values = _from_numpy(column.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)))
        return values.set(pl.Series(column.isna().to_numpy()), None)
    cells = column.astype(object).to_numpy(na_value=None, copy=True).tolist()
    if dtype.name == "category":  # numbered categories are no measurements
        order = dict.fromkeys(map(str, dtype.categories))
        return _as_text(cells).cast(pl.Enum(list(order)) if dtype.ordered else pl.Categorical)
    return from_objects(cells)


def _from_array(source: Any) -> pl.DataFrame:
    array = np.ma.filled(source.astype(float), np.nan) if isinstance(source, np.ma.MaskedArray) else np.asarray(source)
    if array.dtype.names:
        return pl.DataFrame(array)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufO":
        raise TypeError
    columns = array.T if array.ndim == 2 else array[None]
    require_few_columns(len(columns))
    return pl.DataFrame({f"column_{number}": _from_numpy(column) for number, column in enumerate(columns, 1)})


def _from_numpy(values: np.ndarray) -> pl.Series:
    kind, size = values.dtype.kind, values.dtype.itemsize
    if kind == "O":
        return from_objects(values.tolist())
    if kind == "f" and size not in (4, 8):
        values = values.astype(float)
    if kind in "mM" and np.datetime_data(values.dtype)[0] == "s":
        values = values.astype(f"{kind}8[ms]")
    return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False), nan_to_null=True)


def from_objects(cells: list[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(cells, dtype=pl.String)
    try:
        if len(kinds) > 1 and all(hasattr(kind, "__float__") for kind in kinds):
            return _from_numpy(np.array(cells, float))
        column = pl.Series(cells)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        return _as_text(cells)
    return _as_text(cells) if column.dtype == pl.Object else column


def _as_text(cells: list[Any]) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
