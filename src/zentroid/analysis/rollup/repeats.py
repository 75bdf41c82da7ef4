"""Rows that repeat one firm or patient. They lie close together, and are still no group."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from zentroid.analysis.rollup import names
from zentroid.analysis.rollup.names import named
from zentroid.findings import Finding
from zentroid.model.values import is_textual

_NO_UNITS = ("compare", "date", "year", "earlier_result")  # reasons for which a column was set aside
_LEAST_UNITS, _LEAST_NAMED_UNITS = 20, 10
_LEAST_CORRELATION = 0.5  # units explain most of the variance
_CHANCE = 1e-6
_MOST_COORDINATES = 50


@dataclass(frozen=True)
class Repeats:
    column: str
    units: np.ndarray  # per row, numbered from 0; a row without a unit is one of its own
    correlation: float  # intraclass: the share of the variance that lies between the units

    @property
    def finding(self) -> Finding:
        count = int(self.units.max()) + 1
        return Finding("repeated_units", column=self.column, rows=len(self.units), units=count, share=self.correlation)


def repeated_units(frame: pl.DataFrame, set_aside: Mapping[str, str], at: np.ndarray, X: np.ndarray) -> Repeats | None:
    """The column, if any, that names units whose rows resemble each other. `X` holds the frame's rows `at`."""
    coordinates = X[:, :: -(-X.shape[1] // _MOST_COORDINATES)]
    found = [
        Repeats(name, units, correlation)
        for name, units in _candidates(frame, set_aside, at)
        if (correlation := _intraclass_correlation(units, coordinates)) >= _LEAST_CORRELATION
    ]
    # Of patients and their visits, the patients are the independent ones.
    return min(found, key=lambda repeats: repeats.units.max(), default=None)


def _candidates(frame: pl.DataFrame, set_aside: Mapping[str, str], at: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Units are many, with few rows each, where regions or species are few. A name such as "patient" tells too."""
    plain, classes = set(named(frame.columns, names.UNIT)), set(named(set_aside, names.CLASS))
    for name in frame.columns:
        column, reason = frame.get_column(name), set_aside.get(name)
        is_key = name in plain or reason == "key" or (reason is not None and is_textual(column))
        if not is_key or reason in _NO_UNITS or name in classes or column.dtype.is_nested():
            continue
        least = _LEAST_NAMED_UNITS if name in plain else max(_LEAST_UNITS, math.sqrt(len(at)))
        if not least <= column.n_unique() <= frame.height - least:
            continue
        units = column.gather(at).cast(pl.String).replace("", None).rank("dense").fill_null(0).to_numpy(writable=True)
        blank = units == 0
        units[blank] = units.max() + 1 + np.arange(blank.sum())
        sizes = np.bincount(units - 1)
        if np.count_nonzero(sizes > 1) >= least and sizes[sizes > 1].sum() >= len(at) / 2:
            yield name, units.astype(np.intp) - 1


def _intraclass_correlation(units: np.ndarray, X: np.ndarray) -> float:
    """One minus the variance within units over that of all rows, or 0 where chance could have given as much."""
    sizes, X = np.bincount(units), X - X.mean(axis=0)
    total, degrees = float(np.square(X).sum()), len(units) - len(sizes)
    between = sum(float((np.bincount(units, column) ** 2 / sizes).sum()) for column in X.T)
    ratio = max((total - between) / degrees / (total / (len(units) - 1) or math.inf), 1e-300)
    # Chernoff's bound on a chi-squared variable's lower tail, as if all columns were one.
    return 1 - ratio if total and degrees / 2 * (math.log(ratio) + 1 - ratio) < math.log(_CHANCE) else 0.0
