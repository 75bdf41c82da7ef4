"""Rows as Parquet."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from zentroid.table.table import Part, as_given
from zentroid.table.writing.csv import CsvWriter


class ParquetWriter:
    suffix = ".parquet"

    def write_piece(
        self,
        folder: Path,
        number: int,
        part: Part,
        added: pl.DataFrame,
        renamed: Mapping[str, str],
        frame: pl.DataFrame | None = None,
    ) -> Path:
        rows = as_given(part, frame).rename(dict(renamed)).hstack(added)
        piece = folder / f"piece-{number}"
        with _as_os_error():
            rows.write_parquet(piece, compression="snappy", row_group_size=_rows_at_once(rows.width))
        return piece

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        if len(pieces) == 1:
            shutil.move(pieces[0], target)
            return
        rows = pl.scan_parquet(list(pieces), glob=False, hive_partitioning=False)
        with _as_os_error():
            rows.sink_parquet(target, compression="snappy", row_group_size=_rows_at_once(len(rows.collect_schema())))
        for piece in pieces:
            piece.unlink()

    def write_small(self, frame: pl.DataFrame, target: Path) -> None:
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
