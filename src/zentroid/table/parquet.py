"""Parquet files, alone or as the pieces of one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from zentroid.errors import InputError
from zentroid.table.frames import table_of_parts
from zentroid.table.limits import Budget, require_few_columns
from zentroid.table.table import FramePart, Table


@dataclass(frozen=True)
class _Rows:
    path: Path
    hive: bool  # folders such as year=2024 hold a column's value
    start: int = 0
    count: int = 0

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.path, glob=False, hive_partitioning=self.hive)


@dataclass(frozen=True)
class ParquetPart:
    runs: list[_Rows]
    schema: pl.Schema

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        return self.read() if values is None else values

    def read(self) -> pl.DataFrame:
        wanted = [pl.selectors.by_name(name, require_all=True) for name in self.schema]
        frames = []
        for run in self.runs:
            with _blaming(run.path):
                frame = run.scan().slice(run.start, run.count).select(wanted).collect()
                frames.append(frame.cast({name: self.schema[name] for name in frame.columns}))
        return pl.concat(frames)


def read_parquet(paths: Sequence[Path], hive: bool, budget: Budget) -> Table:
    files, schema = [], None
    for path in paths:
        file = _Rows(path.absolute(), hive)
        with _blaming(path):
            scan = file.scan()
            own = scan.collect_schema()
            require_few_columns(len(own))
            schema = own if schema is None else _common_schema(schema, own, path)
            files.append(replace(file, count=scan.select(pl.len()).collect().item()))
    assert schema is not None
    rows, largest = sum(file.count for file in files), max(files, key=lambda file: file.count)
    head = ParquetPart([replace(largest, count=min(1000, 1 + 100_000 // max(len(schema), 1)))], schema).read()
    row_bytes = max(head.estimated_size() / max(head.height, 1), 8 * head.width)
    if budget.is_one_part(rows, rows * row_bytes) or not rows:
        return table_of_parts([FramePart(ParquetPart(files, schema).read())], rows, schema)
    return table_of_parts(
        [ParquetPart(runs, schema) for runs in _divide(files, budget.part_rows(row_bytes))], rows, schema
    )


def _divide(files: Sequence[_Rows], most: int) -> Iterator[list[_Rows]]:
    """Large files are cut into equal runs, and small ones share a part."""
    runs: list[_Rows] = []
    held = 0
    for file in files:
        cuts = -(-file.count // most)
        for cut in range(cuts):
            start, stop = file.count * cut // cuts, file.count * (cut + 1) // cuts
            if held + stop - start > most:
                yield runs
                runs, held = [], 0
            runs.append(replace(file, start=start, count=stop - start))
            held += stop - start
    yield runs


def _common_schema(before: pl.Schema, own: pl.Schema, path: Path) -> pl.Schema:
    if own == before:
        return before
    for name in [*before, *own]:
        kinds = {schema.get(name) for schema in (before, own)} - {pl.Null()}
        if len({"number" if kind and kind.is_numeric() else kind and kind.base_type() for kind in kinds}) > 1 or (
            None in kinds
        ):
            raise InputError(
                "{path} differs from the files before it in the column {column}. Give only files of one table.",
                path=str(path),
                column=name,
            )
    return pl.concat([before.to_frame(), own.to_frame()], how="diagonal_relaxed").schema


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
