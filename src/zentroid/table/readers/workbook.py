"""A workbook's sheet as a table. Its native numbers and dates are never reinterpreted."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.declared import Declared
from zentroid.table.frames import whole_as_integers
from zentroid.table.options import ReadOptions
from zentroid.table.readers.sheet import HEAD_ROWS, Sheet, as_text, load_sheet
from zentroid.table.readers.xlsx import SheetDetails
from zentroid.table.rules.formats import NumberFormat, Stray
from zentroid.table.rules.head import Row
from zentroid.table.rules.header import find_header
from zentroid.table.rules.inference import LISTED_LINES, Inference
from zentroid.table.rules.patterns import LINE
from zentroid.table.spelling import Spelling
from zentroid.table.table import Table
from zentroid.table.writing.workbook import WorkbookWriter


@dataclass(frozen=True)
class SheetPart:
    frame: pl.DataFrame
    cells: list[Sequence[Any]]  # of each column, as they were

    def read(self) -> pl.DataFrame:
        return self.frame

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        if not verbatim:
            return self.frame
        columns = ([getattr(cell, "value", cell) for cell in column] for column in self.cells)
        return pl.DataFrame(
            dict(zip(self.frame.columns, (pl.Series(c, dtype=pl.Object) for c in columns), strict=True))
        )


def read_workbook(path: Path, options: ReadOptions, remembered: Spelling) -> Table:
    header_row = options.header_row or remembered.header_row or 0
    sheet = load_sheet(path, options.sheet, remembered.sheet, header_row)
    _clear_uncalculated(sheet)
    head = enumerate(sheet.cells[: HEAD_ROWS + header_row], sheet.first_line)
    header = find_header([Row(line, [as_text(cell) or "" for cell in row]) for line, row in head], options, remembered)
    filled = _fill_merged(sheet, header.start)

    body, first_line = sheet.cells[header.start :], sheet.first_line + header.start
    columns = list(zip(*body, strict=True)) or [()] * len(header.cells)
    block = {str(j): _series(column) for j, column in enumerate(columns)}
    block[LINE] = pl.int_range(first_line, first_line + len(body), eager=True)
    inference = Inference(header, options, remembered.within("workbook"))
    batch = inference.inspect(pl.DataFrame(block), is_last=True)
    inferred = inference.conclude([batch])
    assert batch.frame is not None

    lines = batch.data()[LINE].to_list()
    cells: list[Sequence[Any]] = [columns[int(key)] for key in inferred.layout.names]
    if len(lines) < len(body):
        cells = [[column[line - first_line] for line in lines] for column in cells]
    names = {sheet.first_column + int(key): name for key, name in inferred.layout.names.items()}
    formats = _number_formats(sheet.details, names, set(lines))
    uncalculated = _uncalculated(sheet.details, names, first_line)
    findings = [Finding("sheet", sheet=sheet.name, others=sheet.others)] if sheet.others and not options.sheet else []
    findings += [Finding("merged_cells")] if filled else []
    findings += [Finding("uncalculated", columns=list(uncalculated))] if uncalculated else []
    return Table(
        [SheetPart(batch.frame, cells)],
        len(lines),
        batch.frame.columns,
        WorkbookWriter([(name, formats.get(name)) for name in names.values()]),
        findings + _hidden(sheet.details, names, lines) + inferred.findings,
        inferred.strays | uncalculated,
        {name: Declared(number_format=code) for name, code in formats.items()},
        replace(inferred.spelling, source="workbook", sheet=sheet.name),
    )


def _clear_uncalculated(sheet: Sheet) -> None:
    for line, column in sheet.details.uncalculated:
        i, j = line - sheet.first_line, column - sheet.first_column
        if 0 <= i < len(sheet.cells) and 0 <= j < len(sheet.cells[i]):
            sheet.cells[i][j] = None


def _fill_merged(sheet: Sheet, start: int) -> int:
    """Gives a merged cell's value to each row that it spans, and counts the cells so filled.

    Rows with no cell of their own stay empty: they only make the row above them taller.
    """
    fills = []
    for top, bottom, left in sheet.details.merged:
        first, last, j = top - sheet.first_line, bottom - sheet.first_line, left - sheet.first_column
        if start <= first < len(sheet.cells) and 0 <= j < len(sheet.cells[first]):
            value, below = sheet.cells[first][j], sheet.cells[first + 1 : last + 1]
            fills += [(row, j, value) for row in below if value is not None and any(c is not None for c in row)]
    for row, j, value in fills:
        row[j] = value
    return len(fills)


def _number_formats(details: SheetDetails, names: dict[int, str], lines: set[int]) -> dict[str, str]:
    """Of the columns in which nearly all numbers share one."""
    formats = {}
    for column, name in names.items():
        counts = Counter(code for line, code in details.number_formats[column].items() if line in lines)
        for code, count in counts.most_common(1):
            if code and count >= 0.9 * counts.total():
                formats[name] = code
    return formats


def _uncalculated(details: SheetDetails, names: dict[int, str], first_line: int) -> dict[str, Stray]:
    strays = {}
    for (line, column), is_total in details.uncalculated.items():
        if line >= first_line and not is_total and (name := names.get(column)) and name not in strays:
            error = InputError(
                "Line {line}, column {column}: the formula was never calculated, so the file holds no value for it. "
                "Open the workbook in a spreadsheet program, and save it.",
                line=line,
                column=name,
            )
            strays[name] = Stray(error, NumberFormat(has_native=True))
    return strays


def _hidden(details: SheetDetails, names: dict[int, str], lines: list[int]) -> list[Finding]:
    """A filter is a view and is often left on by chance, so what it hides is read, and the user is told."""
    findings = []
    if rows := sorted(details.hidden_rows.intersection(lines)):
        findings.append(Finding("hidden_rows", count=len(rows), lines=rows[:LISTED_LINES]))
    if columns := [name for column, name in names.items() if column in details.hidden_columns]:
        findings.append(Finding("hidden_columns", columns=columns))
    return findings


def _series(cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        return whole_as_integers(pl.Series(cells, dtype=pl.Float64, strict=False))
    if kinds == {datetime.date, datetime.datetime}:
        midnight = datetime.time()
        return pl.Series([datetime.datetime.combine(c, midnight) if type(c) is datetime.date else c for c in cells])
    if len(kinds) == 1 and kinds <= {bool, datetime.date, datetime.datetime, datetime.time, datetime.timedelta}:
        return pl.Series(cells)
    return pl.Series([as_text(cell) for cell in cells], dtype=pl.String)
