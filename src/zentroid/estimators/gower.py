"""Gower's distance for pandas and Polars frames, and for arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from zentroid.algorithms.distance_table import table_between
from zentroid.algorithms.gower import Gower, mixed_rows
from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import space_of
from zentroid.estimators.encoding import Encoding, require_columns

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
    _, rows, metric = fit_gower(X, **options)
    if estimator is not None:
        validate_data(estimator, X, skip_check_array=True)
    return rows, metric


def fit_gower(X: Any, weights: Weights = None, categorical: Sequence[Any] = ()) -> tuple[Encoding, np.ndarray, Gower]:
    """The encoding of a table, its rows and its metric; see `gower_distances`."""
    encoding, numbers, codes = Encoding.fit(X, categorical)
    if isinstance(weights, Mapping):
        require_columns(list(weights), encoding.names)
        weights = [weights.get(name, 1.0) for name in encoding.names]
    if weights is not None and len(weights) == len(encoding.names):
        weights = np.take(weights, encoding.numbers + encoding.categories).tolist()
    return encoding, mixed_rows(numbers, codes), Gower.of(numbers, codes, weights)
