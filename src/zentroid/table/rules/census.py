"""Which spellings occur in each column. Blocks of rows are counted apart and added up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from zentroid.table.rules.spelling import INFINITY, NATIVE, NUMBER

LINE = "line"  # a block's column of line numbers; its other columns are named by position


class Seen(NamedTuple):
    line: int  # of the first such cell
    cell: str
    cells: int


Spellings = dict[str, Seen]  # by a key that cells spelt alike share
Census = dict[str, Spellings]  # by column

MISSING, TEXT, CODE = "missing:", "text", "code"
_CODE = r"^[0-9]*[A-Z][A-Za-z./ -]*[0-9][0-9A-Za-z./ -]*$|^[0-9]+-?[A-Z]{1,2}$"


def take_census(block: pl.DataFrame, missing: str, marks: Mapping[str, str]) -> Census:
    """`marks` are the decimal marks of the columns that hold floats already."""
    census: Census = defaultdict(dict)
    texts = []
    for column in block.drop(LINE):
        if column.dtype == pl.String:
            texts.append(column.name)
        elif column.dtype.is_numeric() and (count := len(column) - column.null_count()):
            example = f"{NATIVE}9" if column.dtype.is_integer() else f"{NATIVE}9.9"
            if column.dtype.is_float() and column.name in marks:
                example = f"9{marks[column.name]}9"
            census[column.name][f"typed {example}"] = Seen(block[LINE][0], example, count)
    if texts:
        cells = block.unpivot(texts, index=LINE).drop_nulls()
        for name, key, line, cell, count in _count(cells, missing).iter_rows():
            census[name][key] = Seen(line, cell, count)
    return census


def _count(cells: pl.DataFrame, missing: str) -> pl.DataFrame:
    cell = pl.col("value")
    cells = cells.with_columns(
        number=cell.str.contains(NUMBER) | cell.str.starts_with(NATIVE), missing=cell.str.contains(missing)
    )
    nines = cell.str.replace_many(list("012345678"), ["9"] * 9)
    zero = pl.when(cell.str.contains("^[^0-9.,]*0")).then(pl.lit("0")).otherwise(pl.lit("1"))
    word = (
        pl.when("missing")
        .then(MISSING + cell)
        .when(cell.str.contains(INFINITY))
        .then(cell)
        .when(cell.str.contains(_CODE))
        .then(pl.lit(CODE))
        .otherwise(pl.lit(TEXT))
    )
    is_number = pl.col("number") & ~pl.col("missing")
    keyed = [
        cells.lazy().filter(is_number).with_columns(key=zero + nines),
        cells.lazy().filter(~is_number).with_columns(key=word),
    ]
    return pl.concat(keyed).group_by("variable", "key").agg(pl.first(LINE), cell.first(), pl.len()).collect()


def added_up(censuses: Iterable[Census]) -> Census:
    """In the order of the lines."""
    total: Census = defaultdict(dict)
    for census in censuses:
        for name, spellings in census.items():
            for key, seen in spellings.items():
                first = total[name].get(key)
                total[name][key] = seen if first is None else first._replace(cells=first.cells + seen.cells)
    return total
