"""Rows as Parquet. Pieces are encoded in parallel, and joined without decoding them again."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import polars as pl

from zentroid.table.table import Part, as_given
from zentroid.table.writing import thrift
from zentroid.table.writing.csv import CsvWriter

_MAGIC = b"PAR1"
# Field numbers in parquet.thrift.
_FILE_ROWS, _FILE_ROW_GROUPS = 3, 4
_GROUP_COLUMNS, _GROUP_OFFSET, _GROUP_ORDINAL = 1, 5, 7
_CHUNK_OFFSET, _CHUNK_METADATA, _CHUNK_PAGE_INDEXES = 2, 3, (4, 5, 6, 7)
_METADATA_OFFSETS = (9, 10, 11, 14)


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
        try:
            rows.write_parquet(piece, compression="snappy")
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error)) from error
        return piece

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        shutil.move(pieces[0], target)
        if len(pieces) == 1:
            return
        with target.open("r+b") as file:
            whole, end = _footer(file)
            file.seek(end)
            row_groups = whole[_FILE_ROW_GROUPS].value.items
            for piece in pieces[1:]:
                with piece.open("r+b") as source:
                    footer, end = _footer(source)
                    source.truncate(end)
                    source.seek(len(_MAGIC))
                    row_groups += [
                        _moved(group, file.tell() - len(_MAGIC)) for group in footer[_FILE_ROW_GROUPS].value.items
                    ]
                    shutil.copyfileobj(source, file, 1 << 20)
                whole[_FILE_ROWS].value += footer[_FILE_ROWS].value
                piece.unlink()
            encoded = thrift.encode(whole)
            file.write(encoded + len(encoded).to_bytes(4, "little") + _MAGIC)
            file.truncate()

    def write_small(self, frame: pl.DataFrame, target: Path) -> None:
        CsvWriter().write_small(frame, target)


def _footer(file: BinaryIO) -> tuple[thrift.Struct, int]:
    """The file's metadata, and where that starts."""
    file.seek(-8, 2)
    size = int.from_bytes(file.read(4), "little")
    start = file.seek(-8 - size, 2)
    return thrift.decode(file.read(size)), start


def _moved(group: thrift.Struct, shift: int) -> thrift.Struct:
    offsets = [group.get(_GROUP_OFFSET)]
    group.pop(_GROUP_ORDINAL, None)
    for chunk in group[_GROUP_COLUMNS].value.items:
        offsets += [chunk.get(_CHUNK_OFFSET), *map(chunk[_CHUNK_METADATA].value.get, _METADATA_OFFSETS)]
        for field in _CHUNK_PAGE_INDEXES:  # optional, and full of positions of their own
            chunk.pop(field, None)
    for offset in offsets:
        if offset is not None and offset.value:
            offset.value += shift
    return group
