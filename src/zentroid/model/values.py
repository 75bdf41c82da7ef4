"""A frame's columns as numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from zentroid.errors import InputError
from zentroid.table import missing_pattern

_YES = "yes,y,true,t,ja,j,wahr,oui,si,sí,sì,sim,checked,selected,quoted,genannt,ausgewählt"
_NO = "no,n,false,f,nein,falsch,non,não,nee,unchecked,not selected,not quoted,nicht genannt,nicht gewählt"
YES_NO = dict.fromkeys(_YES.split(","), 1.0) | dict.fromkeys(_NO.split(","), 0.0)

LARGEST = 1e305  # differences and sums of larger numbers overflow


def is_textual(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def is_number(column: pl.Series) -> bool:
    return (
        column.dtype.is_numeric()
        or column.dtype in (pl.Boolean, pl.Duration, pl.Null)
        or column.null_count() == len(column)
    )


def _holds_answers(column: pl.Series) -> bool:
    """Each cell says yes, no or nothing. In a few rows to assign, all may say nothing."""
    parts = (_words(part.drop_nulls()) for part in (column.head(50), column))
    return is_textual(column) and all((w.is_in([*YES_NO, ""]) | w.str.contains(missing_pattern())).all() for w in parts)


def numbers(column: pl.Series) -> np.ndarray:
    """float64 with NaN for missing values, and time spans in hours; a view where the column allows it."""
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 3.6e9
    if not is_number(column):
        if not _holds_answers(column):
            raise InputError(
                "The column {column} does not hold numbers, so it cannot be clustered. Choose numeric columns.",
                column=column.name,
            )
        column = _words(column).replace_strict(YES_NO, default=None, return_dtype=pl.Float64)
    return column.cast(pl.Float64).to_numpy()


def require_finite(name: str, values: np.ndarray) -> None:
    if np.fmax.reduce(values, initial=0) > LARGEST or np.fmin.reduce(values, initial=0) < -LARGEST:
        raise InputError(
            "The column {column} holds an infinite or overlarge value ({value}). Correct it, or empty the cell.",
            column=name,
            value=str(values[np.abs(values) > LARGEST][0]),
        )


def require_columns(columns: Sequence[str], names: Sequence[str]) -> None:
    present = set(columns)
    if absent := [name for name in names if name not in present]:
        raise InputError(
            "The table has no column {column}. Its columns are: {columns}.",
            column=", ".join(absent),
            columns=", ".join(columns[:40]) + (", …" if len(columns) > 40 else ""),
        )


def _words(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().str.to_lowercase()
