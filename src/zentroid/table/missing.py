"""The option `na`: which values the user declares missing, and in which columns."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

import polars as pl

from zentroid.errors import InputError
from zentroid.table.rules.cells import missing_pattern
from zentroid.table.table import Part

_FOR_COLUMNS = re.compile(r"[^=].*?(?<![<>!=])=", re.DOTALL)  # =NA() and >=999 are plain values


def na_for(na: Sequence[str] | None, columns: Collection[str]) -> dict[str, list[str]]:
    """The values that mean missing in each of a table's columns. A column for which `na` says nothing is left out.

    An entry is a value for all columns, or `column=value`. The column may be a pattern such as `q5_*`, unless the table
    has a column of just that name.
    """
    general = _general(na)
    values = {column: list(general) for column in columns if general}
    for entry in filter(_FOR_COLUMNS.match, na or ()):
        for column, value in _named(entry, columns):
            values.setdefault(column, []).append(value)
    return values


def pattern_for_all(na: Sequence[str] | None) -> str:
    """Matches the cells that are missing in any column of numbers. Values for all columns replace the usual ones."""
    return missing_pattern(_general(na), _usual_hold(na))


def pattern_for_any(na: Sequence[str] | None) -> str:
    """Matches the cells that are missing in at least one column."""
    return missing_pattern(all_values(na), _usual_hold(na))


def all_values(na: Sequence[str] | None) -> list[str]:
    """Whichever columns they are for; needed while the columns have no names yet."""
    return [entry[found.end() :].strip() if (found := _FOR_COLUMNS.match(entry)) else entry for entry in na or ()]


def require_named_columns(na: Sequence[str] | None, columns: Collection[str]) -> None:
    for entry in filter(_FOR_COLUMNS.match, na or ()):
        if not _named(entry, columns):
            raise InputError(
                "--na {entry} names no column of the table. Check the spelling, or write *={entry} if all of it is "
                "the value.",
                entry=entry,
            )


def numbers_among(spellings: Sequence[str]) -> list[float]:
    found = []
    for spelling in spellings:
        with suppress(ValueError):
            found.append(float(spelling))
    return list(filter(math.isfinite, found))


def words_by_position(na: Sequence[str] | None, names: Mapping[str, str]) -> dict[str, list[str]]:
    """The values that are no plain numbers and hold for some columns only. `names` are the columns' by position."""
    values = na_for([entry for entry in na or () if _FOR_COLUMNS.match(entry)], names.values())
    words = {key: [v for v in values.get(name, ()) if v and not numbers_among([v])] for key, name in names.items()}
    return {key: values for key, values in words.items() if values}


def without_values(frame: pl.DataFrame, values: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """With null wherever a column holds one of its values, as text or as a number."""
    changed = []
    for column in (frame.get_column(name) for name in values):
        if column.dtype.is_numeric():
            # 99.9 in single precision equals only a code of the same precision.
            dtype = column.dtype if column.dtype.is_float() else pl.Float64
            hits = column.cast(dtype).is_in(pl.Series(numbers_among(values[column.name]), dtype=dtype).implode())
        elif isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum):
            hits = column.cast(pl.String).str.strip_chars().is_in(values[column.name])
        else:
            continue
        if hits.any():
            changed.append(pl.select(pl.when(~hits).then(column)).to_series().alias(column.name))
    return frame.with_columns(changed)


@dataclass(frozen=True)
class MaskedPart:
    """A part that reads some values as missing, and hands them back as they were."""

    part: Part
    values: dict[str, list[str]]

    def read(self) -> pl.DataFrame:
        return without_values(self.part.read(), self.values)

    def original(self, values: pl.DataFrame | None = None, verbatim: bool = False) -> pl.DataFrame:
        return self.part.original(verbatim=verbatim)


def _general(na: Sequence[str] | None) -> list[str]:
    return [entry for entry in na or () if not _FOR_COLUMNS.match(entry)]


def _usual_hold(na: Sequence[str] | None) -> bool:
    return na is None or (len(na) > 0 and not _general(na))


def _named(entry: str, columns: Collection[str]) -> list[tuple[str, str]]:
    """The columns that an entry is for, each with the value."""
    splits = list(_splits(entry))
    if exact := [(name, value) for name, value in splits if name in columns]:
        return exact[:1]
    name, value = splits[0][0].casefold(), splits[0][1]
    alike = [column for column in columns if column.casefold() == name]
    return [(column, value) for column in alike or columns if alike or fnmatchcase(column.casefold(), name)]


def _splits(entry: str) -> Iterator[tuple[str, str]]:
    """A column's name may hold an equals sign too."""
    for sign in re.finditer("=", entry):
        yield entry[: sign.start()].strip(), entry[sign.end() :].strip()
