"""Parquet files, alone or as the pieces of one table."""

import base64
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from zentroid.errors import InputError
from zentroid.table.frames import table_of_parts
from zentroid.table.limits import Budget, require_few_columns
from zentroid.table.readers.common_type import common_type
from zentroid.table.rules.formats import NumberFormat, Stray
from zentroid.table.table import FramePart, Table

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class _Rows:
    """Consecutive rows of one file."""

    path: Path
    number: int  # of the file in the table
    schema: pl.Schema
    has_utc_offset: bool  # a time zone such as +05:30
    start: int
    count: int


@dataclass(frozen=True)
class ParquetPart:
    runs: list[_Rows]
    schema: pl.Schema
    partitions: pl.DataFrame  # the values in the names of the folders, a row for each run

    def read(self) -> pl.DataFrame:
        frame = pl.concat(self._read_alike(list(runs)) for _, runs in groupby(self.runs, lambda run: run.schema))
        if not self.partitions.width:
            return frame
        return frame.hstack(self.partitions[np.repeat(np.arange(len(self.runs)), [run.count for run in self.runs])])

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        return self.read() if values is None else values

    def _read_alike(self, runs: list[_Rows]) -> pl.DataFrame:
        paths = [run.path for run in runs]
        with _blaming(Path(os.path.commonpath(paths))):
            scan = _scan(paths, runs[0].has_utc_offset)
            frame = scan.slice(runs[0].start, sum(run.count for run in runs)).collect()
            return pl.DataFrame({name: _cast(frame.get_column(name), dtype) for name, dtype in self.schema.items()})


def read_parquet(paths: Sequence[Path], root: Path | None, budget: Budget) -> Table:
    """The files' rows in order. Below `root`, a folder such as year=2025 adds a column."""
    files = [_describe(path.absolute(), number) for number, path in enumerate(paths)]
    schema, strays = _common_schema(files)
    partitions = _partitions([path.relative_to(root).parts[:-1] if root else () for path in paths], schema)

    def part(runs: list[_Rows]) -> ParquetPart:
        return ParquetPart(runs, schema, partitions[[run.number for run in runs]] if partitions.width else partitions)

    rows, largest = sum(file.count for file in files), max(files, key=lambda file: file.count)
    head = part([replace(largest, count=min(largest.count, 1000, 1 + 100_000 // max(len(schema), 1)))]).read()
    row_bytes = max(head.estimated_size() / max(head.height, 1), 8 * head.width)
    if budget.is_one_part(rows, rows * row_bytes) or not rows:
        table = table_of_parts([FramePart(part(files).read())], rows, head.schema)
    else:
        table = table_of_parts(list(map(part, _divide(files, budget.part_rows(row_bytes)))), rows, head.schema)
    return replace(table, strays=strays)


def _describe(path: Path, number: int) -> _Rows:
    with _blaming(path):
        with path.open("rb") as file:  # a path would be taken for a glob
            arrow_schema = base64.b64decode(pl.read_parquet_metadata(file).get("ARROW:schema", ""))
        has_utc_offset = re.search(rb"\x06\0\0\0[-+]\d\d:\d\d", arrow_schema) is not None
        scan = _scan([path], has_utc_offset)
        schema = scan.collect_schema()
        require_few_columns(len(schema))
        return _Rows(path, number, schema, has_utc_offset, 0, scan.select(pl.len()).collect().item())


def _scan(paths: list[Path], has_utc_offset: bool) -> pl.LazyFrame:
    if has_utc_offset:  # Polars panics at +05:30, and this switch is its only way round
        os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"
    return pl.scan_parquet(paths, glob=False, hive_partitioning=False)


def _cast(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    if column.dtype == dtype:
        return column
    if column.null_count() == len(column):
        return pl.Series(dtype=dtype).extend_constant(None, len(column))
    return column.cast(_with_known_zone(column.dtype)).cast(dtype)


def _with_known_zone(dtype: pl.DataType) -> pl.DataType:
    """Polars can do nothing with times in a zone such as +05:30, so the same moments are given in UTC."""
    if isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
        return pl.Datetime(dtype.time_unit, "UTC")
    return dtype


def _common_schema(files: Sequence[_Rows]) -> tuple[pl.Schema, dict[str, Stray]]:
    """A column that holds numbers in some files and something else in others is text, and a stray."""
    first, strays = files[0], {}
    schema = {name: _with_known_zone(dtype) for name, dtype in first.schema.items()}
    others = [file for file in files if file.schema != first.schema]
    for file in others:
        if unshared := [name for name in [*schema, *file.schema] if name not in schema or name not in file.schema]:
            raise _differs(file.path, unshared[0])
    for name in schema:
        if odd := next((file for file in others if file.schema[name] != first.schema[name]), None):
            with _blaming(odd.path):
                schema[name] = common_type([_column(file, name) for file in files])
            numeric = [file for file in files if schema[name] == pl.String and _holds_numbers(file, name)]
            if numeric:
                texts = (file for file in files if not file.schema[name].is_numeric() and file.schema[name] != pl.Null)
                later = max(numeric[0], next(texts, odd), key=lambda file: file.number)
                strays[name] = Stray(_differs(later.path, name), NumberFormat())
    return pl.Schema(schema), strays


def _column(file: _Rows, name: str) -> pl.LazyFrame:
    cells = pl.nth(file.schema.names().index(name)).cast(_with_known_zone(file.schema[name]))
    return _scan([file.path], file.has_utc_offset).select(cells.alias("cells"))


def _holds_numbers(file: _Rows, name: str) -> bool:
    return file.schema[name].is_numeric() and _column(file, name).count().collect().item() > 0


def _differs(path: Path, column: str) -> InputError:
    return InputError(
        "{path} differs from the files before it in the column {column}. Give only files of one table.",
        path=str(path),
        column=column,
    )


def _partitions(folders: list[tuple[str, ...]], schema: pl.Schema) -> pl.DataFrame:
    """The columns that only the folders' names hold, with a row for each file."""
    pairs = [
        {unquote(found[1]): unquote(found[2]) for name in names if (found := re.fullmatch("([^=]+)=(.*)", name))}
        for names in folders
    ]
    keys = dict.fromkeys(key for pair in pairs for key in pair if key not in schema)
    columns = {key: pl.Series([pair.get(key) for pair in pairs]).replace(_NULL_PARTITION, None) for key in keys}
    return pl.DataFrame({key: _typed_losslessly(texts) for key, texts in columns.items()})


def _typed_losslessly(texts: pl.Series) -> pl.Series:
    """A type is taken only if it spells every value as the folder does, so 01067 stays text."""
    truths = texts.replace_strict({"true": True, "false": False}, default=None, return_dtype=pl.Boolean)
    numbers = (texts.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    for typed in (*numbers, texts.str.to_date("%Y-%m-%d", strict=False), truths):
        if typed.cast(pl.String).str.strip_suffix(".0").equals(texts.str.strip_suffix(".0")):
            return typed
    return texts


def _divide(files: Sequence[_Rows], most: int) -> Iterator[list[_Rows]]:
    """Large files are cut into equal runs, and small ones share a part."""
    runs: list[_Rows] = []
    held = 0
    for file in files:
        cuts = -(-file.count // most)
        for cut in range(cuts):
            start, stop = file.count * cut // cuts, file.count * (cut + 1) // cuts
            if held + stop - start > most or (runs and cut):
                yield runs
                runs, held = [], 0
            runs.append(replace(file, start=start, count=stop - start))
            held += stop - start
    yield runs


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            "{path} cannot be read as Parquet ({reason}). Export it again.",
            path=str(path),
            reason=str(error).partition("\n")[0][:200],
        ) from None
