"""A column of labels as numbers."""

import numpy as np
import polars as pl

from zentroid.errors import InputError

MOST_LABELS = 1000


def coded(column: pl.Series) -> tuple[list[str], np.ndarray]:
    """The distinct values in order, and each row's position among them; -1 for a missing value."""
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        column = column.cast(pl.String)
    column = column.fill_nan(None) if column.dtype.is_float() else column
    distinct = column.drop_nulls().unique().sort()
    names = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in distinct]
    return names, (column.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()


def known_labels(column: pl.Series) -> tuple[list[str], np.ndarray]:
    if column.dtype.is_nested() or not 0 < column.drop_nulls().n_unique() <= MOST_LABELS:
        raise InputError(
            "--compare needs a column of labels, with 1 to {most} distinct values, and {column} is none.",
            most=MOST_LABELS,
            column=column.name,
        )
    return coded(column)
