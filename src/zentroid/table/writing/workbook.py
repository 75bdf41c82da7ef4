"""Rows as a workbook, with a second sheet for the groups. Text is stored as text, so none of it runs."""

import datetime
import math
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.table.text.dialect import Dialect
from zentroid.table.writing.csv import CsvWriter

_MOST_COLUMNS = 16_384
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


@dataclass(frozen=True)
class WorkbookWriter:
    formats: Sequence[tuple[str, str | None]] = ()  # each input column's name and number format
    suffix = ".xlsx"

    def write_piece(self, rows: pl.DataFrame, piece: Path, is_first: bool) -> None:
        if rows.width > _MOST_COLUMNS:
            raise InputError("The sheet has no room for more columns. Save it as CSV, and give that file.")
        piece.write_bytes(pickle.dumps((rows.columns, _cells(rows))))

    def join(self, pieces: Sequence[Path], target: Path, groups: pl.DataFrame | None = None) -> None:
        import xlsxwriter

        (piece,) = pieces  # a sheet is always one part
        packed = BytesIO()
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": piece.parent, "use_zip64": True})
        try:
            names, columns = pickle.loads(piece.read_bytes())
            formats = {j: code for j, (name, code) in enumerate(self.formats) if code and names[j : j + 1] == [name]}
            _add_sheet(book, "rows", names, columns, formats)
            if groups is not None:
                add_frame(book, "groups", groups)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        target.write_bytes(packed.getbuffer())
        piece.unlink()

    def write_small(self, frame: pl.DataFrame, target: Path, decimal: str = ".") -> None:
        """A workbook has no dialect, so this is the one that a spreadsheet program in the user's language expects."""
        dialect = Dialect(";" if decimal == "," else ",", decimal, bom=True, newline="\r\n")
        CsvWriter(dialect).write_small(frame, target)


def add_frame(book: Any, title: str, frame: pl.DataFrame) -> None:
    """As a sheet of an XlsxWriter workbook."""
    _add_sheet(book, title, frame.columns, _cells(frame), {})


def _cells(frame: pl.DataFrame) -> list[list[Any]]:
    # By way of text, 0.973 in single precision does not become 0.9729999899864197.
    exact = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    return [column.to_list() for column in exact]


def _add_sheet(
    book: Any, title: str, names: Sequence[str], columns: Sequence[Sequence[Any]], formats: dict[int, str]
) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    times = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
    styles = []  # of each column, by the type of the cell
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        own = book.add_format({"num_format": formats[j]}) if j in formats else None
        has_times = any(type(cell) in times for cell in column[:100])
        styles.append(times | dict.fromkeys(times if has_times else (int, float), own) if own else times)
        sheet.set_column(j, j, _width([name, *column[:100]]))
        write_text(sheet, 0, j, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0]), len(names) - 1)
    for i, row in enumerate(zip(*columns, strict=True), 1):
        for j, cell in enumerate(row):
            kind = type(cell)
            if kind is int or (kind is float and math.isfinite(cell)):
                sheet.write_number(i, j, cell, styles[j].get(kind))
            elif kind is bool:
                sheet.write_boolean(i, j, cell)
            elif kind in times:
                sheet.write_datetime(i, j, cell, styles[j][kind])
            elif cell is not None:
                write_text(sheet, i, j, str(cell))


def write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _width(cells: Iterable[Any]) -> int:
    return 3 + min(max(10 if type(cell) is float else len(str(cell)) for cell in cells), 40)
