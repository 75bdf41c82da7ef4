"""Columns that Polars can parse while it reads, as far as the head of the file shows.

This is only a short cut. A chunk in which such a column holds anything else is read as text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from zentroid.table.missing import all_values, numbers_among, pattern_for_all
from zentroid.table.options import ReadOptions
from zentroid.table.rules.evidence import INTEGER_DIGITS, Evidence
from zentroid.table.rules.patterns import LINE, Parsed, count_patterns

_FEW_FRACTIONS = 3  # may be means below a column of integers


@dataclass(frozen=True)
class PlainColumns:
    dtypes: dict[str, type[pl.DataType]] = field(default_factory=dict)
    mark: str = "."
    na: str | None = None  # their one spelling of a missing value

    @property
    def parsed(self) -> Parsed:
        return Parsed(dict.fromkeys(self.dtypes, self.mark), self.na)


def plain_columns(rows: Sequence[list[str]], sep: str | None, options: ReadOptions) -> PlainColumns:
    if not rows or any(re.search("[0-9]", value) and not numbers_among([value]) for value in all_values(options.na)):
        return PlainColumns()
    head = pl.DataFrame({str(j): [cell or None for cell in cells] for j, cells in enumerate(zip(*rows, strict=True))})
    block = head.cast(pl.String).with_row_index(LINE)
    patterns = count_patterns(block, pattern_for_all(options.na), Parsed())
    columns = {key: column for key in head.columns if _is_plain(column := Evidence.of(patterns[key]))}
    na = next((seen.cell for column in columns.values() for seen in column.missing), None)
    integers, floats = [], dict[str, str]()
    for key, column in columns.items():
        if any(seen.cell != na for seen in column.missing) or (na and head[key].has_nulls()):
            continue
        if _holds_integers(column):
            integers.append(key)
        elif (mark := options.decimal or column.own_mark) and mark != sep and _holds_fractions(column, mark):
            floats[key] = mark
    usual = next((mark for mark, _ in Counter(floats.values()).most_common(1)), ".")
    dtypes = {key: pl.Float64 for key, mark in floats.items() if mark == usual}
    return PlainColumns({**dtypes, **dict.fromkeys(integers, pl.Int64)}, usual, na)


def _is_plain(column: Evidence) -> bool:
    decorated = any(shape.symbols or shape.late_minus or shape.padded for shape, _ in column.numbers)
    return bool(column.numbers) and not column.texts and not decorated


def _holds_integers(column: Evidence) -> bool:
    """Codes have one width, and those with leading zeros may come later."""
    widths = {shape.width for shape, _ in column.numbers}
    has_marks = any(any(shape.fractional.values()) or len(shape.fractional) < 2 for shape, _ in column.numbers)
    return not has_marks and max(widths) <= INTEGER_DIGITS and (len(widths) > 1 or widths == {1})


def _holds_fractions(column: Evidence, mark: str) -> bool:
    fractions = sum(seen.cells for shape, seen in column.numbers if shape.fractional.get(mark))
    return fractions > _FEW_FRACTIONS and not column.shows("," if mark == "." else ".")
