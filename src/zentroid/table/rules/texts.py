"""Cells of text: blank ones, untidy ones, and one look at a block that spares most columns every other."""

from collections.abc import Collection

import polars as pl

from zentroid.table.rules.cells import ESCAPED, NATIVE

UNTIDY = rf"^$|^['\s{NATIVE}]|\p{{M}}|\s$"  # all cells that `without_blanks` or `tidied` may change
_SCREENED_ROWS = 4000  # in fewer, compiling another pattern takes longer than it saves


def columns_free_of(block: pl.DataFrame, *patterns: str) -> list[frozenset[str]]:
    """For each pattern, text columns in which no cell matches it. A short block is not searched, and gives none.

    Texts repeat and few match anything, so each distinct text is searched once, for all the patterns together.
    """
    any_pattern, matches = "|".join(f"(?:{pattern})" for pattern in patterns), {}
    for column in block if block.height > _SCREENED_ROWS else ():
        if column.dtype == pl.String:
            distinct = column.unique()
            matches[column.name] = distinct.filter(distinct.str.contains(any_pattern))
    return [
        frozenset(key for key, cells in matches.items() if cells.is_empty() or not cells.str.contains(pattern).any())
        for pattern in patterns
    ]


def without_blanks(block: pl.DataFrame, tidy: Collection[str] = ()) -> pl.DataFrame:
    """With null for each cell of nothing but white space. The `tidy` columns are known to have none."""
    if not (keys := [key for key, dtype in block.schema.items() if dtype == pl.String and key not in tidy]):
        return block
    blanks = block.select(pl.col(keys).str.contains(r"^\s*$"))
    return block.with_columns(block[blank.name].set(blank, None) for blank in blanks if blank.any())


def tidied(column: pl.Series) -> pl.Series:
    """Trimmed, with accents composed, and without the apostrophe that keeps a spreadsheet from running it."""
    distinct = column.unique()
    if (untidy := distinct.filter(distinct.str.contains(UNTIDY))).is_empty():
        return column
    texts = untidy.str.strip_prefix(NATIVE).str.replace(ESCAPED, "$1").str.strip_chars().str.normalize("NFC")
    return column.replace(untidy, texts)
