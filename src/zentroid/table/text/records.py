"""From bytes to blocks of cells.

The csv module is the tokeniser. Polars is a short cut for well-formed chunks, and many times as fast, but cannot tell
which line is ragged or where a quote is out of place.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from zentroid.table.limits import MOST_ROW_BYTES
from zentroid.table.rules.head import Row
from zentroid.table.rules.notes import CELLS, EXTRA
from zentroid.table.rules.patterns import LINE
from zentroid.table.text.chunks import Chunk, count, overlong
from zentroid.table.text.encoding import undecodable
from zentroid.table.text.plain import PlainColumns

NO_SEPARATOR = "\x1f"
_NONE_PLAIN = PlainColumns()


def split_lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text)


def records(lines: list[str], sep: str, first_line: int) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
    if sep == " ":
        lines = [re.sub(r"[ \t]+(?=[\r\n]|$)", "", line).replace("\t", " ") for line in lines]
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=sep, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield Row(first_line + done, cells)
                done = start + reader.line_num
        except csv.Error:
            if len(lines[done]) > MOST_ROW_BYTES:
                raise overlong(first_line + done) from None
            yield Row(first_line + done, _misquoted_cells(lines[done], sep))
            done += 1


def _misquoted_cells(line: str, sep: str) -> list[str]:
    """Blanks may follow a closing quote. Any other quote that makes no sense is taken as it stands."""
    line = re.sub(rf'(?<=") +(?={re.escape(sep)}|$)', "", line.rstrip("\r\n"))
    try:
        return next(csv.reader([line], delimiter=sep, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = next(csv.reader([line], delimiter=sep, skipinitialspace=True, quoting=csv.QUOTE_NONE))
        return [cell[1:-1].replace('""', '"') if re.fullmatch('".*"', cell) else cell for cell in cells]


@dataclass(frozen=True)
class Splitter:
    sep: str
    width: int
    newline: str
    plain: PlainColumns

    def block(self, chunk: Chunk, parse: bool = True) -> pl.DataFrame:
        """Columns named by position. Unless `parse`, all are text."""
        data = chunk.read()
        if self.newline in ("\r", "\r\r\n"):
            data = data.replace(self.newline.encode(), b"\n")
        quoted = b'"' in data
        if self.sep == " " and not quoted:
            data = _single_spaced(data)
        if data and not (quoted and b' "' in data and self.sep.encode() + b' "' in data):
            for plain in (self.plain, _NONE_PLAIN) if parse and self.plain.dtypes else (_NONE_PLAIN,):
                with suppress(pl.exceptions.PolarsError):
                    if (block := self._by_polars(data, plain, quoted, chunk.line)) is not None:
                        return block
        return self._by_csv(data, chunk.line)

    def _by_polars(self, data: bytes, plain: PlainColumns, quoted: bool, line: int) -> pl.DataFrame | None:
        """None where Polars would pass over a fault."""
        schema = {str(j): plain.dtypes.get(str(j), pl.String) for j in range(self.width)}
        # Polars takes the width from the first line, and text that starts with x^ for compressed data.
        names = self.sep.join(schema).encode() + b"\n" if data[:1] in b"x\r\n\x1f(" else b""
        block = pl.read_csv(
            names + data,
            has_header=bool(names),
            separator=self.sep,
            schema=schema,
            decimal_comma=plain.mark == ",",
            null_values=dict.fromkeys(plain.dtypes, plain.na) if plain.na else None,
        )
        texts = block[[name for name in schema if name not in plain.dtypes]]
        if block[:, -1].has_nulls():  # short lines are padded
            inside = _occurrences(texts, self.sep) if quoted else 0
            lacking = block.height * (self.width - 1) - count(data, self.sep) + inside
            if lacking and lacking != _empty_lines(data) * (self.width - 1):
                return None
            if plain.na and block.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
        if plain.mark == "," and b"." in data and count(data, ".") != _occurrences(texts, "."):  # 3.750 becomes 3.75
            return None
        if (b"a" in data or b"A" in data) and any(column.is_nan().any() for column in block if column.dtype.is_float()):
            return None
        lines = pl.int_range(line, line + block.height, eager=True)
        if quoted and texts.width and count(data, "\n") + (not data.endswith(b"\n")) != block.height:
            breaks = texts.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series()
            lines += breaks.cum_sum().shift(fill_value=0)
        return block.hstack([lines.alias(LINE)])

    def _by_csv(self, data: bytes, line: int) -> pl.DataFrame:
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise undecodable(error, line, "UTF-8") from None
        rows, width = list(records(split_lines(text), self.sep, line)), self.width
        cells = [cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in rows]
        extras = [next(filter(str.strip, cells[width:]), None) if len(cells) > width else None for _, cells in rows]
        columns = zip(*cells, strict=True) if cells else [()] * width
        return pl.DataFrame(
            [
                *(pl.Series(str(j), column, pl.String) for j, column in enumerate(columns)),
                pl.Series(LINE, [row.line for row in rows], pl.Int64),
                pl.Series(CELLS, [len(row.cells) for row in rows], pl.Int64),
                pl.Series(EXTRA, extras, pl.String),
            ]
        )


def _empty_lines(data: bytes) -> int:
    codes = np.frombuffer(b"\n" + data.replace(b"\r\n", b"\n"), np.uint8) == ord("\n")
    return int(np.count_nonzero(codes[1:] & codes[:-1]))


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \r", b"\r").replace(b" \n", b"\n").strip(b" ")


def _occurrences(texts: pl.DataFrame, mark: str) -> int:
    return sum(texts.select(pl.all().str.count_matches(mark, literal=True).sum()).row(0)) if texts.width else 0
