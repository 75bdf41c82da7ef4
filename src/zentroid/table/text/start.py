"""What the first lines of a text file tell: its separator and header, and where its data begins."""

import codecs
from dataclasses import dataclass, replace
from pathlib import Path

from zentroid.table.limits import MOST_ROW_BYTES
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import shape_of
from zentroid.table.rules.head import Row
from zentroid.table.rules.header import Header, find_header, remembered_header_line
from zentroid.table.spelling import Spelling
from zentroid.table.text.chunks import overlong
from zentroid.table.text.dialect import announced_separator, find_separator
from zentroid.table.text.encoding import undecodable
from zentroid.table.text.plain import plain_columns
from zentroid.table.text.records import NO_SEPARATOR, Splitter, records, split_lines

_HEAD_LINES = range(30, 200)
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class FileStart:
    sep: str | None  # None for a single column
    announced: bool
    bom: bool
    header: Header
    splitter: Splitter
    offset: int  # of the data, in bytes
    line: int
    cells_per_byte: float


def read_start(path: Path, options: ReadOptions, remembered: Spelling) -> FileStart:
    lines, bom = _head(path, options.header_row or remembered.header_row or 0)
    head = "".join(lines)
    announced = announced_separator(head)
    sep = options.sep or announced
    if sep is None:
        sep = remembered.sep if _fits(lines, remembered) else find_separator(head, options)
    rows = list(records(lines[bool(announced) :], sep or NO_SEPARATOR, 1 + bool(announced)))
    header = find_header(rows, options, remembered)
    body = rows[header.start :]
    if (sep in (" ", "\t") or head.startswith('"')) and _has_row_names(body, len(header.cells)):
        header = replace(header, cells=["", *header.cells])

    width, line = len(header.cells), body[0].line if body else len(lines) + 1
    start = len(codecs.BOM_UTF8) * bom + len("".join(lines[: line - 1]).encode())
    newline = next((end for end in ("\r\r\n", "\r\n", "\n", "\r") if end in head), "\n")
    is_long = path.stat().st_size > _HEAD_BYTES
    plain = plain_columns([row.cells for row in body if is_long and len(row.cells) == width], sep, options)
    splitter = Splitter(sep or NO_SEPARATOR, width, newline, plain)
    return FileStart(sep, bool(announced), bom, header, splitter, start, line, width * len(rows) / len(head))


def _fits(lines: list[str], remembered: Spelling) -> bool:
    """Whether the remembered separator brings out the remembered names."""
    if remembered.source != "text":
        return False
    rows = records(lines, remembered.sep or NO_SEPARATOR, 1)
    if remembered.header_row == 0:  # there are no names, so it must at least set numbers apart in every row
        return all(any(map(shape_of, row.cells)) for row in rows if row.cells)
    return remembered_header_line(rows, remembered) is not None


def _head(path: Path, header_row: int) -> tuple[list[str], bool]:
    """The first whole lines, and whether a byte-order mark precedes them."""
    with path.open("rb") as file:
        data = file.read(_HEAD_BYTES)
        lines = data.splitlines(keepends=True)
        while len(lines) <= _skipped(lines, header_row) + _HEAD_LINES.start and (more := file.read(len(data))):
            data += more
            lines = data.splitlines(keepends=True)
            if len(longest := max(lines, key=len)) > MOST_ROW_BYTES:
                raise overlong(1 + lines.index(longest))
        if file.read(1):
            lines.pop()
    data = b"".join(lines[: _skipped(lines, header_row) + _HEAD_LINES.stop])
    try:
        return split_lines(data.decode("utf-8-sig")), data.startswith(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        raise undecodable(error, 1, "UTF-8") from None


def _skipped(lines: list[bytes], header_row: int) -> int:
    """Lines that are known to precede the table."""
    return header_row or next((i for i, line in enumerate(lines) if line.strip()[:1] not in b"#\xef"), len(lines))


def _has_row_names(body: list[Row], named: int) -> bool:
    """R gives its row names no header."""
    firsts = [row.cells[0] for row in body if len(row.cells) == named + 1]
    return len(set(firsts)) == len(firsts) > max(2, 0.9 * len(body))
