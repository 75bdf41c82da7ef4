"""Rows that hold no data: empty ones, comments, headings, footnotes and repeated headers."""

import re

import polars as pl

from zentroid.errors import InputError
from zentroid.table.rules.census import LINE
from zentroid.table.rules.columns import excerpt
from zentroid.table.rules.header import Header, tidy, unique_names
from zentroid.table.rules.spelling import shape_of

# A block has these columns if some of its lines have another number of cells than the header.
CELLS, EXTRA = "cells", "extra"

_REMARK = re.compile(
    r"(?i)\s*(#(\s|#|$)|//|```|[*©†¹²³]|\(c\)|[-_=]{4}|\(?\w\)\s|\(\d+ (rows|zeilen)"
    r"|(quellen?|sources?|notes?|hinweise?|anmerkung(en)?|stand|fußnoten?|legende|erstellt|exported|generated)[:\s]"
    r"|[^:]{1,40}:\s)"
)
_MOST_FOOTNOTES = 200


def without_notes(block: pl.DataFrame, header: Header, missing: str, is_last: bool) -> tuple[pl.DataFrame, list[int]]:
    """The block's data rows, and the lines of its notes. A row of data with too many or too few cells is an error."""
    cells = block.drop(LINE, CELLS, EXTRA, strict=False)
    numeric = [cells.to_series(j) for j in header.numeric if j < cells.width]
    odd = _lacks_digits(numeric) if numeric else cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if CELLS in block.columns:
        odd |= block[CELLS] != cells.width
    footer = _footer(cells, header) if is_last else cells.height
    if footer == cells.height and not odd.any():
        return block.select(*cells.columns, LINE), []
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if EXTRA in block.columns:
        filled |= block[EXTRA].is_not_null()
    judge = _Judge(header, cells.filter(~odd), missing)
    notes = block[LINE].slice(footer).filter(filled.slice(footer)).to_list()
    suspects = (odd & filled).slice(0, footer).arg_true()
    closing = (~odd).arg_true().max() if is_last else None  # the last row that is surely data
    set_apart = False
    for i, row in zip(suspects, block[suspects].iter_rows(named=True), strict=True):
        if closing is not None and i > closing:  # type: ignore[operator]
            set_apart = set_apart or not filled[i - 1] or row[LINE] > block[LINE][i - 1] + 1
            set_apart = set_apart or (bool(notes) and notes[-1] == block[LINE][i - 1])
        if judge.is_note(row, set_apart):
            notes.append(row[LINE])
        else:
            judge.require_width(row)
    return block.filter(filled & ~block[LINE].is_in(notes)).select(*cells.columns, LINE), sorted(notes)


def _lacks_digits(columns: list[pl.Series]) -> pl.Series:
    """Rows with no number in any of the columns."""
    lacking = pl.repeat(True, len(columns[0]), eager=True)
    for column in sorted(columns, key=lambda column: column.dtype == pl.String):
        if column.dtype == pl.String:
            lacking &= ~column.str.contains(
                r"^[^0-9A-Za-z#]*(?:[A-Z][A-Za-z]{0,2}\W*)?[0-9][^A-Za-z]*\S{0,9}\s*$"
            ).fill_null(False)
        else:
            lacking &= column.is_null()
        if not lacking.any():
            break
    return lacking


def _footer(cells: pl.DataFrame, header: Header) -> int:
    """Where export details such as `Rows;344` begin: a label and a value each, below an empty row."""
    if sum(map(bool, header.cells)) < 5:
        return cells.height
    start = cells.height
    for i in range(cells.height - 1, max(cells.height - _MOST_FOOTNOTES, 0), -1):
        row = cells.row(i)
        filled = sum(cell is not None for cell in row)
        if not filled:
            start = i
        elif filled > 2 or not isinstance(row[0], str) or shape_of(row[0]) or any(c is not None for c in row[2:]):
            break
    return start


class _Judge:
    def __init__(self, header: Header, data: pl.DataFrame, missing: str) -> None:
        self._header, self._missing = header, re.compile(missing)
        self._names = [tidy(cell) for cell in header.cells]
        self._numeric = set(header.numeric)
        self._needed = max((j + 1 for j, name in enumerate(self._names) if name), default=len(self._names))
        labels = {j: column for j, column in enumerate(data) if column.dtype == pl.String and j not in self._numeric}
        self._always_filled = {j for j, column in labels.items() if len(column) and not column.has_nulls()}
        self._lengths = {j: set(column.str.len_chars().drop_nulls().unique()) for j, column in labels.items()}

    def is_note(self, row: dict, set_apart: bool) -> bool:
        cells = {j: str(row[str(j)]) for j in range(len(self._names)) if row[str(j)] is not None}
        if self._header.exists and all(tidy(cells.get(j, "")) == name for j, name in enumerate(self._names)):
            return True
        first = next(iter(cells.values()), row.get(EXTRA) or "")
        fits = row.get(CELLS, len(self._names)) == len(self._names)
        if not fits and re.match(r"\s*(#|//)", first) and not self._missing.match(first) and not first[1:].isdigit():
            return True
        if any(j in self._numeric and (shape_of(cell) or self._missing.match(cell)) for j, cell in cells.items()):
            return False
        if _REMARK.match(first) and (len(cells) == 1 or not fits or first.lstrip().startswith("#")):
            return True
        if set_apart and (len(cells) == 1 or not fits):
            return True
        if len(cells) == 1 and 0 in cells and len(self._names) > 1 and not fits:
            return 0 not in self._lengths or len(first) > max(self._lengths[0], default=0) + 5
        if len(cells) == 1 and cells.keys() <= self._numeric:
            return len(self._names) > 2 and 0 in cells and not any(map(str.isdigit, first))
        unlike = any(j in self._lengths and self._is_unlike(cell, self._lengths[j]) for j, cell in cells.items())
        return fits and unlike and not cells.keys() & self._numeric and not self._always_filled <= cells.keys()

    @staticmethod
    def _is_unlike(cell: str, lengths: set[int]) -> bool:
        return bool(lengths) and not min(lengths) <= len(cell) <= max(lengths)

    def require_width(self, row: dict) -> None:
        names = unique_names(self._names)
        count = row.get(CELLS, len(names))
        if row.get(EXTRA) is not None:
            raise InputError(
                "Line {line} has {count} cells instead of {expected}: “{value}” follows the last column, {column}. "
                "Put cells that contain the separator in quotes, or check --sep and --header-row.",
                line=row[LINE],
                count=count,
                expected=len(names),
                column=names[-1],
                value=excerpt(row[EXTRA]),
            )
        if count < self._needed:
            raise InputError(
                "Line {line} has {count} cells instead of {expected}: it ends with “{value}” in the column {column}. "
                "Complete or delete the line, or check --sep and --header-row.",
                line=row[LINE],
                count=count,
                expected=len(names),
                column=names[count - 1],
                value=excerpt(str(row[str(count - 1)] or "")),
            )
