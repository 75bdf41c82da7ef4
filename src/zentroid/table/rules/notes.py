"""Rows that hold no data: empty ones, comments, headings, footnotes and repeated headers."""

import re
from functools import cached_property
from typing import Any

import polars as pl

from zentroid.errors import InputError
from zentroid.table.missing import pattern_for_any
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import ANY_NUMBER, shape_of
from zentroid.table.rules.columns import excerpt
from zentroid.table.rules.header import Header, tidy, unique_names
from zentroid.table.rules.patterns import LINE

# A block has these columns if some of its lines may have another number of cells than the header.
CELLS, EXTRA = "cells", "extra"

_COMMENT = re.compile(r"\s*(#(\s|#|[^\W\d_]+\s)|//|```)")
_REMARK = re.compile(
    r"(?i)\s*([#*©†¹²³\x1a]|\(c\)|[-_=]{4}|\(?\w\)\s|\(\d+ (rows|zeilen)|[^:]{1,40}:\s"
    r"|(quellen?|sources?|notes?|hinweise?|anmerkung(en)?|stand|fußnoten?|legende|erstellt|exported|generated)[:\s])"
)
_MOST_DETAILS = 30


def without_notes(
    block: pl.DataFrame, header: Header, options: ReadOptions, is_last: bool
) -> tuple[pl.DataFrame, list[int]]:
    """The block's data rows, and the lines of its notes. A row of data with too many or too few cells is an error."""
    parsed = (block.to_series(j) for j in header.numeric if j < block.width - 1)
    if (
        not is_last
        and CELLS not in block.columns
        and any(column.dtype != pl.String and not column.has_nulls() for column in parsed)
    ):
        return block, []
    finder = _NoteFinder(block, header, pattern_for_any(options.na))
    details = finder.details_start() if is_last and not options.keep_rows else block.height
    if details == block.height and not finder.odd.any():
        return block.drop(CELLS, EXTRA, strict=False), []
    filled = block.drop(LINE, CELLS, strict=False).select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    suspects = (finder.odd & filled).head(details).arg_true()
    sure = (~finder.odd).head(details).arg_true()
    footer = sure[-1] if is_last and len(sure) else block.height
    notes: list[int] = []
    set_apart = False  # below the last numbers, and below an empty row or a note
    for i, row in zip(suspects, block[suspects].iter_rows(named=True), strict=True):
        if i > footer:
            set_apart = set_apart or not filled[i - 1] or notes[-1:] == [block[LINE][i - 1]]
        is_note = finder.is_note(row, set_apart)
        if finder.repeats_header(row) or (is_note and not options.keep_rows):
            notes.append(row[LINE])
        elif not is_note or row.get(EXTRA):  # a note that is kept may be short, but must not lose a cell
            finder.require_width(row)
    notes += block[LINE].filter(filled & (pl.int_range(block.height, eager=True) >= details)).to_list()
    return block.filter(filled & ~block[LINE].is_in(notes)).drop(CELLS, EXTRA, strict=False), notes


class _NoteFinder:
    def __init__(self, block: pl.DataFrame, header: Header, missing: str) -> None:
        self._block, self._header, self._missing = block, header, missing
        self._columns = block.drop(LINE, CELLS, EXTRA, strict=False).get_columns()
        self._width = len(self._columns)
        self._numeric = {j for j in header.numeric if j < self._width}
        self._named = max((j + 1 for j, name in enumerate(header.cells) if name.strip()), default=self._width)
        self.odd = self._without_numbers() | self._ragged

    @cached_property
    def _ragged(self) -> pl.Series:
        """A spare separator at the end is harmless, unless an empty last cell may have been pushed there."""
        block = self._block
        if CELLS not in block.columns:
            return pl.repeat(False, block.height, eager=True)
        ends = self._columns[self._named - 1].filter(block[CELLS] == self._width)
        spare = (block[CELLS] > self._width) & ends.has_nulls()
        return (block[CELLS] < self._named) | block[EXTRA].is_not_null() | spare

    def _without_numbers(self) -> pl.Series:
        lacking = pl.repeat(True, self._block.height, eager=True)
        columns = [self._columns[j] for j in self._numeric] or self._columns
        for column in sorted(columns, key=lambda column: column.dtype == pl.String):
            rows = lacking.arg_true()
            cells = column if len(rows) == len(column) else column.gather(rows)
            found = cells.is_not_null()
            if self._numeric and column.dtype == pl.String:
                found &= cells.str.contains(ANY_NUMBER) | cells.str.contains(self._missing)
            if found.all():
                return lacking & False
            lacking = lacking.scatter(rows, ~found)
        return lacking

    def details_start(self) -> int:
        """Where export details such as `Rows;344` begin: a label and a value each, below an empty row."""
        start = height = self._block.height
        for i in range(height - 1, max(height - _MOST_DETAILS, 0), -1) if self._named > 4 else ():
            label, value, *others = (column[i] for column in self._columns)
            if label is None and value is None and all(cell is None for cell in others):
                start = i
            elif not isinstance(label, str) or shape_of(label) or any(cell is not None for cell in others):
                break
        return start

    @cached_property
    def _labels(self) -> dict[int, tuple[range, bool]]:
        """For each text column, how long its cells are in rows of data, and whether nearly all rows fill it."""
        labels = {}
        for j, column in enumerate(self._columns):
            if j not in self._numeric and column.dtype == pl.String:
                cells = column.filter(~self.odd)
                if lengths := cells.str.len_chars().drop_nulls().unique().to_list():
                    labels[j] = range(min(lengths), max(lengths) + 1), cells.null_count() < len(cells) / 10
        return labels

    @cached_property
    def _names(self) -> list[str]:
        return [tidy(cell) for cell in self._header.cells]

    def repeats_header(self, row: dict[str, Any]) -> bool:
        cells = ("" if (cell := row[str(j)]) is None else tidy(str(cell)) for j in range(self._width))
        return self._header.exists and all(cell == name for cell, name in zip(cells, self._names, strict=True))

    def is_note(self, row: dict[str, Any], set_apart: bool) -> bool:
        cells = {j: str(cell) for j in range(self._width) if (cell := row[str(j)]) is not None}
        first = next(iter(cells.values()), row.get(EXTRA) or "")
        fits, alone = row.get(CELLS, self._width) == self._width, len(cells) == 1
        if _COMMENT.match(first) and 0 in cells:
            return True
        if any(shape_of(cell) or re.match(self._missing, cell) for j, cell in cells.items() if j in self._numeric):
            return False
        if (alone or not fits) and (set_apart or _REMARK.match(first)):
            return True
        # What is left may be a heading, or a case of which nothing was measured.
        if alone and 0 in cells and 0 in self._numeric:
            return (self._width > 2 or not fits) and not first[:1].isdigit()
        unlike = [j for j, cell in cells.items() if j in self._labels and len(cell) not in self._labels[j][0]]
        if not fits:
            return alone and unlike == [0] and len(first) > self._labels[0][0].stop + 5
        incomplete = any(usual and j not in cells for j, (_, usual) in self._labels.items())
        is_sparse = 2 * len(cells) <= len(self._labels) + 1
        return bool(unlike) and incomplete and is_sparse and not cells.keys() & self._numeric

    def require_width(self, row: dict[str, Any]) -> None:
        count = row.get(CELLS, self._width)
        if count > self._width:
            raise InputError(
                "Line {line} has {count} cells instead of {expected}: “{value}” follows the last column, {column}. "
                "Put cells that contain the separator in quotes, or check --sep and --header-row.",
                line=row[LINE],
                count=count,
                expected=self._width,
                column=unique_names(self._names)[-1],
                value=excerpt(row[EXTRA] or ""),
            )
        if count < self._named:
            raise InputError(
                "Line {line} has {count} cells instead of {expected}: it ends with “{value}” in the column {column}. "
                "Complete or delete the line, or check --sep and --header-row.",
                line=row[LINE],
                count=count,
                expected=self._width,
                column=unique_names(self._names)[count - 1],
                value=excerpt(str(row[str(count - 1)] or "")),
            )
