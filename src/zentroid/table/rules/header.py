"""Where the column names stand among the first rows, and what they are."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.table.limits import require_few_columns
from zentroid.table.missing import pattern_for_any
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import NATIVE, shape_of, unescaped
from zentroid.table.rules.head import Head, Row
from zentroid.table.spelling import Spelling

_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Header:
    cells: list[str]  # as written, one for each column of the rows; empty where there is none
    numeric: list[int]  # the columns that look numeric in the first rows
    start: int  # among the first rows, the first that follows the header
    notes: list[int]  # lines with units or column numbers
    findings: list[Finding]
    exists: bool = True

    def remembered(self, header_row: int | None) -> Spelling:
        """What the next file can use of it. `header_row` is the option."""
        if not self.exists:
            return Spelling(header_row=0)
        return Spelling(header_row=header_row and int(header_row), header_checksum=checksum(self.cells))


def find_header(rows: Sequence[Row], options: ReadOptions, remembered: Spelling) -> Header:
    """The row that `options` name, else one with the remembered names, else the one that looks the part."""
    missing = pattern_for_any(options.na)
    header = _header(rows, options.header_row, missing)
    if options.header_row is not None:
        return header
    if remembered.header_row == 0:
        # A first row of numbers may look like years or sizes by chance.
        names = (header.cells[j] for j in header.numeric if j < len(header.cells))
        if header.exists and header.start == 1 and header.numeric and all(map(shape_of, names)):
            return _header(rows, 0, missing)
        return header
    is_settled = not remembered.header_row and checksum(header.cells) == remembered.header_checksum
    line = None if is_settled else remembered_header_line(rows, remembered)
    return _header(rows, line, missing) if line else header


def remembered_header_line(rows: Iterable[Row], remembered: Spelling) -> int | None:
    if remembered.header_checksum is None:
        return None
    return next((row.line for row in rows if checksum(row.cells) == remembered.header_checksum), None)


def checksum(names: Sequence[str]) -> int:
    """Of a header, whatever its letter case and order."""
    return zlib.crc32("\n".join(sorted(filter(None, (tidy(name).casefold() for name in names)))).encode())


def _header(rows: Sequence[Row], header_row: int | None, missing: str) -> Header:
    if not any(cell.strip() for row in rows for cell in row.cells):
        raise InputError("The table is empty. Check that it was saved or exported completely.")
    require_few_columns(max(len(row.cells) for row in rows))
    if header_row:
        at = next((i for i, row in enumerate(rows) if row.line >= header_row), None)
        if at is None or not "".join(rows[at].cells).strip():
            raise InputError("Row {line} is empty, so it holds no column names. Check --header-row.", line=header_row)
        head = Head(rows[at:], missing)
        return Header(head.fitted(0), head.numeric, at + 1, [], [])
    head = Head(rows, missing)
    if header_row == 0:
        return Header([""] * head.width, head.numeric, 0, [], [], exists=False)
    at, is_header = head.beginning()
    if not is_header:
        return Header([""] * head.width, head.numeric, at, [], [Finding("no_header")], exists=False)
    stack = [at]
    while len(stack) < _MOST_HEADER_ROWS and head.continues_header(stack[-1] + 1, at):
        stack.append(stack[-1] + 1)
    named = [i for i in stack if i == at or not head.numbers_columns(i)]
    main = max(named, key=lambda i: len({cell.strip() for cell in rows[i].cells} - {""}))
    group = [at - 1] if at and at - 1 in head.filled and not head.is_comment(at - 1) else []
    above = [head.padded(i) for i in group + named if i < main]
    cells = _merged(head.fitted(main), above, [head.padded(i) for i in named if i != main])
    findings = [Finding("header_row", line=rows[main].line)] if head.filled[0] < main else []
    return Header(cells, head.numeric, stack[-1] + 1, [rows[i].line for i in stack if i > main], findings)


def tidy(cell: str) -> str:
    name = unicodedata.normalize("NFC", unescaped(cell.replace(NATIVE, "").replace("\ufeff", "")))
    return " ".join(name.split())


def unique_names(names: Sequence[str]) -> list[str]:
    taken, given, counts = set(names), [], Counter[str]()
    for number, name in enumerate(names, 1):
        counts[name] += 1
        if not name or counts[name] > 1:
            name = f"{name}_{counts[name]}" if name else f"column_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
        given.append(name)
    return given


def _merged(names: list[str], above: list[list[str]], others: list[list[str]]) -> list[str]:
    """Empty names are taken from the header's other rows, and repeated ones get the heading above them."""
    repeated = {name for name, count in Counter(names).items() if count > 1 and name.strip()}
    spans = bool(above) and sum(bool(cell.strip()) for cell in above[-1]) > 1
    merged, heading = [], ""
    for j, name in enumerate(names):
        heading = "".join(above[-1][j : j + 1]).strip() or heading if spans else ""
        if not name.strip():
            name = next((row[j] for row in others if j < len(row) and row[j].strip()), "")
        elif name in repeated and heading:
            name = f"{heading} {name}"
        merged.append(name)
    return merged
