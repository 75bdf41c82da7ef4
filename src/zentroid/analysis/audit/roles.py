"""Columns that are no measurements. The values decide; a name only tips a case that they leave open."""

import re

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.model.values import is_textual

_KEY_NAME = re.compile(
    r"\b(u?u?id|guid|no|key|code|index|idx|row|rowid|lfd|account|konto)\b|(nr|nummer|number|schlüssel)$"
)
_ADDRESS_NAME = re.compile(r"\b(plz|npa|postleitzahl|zip|zipcode|postcode|postal|phone|telefon|tel|ags|ean|isbn)\b")
_CATEGORY_NAME = re.compile(
    r"(\w+ )?\w*(kostenstelle|bundesland|kanton|filiale|abteilung|branche|gruppe|klasse|kategorie|kanal|region|typ"
    r"|type|category|class|group|channel|department|branch|store|segment|status|country|cost cent(er|re))"
    r"|.*(\bid|code|\bkey|nr|schlüssel)|monat|month|quartal|quarter|wochentag|weekday|kalenderwoche"
)
_AMOUNT_NAME = re.compile(r"\b(anzahl|anz|number|num|n|count|per|pro|je|im|in|at|by|of|mit|with)\b")
_YEAR_NAME = re.compile(r"year|jahr|\byr\b")
_TIME_NAME = re.compile(r"date|datum|time|zeit|epoch|\b(ts|at)\b")
_MOST_CATEGORIES = 60
_DATE = r"^\s*(\d{1,4}[./-]\d{1,2}[./-]\d{1,4}|\d{1,2}:\d\d|\d{4}-\d\d\s*$)"


def words_of(name: str) -> str:
    """A column name in lower case, with "CustomerID" and "customer_id" both as "customer id"."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-zäöü])(?=[A-ZÄÖÜ])", " ", name))).lower()


def role_of_text(column: pl.Series) -> str:
    if column.dtype.is_temporal():
        return "date"
    if is_textual(column) and column.drop_nulls().head(200).cast(pl.String).str.contains(_DATE).all():
        return "date"
    return "text"


def role_of_numbers(name: str, column: Distribution, rows: int) -> str | None:
    """The reason to set the column aside, or None for a measurement."""
    if not len(column):
        return "mostly_empty"
    if is_constant(column):
        return "constant"
    if column.total < rows / 2:
        return "mostly_empty"
    if not column.is_whole:
        return "date" if _is_month_and_year(column) else "code" if len(column) <= 3 and column.total >= 20 else None
    words = words_of(name)
    if _is_year(words, column):
        return "year"
    if _is_date(words, column):
        return "date"
    if _is_running_number(column):
        return "running_number"
    if _is_key(words, column):
        return "key"
    if np.array_equal(column.values, [0, 1]):
        return "flag"
    return "code" if len(column) <= 3 or _is_category(name, words, column) else None


def _is_category(name: str, words: str, column: Distribution) -> bool:
    """Its values look like ratings, so only the name can tell."""
    named = name.strip() == "KW" or (_CATEGORY_NAME.fullmatch(words) and not _AMOUNT_NAME.search(words))
    return bool(named and column.values[0] >= 0 and len(column) <= min(_MOST_CATEGORIES, column.total / 3))


def _is_month_and_year(column: Distribution) -> bool:
    """03.2026, read as a number."""
    if column.values[0] < 1 or column.values[-1] >= 13:
        return False
    years = column.values % 1 * 10_000
    return bool(np.all((np.abs(years - years.round()) < 1e-6) & (years > 1990) & (years < 2060)) and column.span > 1)


def is_constant(column: Distribution) -> bool:
    """One value, or a few that differ only as rounding in double or single precision makes them."""
    magnitude = np.abs(column.values[[0, -1]]).max()
    single_precision = len(column) <= 4 and not column.is_whole and magnitude < 1e6
    return bool(column.span <= max(magnitude * (3e-7 if single_precision else 1e-14), 1e-305))


def _is_year(words: str, column: Distribution) -> bool:
    if _YEAR_NAME.search(words):
        low, high = column.inner_range(0.01)
        return low >= 1800 and high <= 2100
    no_year_skipped = column.span < 1.2 * len(column)
    return bool(column.values[0] >= 1950 and column.values[-1] <= 2040 and no_year_skipped and _is_flat(column))


def _is_date(words: str, column: Distribution) -> bool:
    """Written as 20250131 or 202501, or as seconds or milliseconds since 1970."""
    low, high = column.values[0], column.values[-1]
    for unit in (1, 100):
        if low >= 190_001 * unit and high <= 210_013 * unit and len(column) > 3:
            month, day = column.values // unit % 100, column.values % 100
            if np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)):
                return True
    return bool(_TIME_NAME.search(words)) and any(low >= 6e8 * unit and high <= 4e9 * unit for unit in (1, 1e3, 1e6))


def _is_running_number(column: Distribution) -> bool:
    """Evenly stepped values, each about equally often: far more even than chance would leave a measurement."""
    if len(column) < 8:
        return False
    steps = np.diff(column.values)
    evenly_stepped = np.mean(steps == steps.min()) >= 0.9
    return bool(evenly_stepped and column.counts.var() <= 0.05 * column.counts.mean())


def _is_key(words: str, column: Distribution) -> bool:
    low, high, rows = column.values[0], column.values[-1], column.total
    if low < 0 or len(column) < 4:
        return False
    if _ADDRESS_NAME.search(words) and low >= 1000:
        return True
    unique = len(column) >= 0.99 * rows
    if _KEY_NAME.search(words):
        return bool((unique and not _is_bell(column)) or (len(column) >= 8 and _is_flat(column)))
    if len(column) < 20:
        return False
    # Measured whole numbers collide by chance, the more often the closer they lie; keys never do.
    chance_collisions = len(column) / (2 * np.median(np.diff(column.values)) / np.log(2))
    if rows - len(column) < (chance_collisions - 8) / 10:
        return True
    # Nor do measurements fill a range without a hole, when each value occurs only a few times.
    chance_holes = len(column) * np.exp(-rows / len(column))
    if chance_holes > 8 and column.span + 1 - len(column) < chance_holes / 10:
        return True
    same_digits = len(f"{low:.0f}") == len(f"{high:.0f}")
    long_and_random = unique and same_digits and low >= 1e6
    numbered_from_a_base = low >= 1000 and (low - 1) % 1000 in (0, 999) and column.span < 1.1 * len(column)
    return bool((long_and_random or numbered_from_a_base) and _is_flat(column))


def _is_flat(column: Distribution) -> bool:
    """Uniform over its range, by the Kolmogorov distance."""
    uniform = (column.values - column.values[0] + 1) / (column.span + 1)
    distance = np.abs(np.cumsum(column.counts) / column.total - uniform).max()
    return bool(distance <= 0.06 + 1.2 / np.sqrt(column.total)) and not _is_bell(column)


def _is_bell(column: Distribution) -> bool:
    """Thin at both ends, as measurements are, or at the upper end only, as amounts are."""
    width = column.span / 10
    ends = column[column.values <= column.values[0] + width], column[column.values >= column.values[-1] - width]
    inner = column.quantile(0.75) - column.quantile(0.25)
    return inner < 0.37 * column.span and min(end.total for end in ends) < 0.07 * column.total
