"""Columns that Polars can parse while it reads, as far as the head of the file shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from zentroid.table.missing import all_values, numbers_among, pattern_for_all
from zentroid.table.options import ReadOptions
from zentroid.table.rules.patterns import Parsed

_FEW_FRACTIONS = 3  # may be means below a column of integers
_EXPORTED_NA = ("NA", "NULL", "?", "\\N")
_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,17})\n)+")
_FLOATS = {mark: re.compile(rf"(?:-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?\n)+") for mark in ".,"}
_NO_THOUSANDS = re.compile(r"(?:(?<![0-9])0|[0-9]{4})[.,]|[.,](?![0-9]{3}\n)")


@dataclass(frozen=True)
class PlainColumns:
    dtypes: dict[str, type[pl.DataType]] = field(default_factory=dict)
    mark: str = "."
    na: str | None = None  # their one spelling of a missing value

    @property
    def parsed(self) -> Parsed:
        return Parsed(dict.fromkeys(self.dtypes, self.mark), self.na)


def plain_columns(rows: Sequence[list[str]], sep: str | None, options: ReadOptions) -> PlainColumns:
    if any(re.search("[0-9]", spelling) and not numbers_among([spelling]) for spelling in all_values(options.na)):
        return PlainColumns()
    is_missing = re.compile(pattern_for_all(options.na)).match
    columns = list(zip(*rows, strict=True))
    numeric = (
        column for column in columns if any(cell[-1:].isdigit() and not cell[0].isalpha() for cell in column[:9])
    )
    na = next((na for column in numeric for na in _EXPORTED_NA if na in column and is_missing(na)), None)
    integers, floats = [], {".": list[str](), ",": list[str]()}
    for j, column in enumerate(columns):
        if na and "" in column:
            continue
        cells = [cell for cell in column if cell and cell != na]
        joined = "\n".join(cells) + "\n"
        if _INTEGERS.fullmatch(joined):
            # Codes have one width, and those with leading zeros may come later.
            if len(widths := set(map(len, cells))) > 1 or widths == {1}:
                integers.append(str(j))
            continue
        for mark in options.decimal or ".,":
            if mark == sep or joined.count(mark) <= _FEW_FRACTIONS or not _FLOATS[mark].fullmatch(joined):
                continue
            if options.decimal or _NO_THOUSANDS.search(joined):
                floats[mark].append(str(j))
    mark = max(floats, key=lambda mark: len(floats[mark]))
    return PlainColumns({**dict.fromkeys(floats[mark], pl.Float64), **dict.fromkeys(integers, pl.Int64)}, mark, na)
