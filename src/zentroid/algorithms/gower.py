"""Gower's distance (Gower 1971) between rows of numbers and categories with missing values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.table import empty_table, fill_gower
from zentroid.kernels.tiles import as_tiles


@dataclass(frozen=True)
class Gower:
    """A metric for the rows of `mixed_rows`: the weighted mean difference over the columns that both rows have.

    A column's difference is measured in its range, and is at most 1. A category has the range 1, so that any two of
    its codes differ fully. Rows with no column in common are at distance 1.
    """

    ranges: tuple[float, ...]
    weights: tuple[float, ...]

    @staticmethod
    def of(numbers: np.ndarray, codes: np.ndarray, weights: ArrayLike | None = None) -> "Gower":
        """The metric for a table as `mixed_rows` takes it. `weights` are those of the numbers, then the categories."""
        spans = np.fmax.reduce(numbers, axis=0, dtype=float) - np.fmin.reduce(numbers, axis=0, dtype=float)
        ranges = np.append(np.where(spans > 0, spans, 1.0), np.ones(codes.shape[1]))
        weights = np.ones(len(ranges)) if weights is None else np.asarray(weights, np.float64)
        if weights.shape != ranges.shape or not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise ValueError(f"Gower's distance needs {len(ranges)} column weights, none negative and not all zero.")
        return Gower(tuple(ranges.tolist()), tuple(weights.tolist()))

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The distance from each row to each of the others."""
        if not rows.shape[1] == others.shape[1] == len(self.ranges) == len(self.weights):
            raise ValueError(f"This Gower's distance is for {len(self.ranges)} columns.")
        table, scales = empty_table(len(rows), len(others)), 1 / np.array(self.ranges, np.float64)
        fill_gower(as_tiles(others), readonly(rows), scales, np.array(self.weights, np.float64), table)
        return table[:, : len(others)]


def mixed_rows(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Numbers (NaN where missing) and category codes (-1 where missing) side by side, with NaN for both."""
    return np.hstack([numbers, np.where(codes < 0, np.nan, codes)], dtype=np.float64)
