"""One sheet of a workbook, chosen and loaded."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zentroid.errors import InputError
from zentroid.table.limits import MOST_WORKBOOK_BYTES, require_modest_unpacking
from zentroid.table.readers.xlsx import SheetDetails, sheet_details
from zentroid.table.rules.cells import NATIVE, shape_of

HEAD_ROWS = 200
_TABLE_ROWS = 20  # with numbers, that make a sheet more than a cover or a summary


@dataclass(frozen=True)
class Sheet:
    name: str
    others: list[str]  # the workbook's other visible sheets
    cells: list[list[Any]]  # of the used range
    first_line: int  # of that range, counted from 1
    first_column: int  # counted from 0
    details: SheetDetails


def load_sheet(path: Path, wanted: str | None, remembered: str | None, header_row: int) -> Sheet:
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
                    _sheet_name([each.name for each in about], wanted), load_merged_cells=False
                )
            cells = sheet.to_python(preserve_errors=True, empty_as_none=True)
            details = sheet_details(path, sheet.name, HEAD_ROWS + header_row) or SheetDetails(_merged(book, sheet.name))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise InputError(
            "The workbook cannot be read ({reason}). Remove any password and far-off cells, or save it as CSV.",
            reason=str(error)[:200],
        ) from None
    top, left = sheet.start or (0, 0)
    return Sheet(sheet.name, [name for name in visible if name != sheet.name], cells, top + 1, left, details)


def as_text(cell: Any) -> str | None:
    """A native number is marked, so that no decimal mark can change it."""
    if cell is None or isinstance(cell, str):
        return cell if cell and not cell.isspace() else None
    if type(cell) in (int, float):
        return NATIVE + repr(int(cell) if abs(cell) < 2**53 and cell == int(cell) else cell)
    return str(getattr(cell, "value", cell))  # an error such as #N/A has a value


def _merged(book: Any, name: str) -> list[tuple[int, int, int]]:
    from python_calamine import MergedCellsNotSupported

    try:
        ranges = book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
    except MergedCellsNotSupported:  # in ods
        return []
    return [(top + 1, bottom + 1, left) for (top, left), (bottom, _) in ranges]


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
        head = sheet.to_python(nrows=HEAD_ROWS, empty_as_none=True)
        counts = [sum(shape_of(as_text(cell) or "") is not None for cell in row) for row in head]
        if sum(count > 1 for count in counts) >= (1 if name == remembered else _TABLE_ROWS):
            return sheet
        if sum(counts) > most:
            best, most = sheet, sum(counts)
    return best
