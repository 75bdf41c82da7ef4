"""A delimited text file as a table: guessed from its head, and checked on every line."""

import codecs
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from zentroid.findings import Finding
from zentroid.table.limits import MOST_ROW_BYTES, Budget
from zentroid.table.options import ReadOptions
from zentroid.table.rules.grid import Layout, Stretch, Survey, without_lines
from zentroid.table.rules.head import Row
from zentroid.table.rules.header import find_header
from zentroid.table.table import Part, Table
from zentroid.table.text.chunks import Chunk, cut, overlong
from zentroid.table.text.dialect import Dialect, announced_separator, find_separator
from zentroid.table.text.encoding import detect_encoding, in_utf8, undecodable
from zentroid.table.text.plain import plain_columns
from zentroid.table.text.records import NO_SEPARATOR, Splitter, records, split_lines
from zentroid.table.unpack import Scratch
from zentroid.table.writing.csv import CsvWriter

_HEAD_LINES = range(30, 200)
_HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 8 << 20
_CHUNKS_AT_ONCE = 2


@dataclass(frozen=True)
class TextPart:
    chunks: list[tuple[Chunk, pl.Series]]  # each with its lines that hold no data
    splitter: Splitter
    layout: Layout
    frame: pl.DataFrame | None  # of a table that stays in memory

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        frame = pl.concat(map(self.layout.frame, self._blocks(parse=True))) if self.frame is None else self.frame
        return frame if columns is None else frame[list(columns)]

    def as_written(self) -> pl.DataFrame:
        names = self.layout.names
        return pl.concat(block[list(names)].rename(names) for block in self._blocks(parse=False))

    def _blocks(self, parse: bool) -> list[pl.DataFrame]:
        return [without_lines(self.splitter.block(chunk, parse), dropped) for chunk, dropped in self.chunks]


def read_text(path: Path, options: ReadOptions, budget: Budget, scratch: Scratch) -> Table:
    encoding = codecs.lookup(options.encoding).name if options.encoding else detect_encoding(path)
    path = in_utf8(path, encoding, scratch).absolute()
    lines, bom = _head(path, options.header_row or 0)
    head = "".join(lines)
    announced = announced_separator(head)
    sep = options.sep or announced or find_separator(head, options)
    newline = next((end for end in ("\r\n", "\n", "\r") if end in head), "\n")
    rows = list(records(lines[bool(announced) :], sep or NO_SEPARATOR, 1 + bool(announced)))
    header = find_header(rows, options.header_row, options.na)
    if (sep in (" ", "\t") or head.startswith('"')) and _has_row_names(rows[header.start :], len(header.cells)):
        header = replace(header, cells=["", *header.cells])

    body, width = rows[header.start :], len(header.cells)
    line = body[0].line if body else len(lines) + 1
    start = len(codecs.BOM_UTF8) * bom + len("".join(lines[: line - 1]).encode())
    splitter = Splitter(sep or NO_SEPARATOR, width, newline[-1])
    size = path.stat().st_size
    if size > len(head.encode()) + 3:
        regular = [row.cells for row in body if len(row.cells) == width]
        splitter = replace(splitter, plain=plain_columns(regular, splitter.sep, options))
    growth = 1 + 8 * width * len(rows) / len(head)  # the text stays beside its values
    kept = budget.holds(size * growth)
    survey = Survey(header, options, sep, splitter.plain.parsed)

    def inspect(chunk: Chunk) -> tuple[Chunk, Stretch]:
        later = chunk if kept and budget.memory else replace(chunk, source=path)
        return later, survey.inspect(
            splitter.block(chunk), chunk.is_last, None if kept else partial(splitter.block, later)
        )

    chunk_bytes = max(min(_CHUNK_BYTES, int(budget.part_bytes / growth)), 1 << 12)
    chunks = cut(path, start, line, chunk_bytes, splitter.sep, splitter.newline)
    found = _map_in_turn(inspect, chunks, size)
    reading = survey.conclude([stretch for _, stretch in found])

    layout, count = reading.layout, sum(stretch.rows for _, stretch in found)
    found = [(chunk, stretch) for chunk, stretch in found if stretch.rows] or found[:1]
    parts: list[Part] = [
        TextPart(
            [(chunk, stretch.dropped) for chunk, stretch in run],
            splitter,
            layout,
            pl.concat(stretch.frame for _, stretch in run if stretch.frame is not None) if kept else None,
        )
        for run in ([found] if budget.is_one_part(count, size * growth) else [[each] for each in found])
    ]
    all_whole = all(form.whole for form in layout.formats.values())
    decimal = reading.decimal or ("," if sep == ";" and all_whole else ".")
    dialect = Dialect(sep or (";" if decimal == "," else ","), decimal, encoding, bom, newline, bool(announced))
    findings = _findings(dialect) + reading.findings
    return Table(parts, count, list(layout.names.values()), CsvWriter(dialect), findings, reading.strays)


def _map_in_turn(
    function: Callable[[Chunk], tuple[Chunk, Stretch]], chunks: Iterator[Chunk], size: int
) -> list[tuple[Chunk, Stretch]]:
    """While one chunk is parsed, the next is fetched. Of several faults, the earliest is reported."""
    if size < _HEAD_BYTES:
        return list(map(function, chunks))
    outcomes, pending = [], deque[Future[tuple[Chunk, Stretch]]]()
    with ThreadPoolExecutor(_CHUNKS_AT_ONCE) as pool:
        for chunk in chunks:
            pending.append(pool.submit(function, chunk))
            if len(pending) > _CHUNKS_AT_ONCE:
                outcomes.append(pending.popleft().result())
        return outcomes + [future.result() for future in pending]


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


def _findings(dialect: Dialect) -> list[Finding]:
    encoding = "utf-8" if dialect.encoding in ("ascii", "utf-8-sig") else dialect.encoding
    if (dialect.sep, dialect.decimal, encoding, dialect.announced) == (",", ".", "utf-8", False):
        return []
    return [
        Finding("dialect", sep=dialect.sep, decimal=dialect.decimal, encoding=encoding, announced=dialect.announced)
    ]
