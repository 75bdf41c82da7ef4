"""From bytes to blocks of cells. Polars reads what is well-formed, and the csv module what is not."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from zentroid.errors import InputError
from zentroid.table.limits import MOST_ROW_BYTES
from zentroid.table.rules.census import LINE
from zentroid.table.rules.header import Row
from zentroid.table.rules.notes import CELLS, EXTRA
from zentroid.table.text.encoding import undecodable

NO_SEPARATOR = "\x1f"
_TAIL_BYTES = 1 << 15


@dataclass(frozen=True)
class Chunk:
    """Whole records, in memory or in their file."""

    source: bytes | Path
    start: int
    size: int
    line: int

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        with self.source.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


def split_lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def records(lines: list[str], sep: str, first_line: int = 1) -> Iterator[Row]:
    """A line whose quotes make no sense is taken as it stands."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[i] for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=sep, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield Row(first_line + done, _unpadded(cells, sep))
                done = start + reader.line_num
        except csv.Error:
            yield Row(first_line + done, _unpadded(_loosely(lines[done], sep), sep))
            done += 1


def _loosely(line: str, sep: str) -> list[str]:
    mark = re.escape(sep)
    cells = re.findall(rf'(?:^|{mark})(?: *"((?:[^"]|"")*)" *(?={mark}|$)|([^{mark}]*))', line.rstrip("\r\n"))
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _unpadded(cells: list[str], sep: str) -> list[str]:
    return cells[:-1] if sep == " " and cells and not cells[-1] else cells


@dataclass(frozen=True)
class Splitter:
    sep: str
    width: int
    newline: bytes = b"\n"
    floats: Mapping[str, str] = field(default_factory=dict)  # columns of plain decimals, and their one mark
    integers: frozenset[str] = frozenset()

    def cut(self, path: Path, start: int, line: int, size: int) -> Iterator[tuple[Chunk, bool]]:
        """Chunks in memory, and whether each is the last. That one is short, so that footnotes slow down little."""
        end = path.stat().st_size
        with path.open("rb") as file:
            while True:
                left = max(end - start, 0)
                file.seek(start)
                data = self._whole_records(
                    file, left if left <= 2 * _TAIL_BYTES else min(size, left - _TAIL_BYTES), left, line
                )
                yield Chunk(data, start, len(data), line), len(data) == left
                if len(data) == left:
                    return
                start, line = start + len(data), line + data.count(self.newline)

    def _whole_records(self, file: io.BufferedReader, size: int, left: int, line: int) -> bytes:
        start = file.tell()
        while size < left:
            file.seek(start + size)
            ahead = file.read(1 << 16).find(self.newline)
            if ahead < 0 and size <= MOST_ROW_BYTES * 2:
                size += 1 << 16
                continue
            file.seek(start)
            data = file.read(size + ahead + 1)
            if ahead < 0:
                break
            if b'"' not in data or data.count(b'"') % 2 == 0 or not self._ends_in_quotes(data):
                return data
            size = len(data) + max(1 << 12, len(data) // 8)
            if size > MOST_ROW_BYTES * 2:
                break
        else:
            file.seek(start)
            return file.read(left)
        raise overlong(line + data.count(self.newline))

    def _ends_in_quotes(self, data: bytes) -> bool:
        """Whether the last quote that opens a cell is still open; 24" inside a cell opens nothing."""
        mark = re.escape(self.sep.encode())
        quoted = re.compile(rb"(?<![^\r\n" + mark + rb'])"[^"]*(?:""[^"]*)*("?)')
        last = None
        for last in quoted.finditer(data):  # noqa: B007
            pass
        return last is not None and not last[1] and len(last[0]) < 1 << 20

    def block(self, chunk: Chunk, typed: bool = True) -> pl.DataFrame:
        """Columns named by position. Unless `typed`, all are text; an empty cell is null."""
        data = chunk.read()
        if self.newline == b"\r":
            data = data.replace(b"\r", b"\n")
        if self.sep == " ":
            data = _single_spaced(data)
        quoted = b'"' in data
        if not (quoted and self.sep.encode() + b' "' in data):
            for dtypes in ([self._dtypes()] if typed and (self.floats or self.integers) else []) + [{}]:
                with suppress(pl.exceptions.PolarsError):
                    if (block := self._by_polars(data, dtypes, quoted, chunk.line)) is not None:
                        return _blank_to_null(block)
        return _blank_to_null(self._by_csv(data, chunk.line))

    def _dtypes(self) -> dict[str, type[pl.DataType]]:
        return {**dict.fromkeys(self.floats, pl.Float64), **dict.fromkeys(self.integers, pl.Int64)}

    def _by_polars(self, data: bytes, dtypes: dict, quoted: bool, line: int) -> pl.DataFrame | None:
        schema = {str(j): dtypes.get(str(j), pl.String) for j in range(self.width)}
        comma = bool(dtypes) and "," in self.floats.values()
        # A header of our own: Polars takes the width from the first line, and text that starts with x^ for zlib.
        names = self.sep.join(schema).encode() + b"\n"
        block = pl.read_csv(names + data, separator=self.sep, schema=schema, decimal_comma=comma)
        texts = block.select(pl.selectors.string())
        # Polars pads short lines, and reads 3.750 as 3.75 even where the decimal mark is a comma.
        if block[:, -1].has_nulls():
            inside = _occurrences(texts, self.sep) if quoted else 0
            if data.count(self.sep.encode()) - inside != block.height * (self.width - 1):
                return None
        if comma and b"." in data and data.count(b".") != _occurrences(texts, "."):
            return None
        lines = pl.int_range(line, line + block.height, dtype=pl.Int64, eager=True)
        if quoted and texts.width and data.count(b"\n") + (not data.endswith(b"\n")) != block.height:
            breaks = texts.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
            lines += breaks.cum_sum().shift(fill_value=0)
        return block.with_columns(lines.alias(LINE))

    def _by_csv(self, data: bytes, line: int) -> pl.DataFrame:
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise undecodable(error, line, "UTF-8") from None
        rows, width = list(records(split_lines(text), self.sep, line)), self.width
        cells = [row.cells if len(row.cells) == width else (row.cells + [""] * width)[:width] for row in rows]
        columns = zip(*cells, strict=True) if cells else [()] * width
        block = {str(j): pl.Series(column, dtype=pl.String) for j, column in enumerate(columns)}
        block[LINE] = pl.Series([row.line for row in rows], dtype=pl.Int64)
        block[CELLS] = pl.Series([len(row.cells) for row in rows], dtype=pl.Int64)
        extras = [
            next(filter(str.strip, islice(row.cells, width, None)), None) if len(row.cells) > width else None
            for row in rows
        ]
        return pl.DataFrame(block | {EXTRA: pl.Series(extras, dtype=pl.String)})


def overlong(line: int) -> InputError:
    return InputError(
        "Line {line} is longer than the limit of {limit} MB. Check that the file is a table with one row per line.",
        line=line,
        limit=MOST_ROW_BYTES >> 20,
    )


def _single_spaced(data: bytes) -> bytes:
    if b'"' in data:
        return data
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \r", b"\r").replace(b" \n", b"\n").strip(b" ")


def _occurrences(texts: pl.DataFrame, mark: str) -> int:
    return sum(texts.select(pl.all().str.count_matches(mark, literal=True).sum()).row(0)) if texts.width else 0


def _blank_to_null(block: pl.DataFrame) -> pl.DataFrame:
    text = pl.selectors.string()
    return block.with_columns(pl.when(text.str.strip_chars_start() != "").then(text))
