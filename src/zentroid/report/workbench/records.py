"""What the workbench shows of a table, beside the result."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outline:
    """A column's distribution, in small."""

    column: str
    counts: tuple[int, ...]  # of a histogram's bins or of the levels; none for keys, dates and free text
    ends: tuple[float, float] | None  # of the histogram
    texts: tuple[str, ...]  # the levels, or else some values
    missing: float  # share of the rows


@dataclass(frozen=True)
class Member:
    """A row of the table."""

    number: int  # counted from 1
    group: int  # 0 is none
    cells: dict[str, Any]


@dataclass(frozen=True)
class Members:
    """A page of the rows that a search found."""

    rows: list[Member]
    columns: list[str]
    page: int  # counted from 0
    start: int  # rows on earlier pages
    found: int
    searched: int  # fewer than the table has, if it is streamed
    further_columns: int
