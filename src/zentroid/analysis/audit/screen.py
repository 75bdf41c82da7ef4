"""Which rows are fitted. A screen is settled once, and then judges any part of the table."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import as_frequencies
from zentroid.analysis.audit.aggregates import Aggregates
from zentroid.analysis.audit.missing import most_filled, should_fill
from zentroid.analysis.audit.outliers import Fence, fence_for
from zentroid.analysis.options import Options
from zentroid.errors import InputError
from zentroid.model.preparation import Preparation
from zentroid.model.values import LARGEST, is_number, numbers, require_columns
from zentroid.model.variables import Number


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # in original units
    weights: np.ndarray | None
    missing: np.ndarray  # values in each row
    outlyingness: np.ndarray  # above 1 for an outlier
    fitted: np.ndarray
    positions: np.ndarray  # in the frame
    keys: pl.Series | None  # in the frame's order

    @property
    def is_outlier(self) -> np.ndarray:
        return self.outlyingness > 1

    @property
    def fitted_values(self) -> np.ndarray:
        return self.values if self.fitted.all() else np.compress(self.fitted, self.values.T, axis=1).T

    @property
    def fitted_weights(self) -> np.ndarray | None:
        return None if self.weights is None else self.weights[self.fitted]

    def identify(self, row: int) -> str | int:
        """Its key, or else its position in the frame."""
        position = int(self.positions[row])
        key = None if self.keys is None else self.keys[position]
        if key is None or key != key or key == "":
            return position
        return f"{key:.0f}" if isinstance(key, float) else str(key)


@dataclass(frozen=True)
class Screen:
    preparation: Preparation  # not yet scaled
    weights: str | None
    key: str | None
    aggregates: Aggregates | None
    fence: Fence | None
    fills_missing: bool

    def read(self, frame: pl.DataFrame) -> Rows:
        values, weights = self.preparation.read(frame), row_weights(frame, self.weights)
        return self._apply(frame, values, weights, np.arange(frame.height))

    def farthest_columns(self, values: np.ndarray) -> list[int]:
        """Per outlier, the position of the variable in which it lies farthest out."""
        assert self.fence is not None
        return [self.preparation.numeric[j] for j in self.fence.farthest_column(_numbers(self.preparation, values))]

    def _apply(self, frame: pl.DataFrame, values: np.ndarray, weights: np.ndarray | None, order: np.ndarray) -> Rows:
        missing = _count_missing(values)
        outlyingness = (
            np.zeros(len(values)) if self.fence is None else self.fence.outlyingness(_numbers(self.preparation, values))
        )
        fitted = (missing <= (most_filled(values.shape[1]) if self.fills_missing else 0)) & (outlyingness <= 1)
        if weights is not None:
            fitted &= weights > 0
        if self.aggregates is not None:
            is_aggregate = self.aggregates.among(frame)[order]
            fitted &= ~is_aggregate
            outlyingness[is_aggregate] = 0
        return Rows(
            values, weights, missing, outlyingness, fitted, order, None if self.key is None else frame[self.key]
        )

    @classmethod
    def settle(
        cls,
        frame: pl.DataFrame,
        preparation: Preparation,
        key: str | None,
        aggregates: Aggregates | None,
        options: Options,
    ) -> tuple["Screen", Rows]:
        """The screen, and the frame's rows sorted by their values: nothing later depends on the order they came in."""
        values, weights = preparation.read(frame), row_weights(frame, options.weights)
        order = _canonical_order(values, preparation.names)
        for column in values.T:
            column[:] = column[order]
        weights = None if weights is None else weights[order]
        counts = np.ones(len(values), bool) if weights is None else weights > 0
        if aggregates is not None:
            counts &= ~aggregates.among(frame)[order]
        counted = values if counts.all() else values[counts]
        frequencies = None if weights is None else as_frequencies(weights[counts])
        # Among categories a missing answer is common, and latent classes need no value in its place.
        fills = bool(preparation.nominal) or should_fill(_count_missing(counted), values.shape[1], frequencies)
        fills = fills if options.missing == "auto" else options.missing == "fill"
        fence = None
        if options.outliers == "aside" and preparation.numeric:
            numeric = tuple(variable for variable in preparation.variables if isinstance(variable, Number))
            fence = fence_for(_numbers(preparation, counted), frequencies, numeric)
        screen = cls(preparation, options.weights, key, aggregates, fence, fills)
        return screen, screen._apply(frame, values, weights, order)


def row_weights(frame: pl.DataFrame, name: str | None) -> np.ndarray | None:
    """A missing weight counts as 0."""
    if name is None:
        return None
    require_columns(frame.columns, [name])
    weights = numbers(frame[name]) if is_number(frame[name]) else None
    if weights is None or np.any((weights < 0) | (weights > np.sqrt(LARGEST))):
        raise InputError("The weights in {column} must be finite numbers of 0 or more. Correct them.", column=name)
    return np.nan_to_num(weights)


def _numbers(preparation: Preparation, values: np.ndarray) -> np.ndarray:
    """The columns in which a row can be an outlier."""
    values = preparation.row_scaled(values)
    return values if len(preparation.numeric) == values.shape[1] else values[:, preparation.numeric]


def _canonical_order(values: np.ndarray, names: list[str]) -> np.ndarray:
    """By the columns in the order of their names, so that their order in the table does not matter either."""
    frame = pl.DataFrame({str(j): values[:, j] for j in np.argsort(names)})
    return frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series().to_numpy().astype(np.intp)


def _count_missing(values: np.ndarray) -> np.ndarray:
    return np.isnan(values).sum(axis=1, dtype=np.int32)
