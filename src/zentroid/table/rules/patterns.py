"""Which spellings occur in each column. Blocks of rows are counted apart and added up."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from zentroid.table.rules.cells import ANY_NUMBER, INFINITY, NATIVE, literal, shape_of

LINE = "line"  # a block's column of line numbers; its other columns are named by position
MISSING, TEXT, CODE = "missing:", "text", "code"

_CODE = r"^[0-9]*[A-Z][A-Za-z./ -]*[0-9][0-9A-Za-z./ -]*$|^[0-9]+-?(?:[A-Z]{1,2}|[a-f])$|^[a-z][0-9]+$"
_SAMPLE_ROWS = 1000
_MOST_USUAL = 60


class Occurrence(NamedTuple):
    line: int  # of the first such cell
    cell: str
    cells: int


ColumnPatterns = dict[str, Occurrence]  # by a key that cells spelt alike share
TablePatterns = dict[str, ColumnPatterns]  # by column


@dataclass(frozen=True)
class Parsed:
    """How the columns were spelt that arrive as numbers already. By default they are a workbook's own."""

    marks: Mapping[str, str] = field(default_factory=dict)
    na: str | None = None


def count_patterns(
    block: pl.DataFrame, missing: str, parsed: Parsed, numberless: Collection[str] = ()
) -> TablePatterns:
    """`missing` matches missing values. The `numberless` columns are known to hold no number."""
    texts = block.select(pl.selectors.string(), LINE)
    if block.height <= 4 * _SAMPLE_ROWS or texts.width == 1:
        patterns = _counted(texts.unpivot(index=LINE), missing)
    else:
        sample = _counted(texts.head(_SAMPLE_ROWS).unpivot(index=LINE), missing)
        patterns = added_up([sample, _beyond(sample, texts.slice(_SAMPLE_ROWS), missing, numberless)])
    line = block[LINE][0] if block.height else 0
    for name, dtype, absent in zip(block.columns, block.dtypes, block.null_count().row(0), strict=True):
        if name == LINE or dtype == pl.String:
            continue
        example = f"{NATIVE}9" if dtype.is_integer() else f"{NATIVE}9.9"
        if dtype.is_float() and name in parsed.marks:
            example = f"9{parsed.marks[name]}9"
        if absent < block.height:
            patterns[name][f"parsed {example}" if dtype.is_numeric() else TEXT] = Occurrence(
                line, example, block.height - absent
            )
        if absent and parsed.na:
            patterns[name][MISSING + parsed.na] = Occurrence(line, parsed.na, absent)
    return patterns


def added_up(counts: Iterable[TablePatterns]) -> TablePatterns:
    """In the order of the lines."""
    total: TablePatterns = defaultdict(dict)
    for patterns in counts:
        for name, spellings in patterns.items():
            for key, seen in spellings.items():
                first = total[name].get(key)
                total[name][key] = seen if first is None else first._replace(cells=first.cells + seen.cells)
    return total


def _beyond(sample: TablePatterns, texts: pl.DataFrame, missing: str, numberless: Collection[str]) -> TablePatterns:
    """Cells like the sample's tell nothing new: one pattern finds them, and they are counted in its proportions."""
    usual, tests = {}, []
    for name in texts.drop(LINE).columns:
        spellings, cells = sample[name], pl.col(name)
        shapes = {key: shape_of(seen.cell) for key, seen in spellings.items() if key[0] in "01"}
        if words := {key: spellings[key] for key in (TEXT, CODE) if key in spellings and not shapes}:
            usual[name] = words
            tests.append(cells.is_not_null() if name in numberless else ~cells.str.contains(ANY_NUMBER))
        else:
            keys = [key for key, shape in shapes.items() if not (shape and shape.padded)][:_MOST_USUAL]
            usual[name] = {key: spellings[key] for key in keys}
            tests.append(cells.str.contains(f"^(?:{'|'.join(map(_pattern, keys))})$"))
    patterns: TablePatterns = defaultdict(dict)
    unusual = []
    for is_usual in texts.select(tests):
        name = is_usual.name
        growth = is_usual.sum() / max(sum(seen.cells for seen in usual[name].values()), 1)
        patterns[name] = {key: seen._replace(cells=round(seen.cells * growth)) for key, seen in usual[name].items()}
        unusual.append(texts[[name, LINE]].filter(~is_usual).unpivot(index=LINE))
    return added_up([patterns, _counted(pl.concat(unusual), missing)])


def _pattern(key: str) -> str:
    pattern = literal(key[1:]).replace("9", "\0")
    if not pattern.lstrip("-").startswith("\\."):
        pattern = pattern.replace("\0", "0" if key[0] == "0" else "[1-9]", 1)
    return pattern.replace("\0", "[0-9]")


def _counted(cells: pl.DataFrame, missing: str) -> TablePatterns:
    """Of cells stacked into one column. A number's key is its spelling in nines, after 0 if it starts with that."""
    patterns: TablePatterns = defaultdict(dict)
    if (cells := cells.drop_nulls()).is_empty():
        return patterns
    cell = cells["value"]
    is_missing = cell.str.contains(missing)
    is_number = cell.str.contains(ANY_NUMBER) & ~is_missing
    groups = [(cells.filter(is_number), _NUMBER_KEY), (cells.filter(is_missing), MISSING + _CELL)]
    for group, key in [*groups, (cells.filter(~is_number & ~is_missing), _WORD_KEY)]:
        if group.height:
            counted = group.group_by("variable", key.alias("key")).agg(pl.first(LINE), _CELL.first(), pl.len())
            for name, spelling, *seen in counted.iter_rows():
                patterns[name][spelling] = Occurrence(*seen)
    return patterns


_CELL = pl.col("value")
_ZERO = pl.when(_CELL.str.contains("^[^0-9.,]*0")).then(pl.lit("0")).otherwise(pl.lit("1"))
_NUMBER_KEY = _ZERO + _CELL.str.replace_many(list("012345678"), ["9"] * 9)
_WORD_KEY = (
    pl.when(_CELL.str.contains(INFINITY))
    .then(_CELL)
    .when(_CELL.str.contains(_CODE))
    .then(pl.lit(CODE))
    .otherwise(pl.lit(TEXT))
)
