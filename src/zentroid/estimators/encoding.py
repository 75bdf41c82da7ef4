"""pandas and Polars frames, and arrays, as numbers and codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import issparse

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Encoding:
    """How a table's columns become numbers and codes, kept so that new rows get the same ones."""

    names: list[Any]  # an array's columns are named by their positions
    levels: dict[int, list[str]]  # by position, for the columns that are not read as numbers
    numbers: list[int]  # the positions of numbers and of ordered categories, which count by their rank
    categories: list[int]

    @staticmethod
    def fit(
        X: Any, categorical: Sequence[Any] = (), ordered: Sequence[Any] = ()
    ) -> tuple["Encoding", np.ndarray, np.ndarray]:
        """The encoding of a table, its numbers and its codes. `ordered` names Polars enums whose order counts."""
        columns = _columns(X)
        names = list(getattr(X, "columns", range(len(columns))))
        require_columns([*categorical, *ordered], names)
        levels, categories = {}, []
        for at, (name, column) in enumerate(zip(names, columns, strict=True)):
            kind = X.dtypes.iloc[at] if hasattr(X, "iloc") else column.dtype
            in_order = getattr(kind, "ordered", name in ordered and type(kind).__name__ == "Enum")
            if in_order and name not in categorical:
                levels[at] = [str(level) for level in getattr(kind, "categories", ())]
            elif name in categorical or not (column.dtype.is_numeric() or column.dtype.is_temporal()):
                levels[at] = _as_text(column).drop_nulls().unique().sort().to_list()
                categories.append(at)
        encoding = Encoding(names, levels, [at for at in range(len(names)) if at not in categories], categories)
        return encoding, *encoding._encode(columns)

    def encode(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The numbers and codes of new rows. An unseen level gets the next code; an ordered one is missing."""
        return self._encode(_columns(X))

    def _encode(self, columns: "list[pl.Series]") -> tuple[np.ndarray, np.ndarray]:
        import polars as pl

        def codes(at: int, unseen: float) -> np.ndarray:
            text, numbers = _as_text(columns[at]), {level: code for code, level in enumerate(self.levels[at])}
            found = text.replace_strict(numbers, default=unseen, return_dtype=pl.Float64) if numbers else unseen
            return np.where(text.is_null(), np.nan, found)

        numbers = [codes(at, np.nan) if at in self.levels else _as_numbers(columns[at]) for at in self.numbers]
        categories = [np.nan_to_num(codes(at, len(self.levels[at])), nan=-1) for at in self.categories]
        return np.reshape(numbers, (-1, len(columns[0]))).T, np.reshape(categories, (-1, len(columns[0]))).T


def require_columns(wanted: Sequence[Any], names: list[Any]) -> None:
    if unknown := [name for name in wanted if name not in names]:
        raise ValueError(f"There is no column {unknown[0]!r}. The columns are {names}.")


def _columns(X: Any) -> "list[pl.Series]":
    from zentroid.table.frames import as_frame  # estimators of numbers alone must not wait for Polars

    if issparse(X):
        raise TypeError("Sparse data is not supported for tables with categories. Convert it with X.toarray().")
    if not hasattr(X, "shape") or (isinstance(X, np.ndarray) and X.dtype.kind == "U"):
        X = np.asarray(X, object)
    if len(X.shape) != 2 or 0 in X.shape:
        raise ValueError(f"Expected a table in memory with rows and columns, not the shape {X.shape}.")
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
