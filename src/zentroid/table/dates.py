"""Dates and times that are written as text."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from zentroid.errors import InputError
from zentroid.table.rules.cells import missing_pattern
from zentroid.table.rules.columns import excerpt

_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)? *(?P<half>[AaPp][Mm])?"
    r" *(?:Z|UTC|GMT|Uhr|[-+]\d\d(?::?\d\d)?)?)?"
)
_DATE = (
    r"^\s*(?:(?P<compact>(?:19|20)\d{6})"
    r"|(?P<first>\d{4}|\d\d?|\p{L}+)(?P<mark>[-/. ]) ?(?P<middle>\d\d?|\p{L}+)\.?[-/., ] ?(?P<last>\d{4}|\d\d?))"
    rf"{_TIME}\s*$"
)
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl")  # of the months' names
_CENTURY_PIVOT = 69  # as in POSIX, 68 is 2068 and 69 is 1969
_SAMPLE = 200


@dataclass(frozen=True)
class DateFormat:
    """All that a column's cells can leave open. It suits model.json."""

    day_first: bool = True  # in dates such as 01/02/2025

    def parse(self, cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        """Cells of type `dtype` as Datetime, to the second and by the local clock. Null where a cell is no date."""
        if dtype in (pl.Date, pl.Datetime):
            return cells.cast(pl.Datetime("us")) if dtype == pl.Date else _local(cells)
        part = pl.field
        year_first, month_named = part("first").str.contains(r"^\d{4}"), part("first").str.contains(r"^\D")
        day_first = part("middle").str.contains(r"^\D") | (self.day_first & ~month_named)
        last = pl.when(part("last").str.len_bytes() > 1).then(part("last"))  # 1.2.3 is no date
        year = pl.when(year_first).then(part("first")).otherwise(last).cast(pl.Int64)
        year += pl.when(year >= 100).then(0).when(year >= _CENTURY_PIVOT).then(1900).otherwise(2000)
        month = pl.when(year_first | day_first).then(part("middle")).otherwise(part("first"))
        month = month.str.to_lowercase().replace(_months()).cast(pl.Int64, strict=False)
        day = pl.when(year_first).then(part("last")).when(day_first).then(part("first")).otherwise(part("middle"))
        digits = pl.coalesce(part("compact"), year * 10_000 + month * 100 + day.cast(pl.Int64, strict=False))
        hour, minute, second = (part(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "second"))
        hour = pl.when(part("half").is_null()).then(hour).otherwise(hour % 12 + 12 * part("half").str.contains("[Pp]"))
        moment = digits.str.to_datetime("%Y%m%d", time_unit="us", strict=False)
        moment += (((hour * 60 + minute) * 60 + second) * 10**6).cast(pl.Duration("us"))
        return _fields(cells).struct.with_fields(moment=moment).struct.field("moment").name.keep()


def holds_dates(column: pl.Series) -> bool:
    """Whether the column is one of dates, be they ambiguous or not. Judged on its first cells; never raises."""
    if column.dtype in (pl.Date, pl.Datetime):
        return True
    if not (column.dtype.is_integer() or isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)):
        return False
    cells = _filled(column.drop_nulls().head(_SAMPLE))
    either = _parsed(cells, True).fill_null(_parsed(cells, False))
    return either.count() > 0.9 * len(cells)


def date_format(column: pl.Series, remembered: DateFormat | None = None) -> DateFormat:
    """Settles from all of a column's values whether the day or the month comes first; its distinct values suffice.

    Dates with points have the day first. Where nothing else tells, `remembered` does. Raises an InputError if a cell
    is no date, or if the order stays open.
    """
    if column.dtype in (pl.Date, pl.Datetime):
        return remembered or DateFormat()
    cells = _filled(column.drop_nulls().unique(maintain_order=True))
    by_day, by_month = _parsed(cells, True), _parsed(cells, False)
    day_first = by_day.count() >= by_month.count()
    if len(faults := cells.filter((by_day if day_first else by_month).is_null())):
        raise InputError(
            "Column {column}: “{value}” is not a date like the rest. Correct it, or declare it missing with --na.",
            column=column.name,
            value=excerpt(faults[0]),
        )
    if by_day.count() != by_month.count():
        return DateFormat(day_first)
    undecided = cells.filter((by_day != by_month) & ~cells.str.contains(r"^\s*\d+\."))
    if undecided.is_empty():
        return DateFormat() if (by_day != by_month).any() else remembered or DateFormat()
    if remembered is None:
        raise InputError(
            "Column {column}: in “{value}” the day or the month may come first, and no other date tells which. "
            "Save the dates with the year first, as in 2025-12-31.",
            column=column.name,
            value=excerpt(undecided[0]),
        )
    return remembered


def _local(cells: pl.Expr) -> pl.Expr:
    return cells.dt.replace_time_zone(None).dt.cast_time_unit("us")


def _fields(cells: pl.Expr) -> pl.Expr:
    return cells.cast(pl.String).str.extract_groups(_DATE.replace(r"\d", "[0-9]"))


def _filled(column: pl.Series) -> pl.Series:
    cells = column.cast(pl.String).alias("cells")
    return cells.filter(~cells.str.contains(missing_pattern()) & (cells.str.strip_chars() != ""))


def _parsed(cells: pl.Series, day_first: bool) -> pl.Series:
    return cells.to_frame().select(DateFormat(day_first).parse(pl.first(), cells.dtype)).to_series()


@cache
def _months() -> dict[str, str]:
    """Their numbers by name."""
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): str(number)
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
