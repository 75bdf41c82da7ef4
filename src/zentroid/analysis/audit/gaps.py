"""Rows with gaps: left out of the fit while they are few, and filled when they are not."""

from dataclasses import dataclass

import numpy as np

from zentroid.blocks.chunks import map_chunks
from zentroid.model.distances import partial_distances

_MOST_LOST = 0.2
_DONORS = 500


def should_fill(gaps: np.ndarray, width: int, frequencies: np.ndarray | None) -> bool:
    """`gaps` counts each row's. Rows that filling would not bring into the fit are no argument for it."""
    frequencies = np.ones(len(gaps)) if frequencies is None else frequencies
    fillable = gaps <= most_gaps_filled(width)
    return bool(frequencies[fillable & (gaps > 0)].sum() > _MOST_LOST * frequencies[fillable].sum())


def most_gaps_filled(width: int) -> int:
    return width // 2


@dataclass(frozen=True)
class Donors:
    """A gap takes the value of the most similar row. A mean would pile rows up where there are none."""

    rows: np.ndarray  # scaled; their own gaps hold the column's mean
    gaps: np.ndarray

    @classmethod
    def among(cls, scaled: np.ndarray) -> "Donors":
        rows = scaled[:: -(-len(scaled) // _DONORS)]
        gaps = np.isnan(rows)
        return cls(np.where(gaps, np.nanmean(scaled, axis=0), rows), gaps)

    def fill(self, scaled: np.ndarray) -> None:
        map_chunks(lambda chunk: self._fill(scaled[chunk]), len(scaled), _DONORS)

    def _fill(self, scaled: np.ndarray) -> None:
        gappy = np.flatnonzero(np.isnan(scaled).any(axis=1))
        rows, columns = np.nonzero(np.isnan(scaled[gappy]))
        # Single precision makes donors that tie on a grid of values tie in every unit.
        distances = partial_distances(scaled[gappy], self.rows).astype(np.float32) + np.float32(1e-3)
        for column in np.unique(columns):
            takers = rows[columns == column]
            donors = np.where(self.gaps[:, column], np.inf, distances[takers]).argmin(axis=1)
            scaled[gappy[takers], column] = self.rows[donors, column]
