"""Other labels against the groups."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from zentroid.analysis.result import CrossTable
from zentroid.errors import InputError
from zentroid.metrics.agreement import adjusted_rand, best_pairing, cross_table

MOST_LABELS = 1000


def crossed(names: Sequence[str], others: np.ndarray, labels: np.ndarray, order: np.ndarray) -> CrossTable:
    """`others` are positions in `names`, and `order` lists the labels by group number."""
    table = cross_table(others, labels, shape=(len(names), len(order)))[:, order]
    matched = int(table[best_pairing(table)].sum())
    return CrossTable(tuple(names), tuple(map(tuple, table.tolist())), matched, adjusted_rand(table))


def coded(column: pl.Series) -> tuple[list[str], np.ndarray]:
    """The distinct values in order, and each row's position among them; -1 for a gap."""
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        column = column.cast(pl.String)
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
