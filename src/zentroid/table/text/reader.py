"""A delimited text file as a table: guessed from its head, and checked on every line."""

import codecs
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from zentroid.findings import Finding
from zentroid.table.limits import Budget
from zentroid.table.options import ReadOptions
from zentroid.table.rules.inference import Batch, Inference, Inferred, Layout, without_lines
from zentroid.table.rules.texts import without_blanks
from zentroid.table.spelling import Spelling
from zentroid.table.table import Part, Table
from zentroid.table.text.chunks import Chunk, cut
from zentroid.table.text.dialect import Dialect
from zentroid.table.text.encoding import detect_encoding, in_utf8
from zentroid.table.text.records import Splitter
from zentroid.table.text.start import FileStart, read_start
from zentroid.table.unpack import Scratch
from zentroid.table.writing.csv import CsvWriter

_Inspected = tuple[Chunk, Batch]

_CHUNK_BYTES = range(4 << 10, 8 << 20)
_CHUNKS_AT_ONCE = 2


class _CheckedChunk(NamedTuple):
    """With what the first pass found, so that later ones need not look again."""

    chunk: Chunk
    dropped: pl.Series  # lines that hold no data
    tidy: frozenset[str]  # text columns with no cell to blank or trim

    def block(self, splitter: Splitter, parse: bool) -> pl.DataFrame:
        return without_lines(without_blanks(splitter.block(self.chunk, parse), self.tidy), self.dropped)


@dataclass(frozen=True)
class TextPart:
    chunks: list[_CheckedChunk]
    splitter: Splitter
    layout: Layout
    frame: pl.DataFrame | None  # of a table that stays in memory

    def read(self) -> pl.DataFrame:
        if self.frame is not None:
            return self.frame
        return pl.concat(self.layout.frame(each.block(self.splitter, parse=True), each.tidy) for each in self.chunks)

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        if not verbatim:
            return self.read() if values is None else values
        names = self.layout.names
        return pl.concat(each.block(self.splitter, parse=False)[list(names)].rename(names) for each in self.chunks)


def read_text(path: Path, options: ReadOptions, remembered: Spelling, budget: Budget, scratch: Scratch) -> Table:
    encoding = codecs.lookup(options.encoding).name if options.encoding else detect_encoding(path, remembered.encoding)
    path = in_utf8(path, encoding, scratch).absolute()
    start = read_start(path, options, remembered)
    splitter, growth = start.splitter, 1 + 8 * start.cells_per_byte  # the text stays beside its values
    size = path.stat().st_size * growth
    inference = Inference(start.header, options, remembered.within("text", start.sep), start.sep, splitter.plain.parsed)
    kept = budget.holds(size)

    def inspect(chunk: Chunk) -> _Inspected:
        stored = replace(chunk, source=path)
        reload = None if kept else partial(splitter.block, stored)
        return stored, inference.inspect(splitter.block(chunk), chunk.is_last, reload)

    chunk_bytes = int(min(max(budget.part_bytes / growth, _CHUNK_BYTES.start), _CHUNK_BYTES.stop))
    found = _in_turn(inspect, cut(path, start.offset, start.line, chunk_bytes, splitter.sep, splitter.newline[-1]))
    inferred = inference.conclude([batch for _, batch in found])

    rows = sum(batch.rows for _, batch in found)
    found = [(chunk, batch) for chunk, batch in found if batch.rows] or found[:1]
    is_whole = budget.is_one_part(rows, size)
    if is_whole and budget.memory:  # such a table outlives its file
        found = [(replace(chunk, source=chunk.read()), batch) for chunk, batch in found]
    runs = [found] if is_whole else [[each] for each in found]
    parts: list[Part] = [_part(run, splitter, inferred.layout) for run in runs]
    dialect = _dialect(start, inferred, encoding)
    findings = _findings(dialect, inferred.layout) + inferred.findings
    spelling = replace(inferred.spelling, source="text", encoding=encoding, sep=start.sep)
    columns = list(inferred.layout.names.values())
    plain = dialect.decimal == "." and all(form.is_plain for form in inferred.layout.formats.values())
    return Table(
        parts, rows, columns, CsvWriter(dialect), findings, inferred.strays, plain_numbers=plain, spelling=spelling
    )


def _in_turn(inspect: Callable[[Chunk], _Inspected], chunks: Iterator[Chunk]) -> list[_Inspected]:
    """While chunks are parsed, the next is fetched. Of several faults, the earliest is reported."""
    outcomes, pending = [], deque[Future[_Inspected]]()
    with ThreadPoolExecutor(_CHUNKS_AT_ONCE) as pool:
        for chunk in chunks:
            pending.append(pool.submit(inspect, chunk))
            if len(pending) > _CHUNKS_AT_ONCE:
                outcomes.append(pending.popleft().result())
        return outcomes + [future.result() for future in pending]


def _part(run: list[_Inspected], splitter: Splitter, layout: Layout) -> TextPart:
    frames = [batch.frame for _, batch in run if batch.frame is not None]
    chunks = [_CheckedChunk(chunk, batch.dropped, batch.tidy) for chunk, batch in run]
    return TextPart(chunks, splitter, layout, pl.concat(frames) if frames else None)


def _dialect(start: FileStart, inferred: Inferred, encoding: str) -> Dialect:
    """Where the file leaves one open, a semicolon goes with a decimal comma."""
    all_whole = all(form.whole for form in inferred.layout.formats.values())
    decimal = inferred.spelling.decimal or ("," if start.sep == ";" and all_whole else ".")
    sep = start.sep or (";" if decimal == "," else ",")
    return Dialect(sep, decimal, encoding, start.bom, start.splitter.newline[-2:], start.announced)


def _findings(dialect: Dialect, layout: Layout) -> list[Finding]:
    encoding = "utf-8" if dialect.encoding in ("ascii", "utf-8-sig") else dialect.encoding
    bare_numbers = not any(form.symbols or form.late_minus for form in layout.formats.values())
    if bare_numbers and (dialect.sep, dialect.decimal, encoding, dialect.announced) == (",", ".", "utf-8", False):
        return []
    return [
        Finding("dialect", sep=dialect.sep, decimal=dialect.decimal, encoding=encoding, announced=dialect.announced)
    ]
