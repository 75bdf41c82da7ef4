"""Rows with missing values: left out of the fit while they are few, and filled when they are not."""

from dataclasses import dataclass

import numpy as np

from zentroid.blocks.chunks import map_chunks
from zentroid.model.distances import partial_distances

_MOST_LOST = 0.2
_DONORS = 500


def should_fill(missing: np.ndarray, width: int, frequencies: np.ndarray | None) -> bool:
    """`missing` counts each row's. Rows that filling would not bring into the fit are no argument for it."""
    frequencies = np.ones(len(missing)) if frequencies is None else frequencies
    fillable = missing <= most_filled(width)
    return bool(frequencies[fillable & (missing > 0)].sum() > _MOST_LOST * frequencies[fillable].sum())


def most_filled(width: int) -> int:
    return width // 2


@dataclass(frozen=True)
class Donors:
    """A missing value is taken from the most similar row. A mean would pile rows up where there are none."""

    rows: np.ndarray  # scaled; their own missing values hold the column's mean
    missing: np.ndarray

    @classmethod
    def among(cls, scaled: np.ndarray) -> "Donors":
        rows = scaled[:: -(-len(scaled) // _DONORS)]
        missing = np.isnan(rows)
        return cls(np.where(missing, np.nanmean(scaled, axis=0), rows), missing)

    def fill(self, scaled: np.ndarray) -> None:
        map_chunks(lambda chunk: self._fill(scaled[chunk]), len(scaled), _DONORS)

    def _fill(self, scaled: np.ndarray) -> None:
        incomplete = np.flatnonzero(np.isnan(scaled).any(axis=1))
        rows, columns = np.nonzero(np.isnan(scaled[incomplete]))
        # Single precision makes donors that tie on a grid of values tie in every unit.
        distances = partial_distances(scaled[incomplete], self.rows).astype(np.float32) + np.float32(1e-3)
        for column in np.unique(columns):
            takers = rows[columns == column]
            donors = np.where(self.missing[:, column], np.inf, distances[takers]).argmin(axis=1)
            scaled[incomplete[takers], column] = self.rows[donors, column]
