"""Gower's distance for pandas and Polars frames, and for arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

from zentroid.algorithms.distance_table import table_between
from zentroid.algorithms.gower import Gower, mixed_rows
from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import space_of

if TYPE_CHECKING:
    import polars as pl

Weights = Sequence[float] | Mapping[Any, float] | None


def gower_distances(X: Any, *, weights: Weights = None, categorical: Sequence[Any] = ()) -> np.ndarray:
    """The square table of Gower's distances between the rows, from 0 to 1, for any tool that takes "precomputed".

    Numbers, dates and pandas' ordered categories differ by their share of the column's range. Text, booleans, other
    categories and the columns that `categorical` names differ by 0 or 1. The distance is the mean over the columns that
    both rows have, with `weights` in the columns' order or by name. An array's columns are named by their positions.
    """
    space = space_of(*gower_rows(X, weights=weights, categorical=categorical))
    require_memory_for_pairs(len(space), 16)
    table = np.ascontiguousarray(table_between(space, space)[:, : len(space)])
    np.fill_diagonal(table, 0)
    return table


def gower_rows(X: Any, estimator: Any = None, **options: Any) -> tuple[np.ndarray, Gower]:
    """A table as the algorithms take it, and its metric. An estimator is told the columns' names."""
    _, rows, metric = Encoding.fit(X, **options)
    if estimator is not None:
        validate_data(estimator, X, skip_check_array=True)
    return rows, metric


@dataclass(frozen=True)
class Encoding:
    """How a table's columns become numbers and codes, kept so that new rows get the same ones."""

    levels: dict[int, list[str]]  # by position, for the columns that are not read as numbers
    numbers: list[int]  # the positions of numbers and of ordered categories, which count by their rank
    categories: list[int]

    @staticmethod
    def fit(X: Any, weights: Weights = None, categorical: Sequence[Any] = ()) -> tuple["Encoding", np.ndarray, Gower]:
        """The encoding of a table, its rows and its metric; see `gower_distances`."""
        columns = _columns(X)
        names = list(getattr(X, "columns", range(len(columns))))
        if unknown := [
            name for name in [*categorical, *(weights if isinstance(weights, Mapping) else ())] if name not in names
        ]:
            raise ValueError(f"There is no column {unknown[0]!r}. The columns are {names}.")
        levels, categories = {}, []
        for at, (name, column) in enumerate(zip(names, columns, strict=True)):
            if hasattr(X, "iloc") and getattr(X.dtypes.iloc[at], "ordered", False) and name not in categorical:
                levels[at] = [str(level) for level in X.dtypes.iloc[at].categories]
            elif name in categorical or not (column.dtype.is_numeric() or column.dtype.is_temporal()):
                levels[at] = _as_text(column).drop_nulls().unique().sort().to_list()
                categories.append(at)
        encoding = Encoding(levels, [at for at in range(len(names)) if at not in categories], categories)
        if isinstance(weights, Mapping):
            weights = [weights.get(name, 1.0) for name in names]
        if weights is not None and len(weights) == len(names):
            weights = np.take(weights, encoding.numbers + categories).tolist()
        numbers, codes = encoding._encode(columns)
        return encoding, mixed_rows(numbers, codes), Gower.of(numbers, codes, weights)

    def rows(self, X: Any) -> np.ndarray:
        """New rows. An unseen category differs from all known ones; an unseen ordered one is missing."""
        return mixed_rows(*self._encode(_columns(X)))

    def _encode(self, columns: "list[pl.Series]") -> tuple[np.ndarray, np.ndarray]:
        import polars as pl

        def codes(at: int, unseen: float) -> np.ndarray:
            text, numbers = _as_text(columns[at]), {level: code for code, level in enumerate(self.levels[at])}
            found = text.replace_strict(numbers, default=unseen, return_dtype=pl.Float64) if numbers else unseen
            return np.where(text.is_null(), np.nan, found)

        numbers = [codes(at, np.nan) if at in self.levels else _as_numbers(columns[at]) for at in self.numbers]
        categories = [np.nan_to_num(codes(at, len(self.levels[at])), nan=-1) for at in self.categories]
        return np.reshape(numbers, (-1, len(columns[0]))).T, np.reshape(categories, (-1, len(columns[0]))).T


def _columns(X: Any) -> "list[pl.Series]":
    from zentroid.table.frames import as_frame  # no other metric has to wait for Polars

    if issparse(X):
        raise TypeError("Sparse data is not supported under Gower's distance. Convert it with X.toarray().")
    if not hasattr(X, "shape") or (isinstance(X, np.ndarray) and X.dtype.kind == "U"):
        X = np.asarray(X, object)
    if len(X.shape) != 2 or 0 in X.shape:
        raise ValueError(f"Gower's distance needs a table in memory with rows and columns, not the shape {X.shape}.")
    columns = as_frame(X.reset_index(drop=True) if hasattr(X, "iloc") else X).get_columns()
    if nested := [column.name for column in columns if column.dtype.is_nested()]:
        raise ValueError(f"The column {nested[0]} holds several values in a cell. Split it, or leave it out.")
    return columns


def _as_text(column: "pl.Series") -> "pl.Series":
    if column.dtype.is_float():  # one missing value turns pandas' integers into floats
        return column.fill_nan(None).cast(str).str.strip_suffix(".0")
    return column.cast(str)


def _as_numbers(column: "pl.Series") -> np.ndarray:
    """Dates and durations in seconds, whatever their resolution."""
    if column.dtype.is_temporal():
        moments = column.to_numpy() if column.dtype.to_python().__name__ != "time" else column.cast(int).to_numpy()
        if moments.dtype.kind in "mM":
            return (moments - np.zeros((), moments.dtype)) / np.timedelta64(1, "s")
    values = column.cast(float, strict=False)
    if values.null_count() > column.null_count() or values.is_infinite().any():
        raise ValueError(f"The column {column.name} has to hold finite numbers or missing values.")
    return values.to_numpy()
