"""A workbook's sheet as a table. Its native numbers and dates are never reinterpreted."""

import datetime
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.frames import whole_as_integers
from zentroid.table.limits import MOST_WORKBOOK_BYTES, require_modest_unpacking
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import NATIVE, shape_of
from zentroid.table.rules.head import Row
from zentroid.table.rules.header import find_header
from zentroid.table.rules.inference import Inference
from zentroid.table.rules.patterns import LINE
from zentroid.table.spelling import Spelling
from zentroid.table.table import Table
from zentroid.table.writing.workbook import WorkbookWriter

_HEAD_ROWS = 200
_TABLE_ROWS = 20  # with numbers, that make a sheet more than a cover or a summary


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
    sheet, cells, first_line, findings = _load(path, options.sheet, remembered.sheet)
    head = cells[: _HEAD_ROWS + (options.header_row or remembered.header_row or 0)]
    rows = [Row(first_line + i, [_as_text(cell) or "" for cell in row]) for i, row in enumerate(head)]
    header = find_header(rows, options, remembered)
    columns = list(zip(*cells[header.start :], strict=True)) or [()] * len(header.cells)
    inference = Inference(header, options, remembered.within("workbook"))
    lines = pl.int_range(first_line + header.start, first_line + len(cells), eager=True)
    block = pl.DataFrame({str(j): _series(column) for j, column in enumerate(columns)} | {LINE: lines})
    batch = inference.inspect(block, is_last=True)
    inferred = inference.conclude([batch])
    data = batch.data()
    kept = (data[LINE] - first_line - header.start).to_list()
    originals: list[Sequence[Any]] = [columns[int(key)] for key in inferred.layout.names]
    if len(kept) < len(columns[0]):
        originals = [[column[i] for i in kept] for column in originals]
    assert batch.frame is not None
    part = SheetPart(batch.frame, originals)
    spelling = replace(inferred.spelling, source="workbook", sheet=sheet)
    findings += inferred.findings
    return Table(
        [part], data.height, part.frame.columns, WorkbookWriter(), findings, inferred.strays, spelling=spelling
    )


def _load(path: Path, wanted: str | None, remembered: str | None) -> tuple[str, list[list[Any]], int, list[Finding]]:
    """The sheet's name, its cells, and the number of their first row."""
    import python_calamine as calamine

    _require_modest_size(path)
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            about = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
            visible = [each.name for each in about if each.visible == calamine.SheetVisibleEnum.Visible]
            if wanted is None:
                sheet = _data_sheet(book, visible or book.sheet_names, remembered)
            else:
                sheet = book.get_sheet_by_name(
                    _sheet_name([each.name for each in about], str(wanted)), load_merged_cells=False
                )
            cells = sheet.to_python(preserve_errors=True, empty_as_none=True)
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise InputError(
            "The workbook cannot be read ({reason}). Remove any password and far-off cells, or save it as CSV.",
            reason=str(error)[:200],
        ) from None
    others = [name for name in visible if name != sheet.name]
    findings = [Finding("sheet", sheet=sheet.name, others=others)] if others and wanted is None else []
    return sheet.name, cells, 1 + (sheet.start or (0, 0))[0], findings


def _require_modest_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        require_modest_unpacking(path.stat().st_size, unpacked)
        if unpacked > MOST_WORKBOOK_BYTES:
            raise InputError("The workbook unpacks to more than the limit of 2 GB. Save the sheet as CSV.")


def _sheet_name(names: list[str], wanted: str) -> str:
    spellings = {str(number): name for number, name in enumerate(names, 1)}
    spellings |= {name.strip().casefold(): name for name in names}
    if (name := spellings.get(wanted.strip().casefold())) is None:
        raise InputError(
            "The workbook has no sheet {sheet}. Its sheets are: {sheets}.", sheet=wanted, sheets=", ".join(names)
        )
    return name


def _data_sheet(book: Any, names: list[str], remembered: str | None) -> Any:
    """The remembered sheet if it holds a row of numbers, else the first with a sizeable table, else the fullest."""
    best, most = None, -1
    for name in sorted(names, key=lambda name: name != remembered):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if len(names) == 1:
            return sheet
        head = sheet.to_python(nrows=_HEAD_ROWS, empty_as_none=True)
        counts = [sum(shape_of(_as_text(cell) or "") is not None for cell in row) for row in head]
        if sum(count > 1 for count in counts) >= (1 if name == remembered else _TABLE_ROWS):
            return sheet
        if sum(counts) > most:
            best, most = sheet, sum(counts)
    return best


def _series(cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        return whole_as_integers(pl.Series(cells, dtype=pl.Float64, strict=False))
    if kinds == {datetime.date, datetime.datetime}:
        midnight = datetime.time()
        return pl.Series([datetime.datetime.combine(c, midnight) if type(c) is datetime.date else c for c in cells])
    if len(kinds) == 1 and kinds <= {bool, datetime.date, datetime.datetime, datetime.time, datetime.timedelta}:
        return pl.Series(cells)
    return pl.Series([_as_text(cell) for cell in cells], dtype=pl.String)


def _as_text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell if cell and not cell.isspace() else None
    if type(cell) in (int, float):
        return NATIVE + repr(int(cell) if abs(cell) < 2**53 and cell == int(cell) else cell)
    return str(getattr(cell, "value", cell))  # an error such as #N/A has a value
