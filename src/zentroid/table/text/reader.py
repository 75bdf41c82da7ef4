"""A delimited text file as a table: guessed from its head, and checked on every line."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from zentroid.findings import Finding
from zentroid.table.limits import MOST_ROW_BYTES, Budget, require_few_columns
from zentroid.table.options import ReadOptions
from zentroid.table.rules.grid import Layout, Survey, without_lines
from zentroid.table.rules.header import Header, Row, find_header
from zentroid.table.rules.spelling import numbers_among, shape_of
from zentroid.table.table import Part, Table
from zentroid.table.text.dialect import Dialect, announced_separator, find_separator
from zentroid.table.text.encoding import detect_encoding, in_utf8, undecodable
from zentroid.table.text.records import NO_SEPARATOR, Chunk, Splitter, overlong, records, split_lines
from zentroid.table.unpack import Scratch
from zentroid.table.writing.csv import CsvWriter

_HEAD_LINES = 200
_HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 8 << 20


@dataclass(frozen=True)
class TextPart:
    chunks: list[tuple[Chunk, pl.Series]]  # each with its lines that hold no data
    splitter: Splitter
    layout: Layout
    frame: pl.DataFrame | None

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        frame = self.frame
        if frame is None:
            frame = pl.concat(self.layout.frame(block) for block in self._blocks(typed=True))
        return frame if columns is None else frame[list(columns)]

    def as_written(self) -> pl.DataFrame:
        names = self.layout.names
        return pl.concat(block[list(names)].rename(names) for block in self._blocks(typed=False))

    def _blocks(self, typed: bool) -> list[pl.DataFrame]:
        return [without_lines(self.splitter.block(chunk, typed), dropped) for chunk, dropped in self.chunks]


def read_text(path: Path, options: ReadOptions, budget: Budget, scratch: Scratch) -> Table:
    encoding = codecs.lookup(options.encoding).name if options.encoding else detect_encoding(path)
    text = in_utf8(path, encoding, scratch).absolute()
    lines, bom = _head(text, options.header_row or 0)
    head = "".join(lines)
    announced = announced_separator(head)
    sep = options.sep or announced or find_separator(head, options)
    newline = next((end for end in ("\r\n", "\n", "\r") if end in head), "\n")
    skipped = bool(announced)
    rows = list(islice(records(lines[skipped:], sep or NO_SEPARATOR, 1 + skipped), None))
    header = find_header(rows, options.header_row, options.na)
    body = rows[header.start :]
    line = body[0].line if body else len(lines) + 1
    start = 3 * bom + len("".join(lines[: line - 1]).encode())

    splitter = Splitter(sep or NO_SEPARATOR, len(header.cells), newline[-1].encode())
    size = text.stat().st_size - start
    if size > len(head):
        splitter = _with_plain_columns(splitter, header, body, options)
    growth = 1 + 8 * len(header.cells) * len(rows) / len(head)  # the text is kept beside its numbers
    kept = budget.holds(size * growth)
    survey, chunks = Survey(header, options, sep, splitter.floats), []
    for chunk, is_last in splitter.cut(
        text, start, line, max(min(_CHUNK_BYTES, int(budget.part_bytes / growth)), 1 << 12)
    ):
        chunks.append(chunk if kept else replace(chunk, source=text))
        survey.add(splitter.block(chunk), is_last, None if kept else partial(splitter.block, chunks[-1]))
    reading = survey.conclude()

    layout, count = reading.layout, sum(stretch.rows for stretch in reading.stretches)
    found = [(chunk, stretch) for chunk, stretch in zip(chunks, reading.stretches, strict=True) if stretch.rows]
    found = found or [(chunks[0], reading.stretches[0])]
    parts: list[Part] = [
        TextPart(
            [(chunk, stretch.dropped) for chunk, stretch in run],
            splitter,
            layout,
            pl.concat(layout.frame(stretch.data()) for _, stretch in run) if kept else None,
        )
        for run in ([found] if budget.is_one_part(count, size * growth) else [[each] for each in found])
    ]
    decimal = reading.decimal or ("," if sep == ";" and all(f.whole for f in layout.formats.values()) else ".")
    dialect = Dialect(sep or (";" if decimal == "," else ","), decimal, encoding, bom, newline, bool(announced))
    return Table(
        parts,
        count,
        list(layout.names.values()),
        CsvWriter(dialect),
        _findings(dialect) + reading.findings,
        reading.strays,
    )


def _head(path: Path, header_row: int) -> tuple[list[str], bool]:
    """The first whole lines, and whether a byte-order mark precedes them."""
    with path.open("rb") as file:
        data = file.read(_HEAD_BYTES)
        while max(data.count(b"\n"), data.count(b"\r")) < header_row + 30 and (more := file.read(len(data))):
            data += more
            if max(map(len, whole := data.splitlines())) > MOST_ROW_BYTES:
                raise overlong(1 + whole.index(max(whole, key=len)))
            if len(data) > 2 * MOST_ROW_BYTES and len(whole) > header_row + 1:
                break
        lines = data.splitlines(keepends=True)
        if file.read(1):
            lines.pop()
    data = b"".join(lines[: header_row + _HEAD_LINES])
    try:
        return split_lines(data.decode("utf-8-sig")), data.startswith(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        raise undecodable(error, 1, "UTF-8") from None


def _with_plain_columns(splitter: Splitter, header: Header, body: list[Row], options: ReadOptions) -> Splitter:
    """Columns that Polars can parse as it reads, as far as the head shows."""
    require_few_columns(splitter.width)
    if any(re.search("[0-9]", spelling) and not numbers_among([spelling]) for spelling in options.na or ()):
        return splitter
    rows = [row.cells for row in body if len(row.cells) == splitter.width]
    floats: dict[str, dict[str, str]] = {".": {}, ",": {}}
    integers = set()
    for j in header.numeric if rows else ():
        cells = [row[j] for row in rows if j < splitter.width and row[j]]
        joined = " ".join(cells) + " "
        if re.fullmatch(r"(?:(?:0|-?[1-9][0-9]{0,17}) )+", joined):
            # Codes have one width, and those with leading zeros may come later.
            if len(widths := set(map(len, cells))) > 1 or widths == {1}:
                integers.add(str(j))
            continue
        for mark in options.decimal or ".,":
            plain = re.fullmatch(rf"(?:-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)? )+", joined)
            if (
                plain
                and mark != splitter.sep
                and any((shape := shape_of(cell)) and shape.says == mark for cell in cells)
            ):
                floats[mark][str(j)] = mark
    return replace(splitter, floats=max(floats.values(), key=len), integers=frozenset(integers))


def _findings(dialect: Dialect) -> list[Finding]:
    encoding = "utf-8" if dialect.encoding in ("ascii", "utf-8-sig") else dialect.encoding
    if (dialect.sep, dialect.decimal, encoding) == (",", ".", "utf-8"):
        return []
    return [Finding("dialect", sep=dialect.sep, decimal=dialect.decimal, encoding=encoding)]
