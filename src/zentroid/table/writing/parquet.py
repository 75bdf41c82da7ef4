"""Rows as Parquet."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from zentroid.table.writing.csv import CsvWriter


class ParquetWriter:
    suffix = ".parquet"

    def write_piece(self, rows: pl.DataFrame, piece: Path, is_first: bool) -> None:
        with _as_os_error():
            rows.write_parquet(piece, compression="snappy", row_group_size=_rows_at_once(rows.width))

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        if len(pieces) == 1:
            shutil.move(pieces[0], target)
            return
        rows = pl.scan_parquet(list(pieces), glob=False, hive_partitioning=False)
        with _as_os_error():
            rows.sink_parquet(target, compression="snappy", row_group_size=_rows_at_once(len(rows.collect_schema())))
        for piece in pieces:
            piece.unlink()

    def write_small(self, frame: pl.DataFrame, target: Path, decimal: str = ".") -> None:
        CsvWriter().write_small(frame, target)


def _rows_at_once(columns: int) -> int:
    """The join holds several row groups in memory."""
    return max(1_500_000 // columns, 1000)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
        raise OSError(str(error)) from error
