"""The fitted rows that profiles are drawn from: all of them, or of a large table a share of each group."""

from dataclasses import dataclass

import numpy as np

from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.distribution import Distribution, as_frequencies
from zentroid.analysis.result import Spread

_MOST_ROWS = 20_000
_MOST_CELLS = 1_000_000
_PER_GROUP = 200


@dataclass(frozen=True)
class Members:
    rows: np.ndarray  # positions in Rows
    values: np.ndarray
    labels: np.ndarray
    frequencies: np.ndarray  # make up for the rows that were not drawn

    @classmethod
    def draw(cls, rows: Rows, labels: np.ndarray, k: int, seed: int) -> "Members":
        """`labels` belong to the fitted rows."""
        share = max(min(_MOST_ROWS, _MOST_CELLS // rows.values.shape[1]), 3000) / len(labels)
        sizes = np.bincount(labels + 1, minlength=k + 1)[1:]
        chances = np.append(np.minimum(np.maximum(share, _PER_GROUP / np.maximum(sizes, 1)), 1), 0)[labels]
        drawn = np.flatnonzero(np.random.default_rng(seed).random(len(labels)) < chances)
        weights = as_frequencies(rows.fitted_weights)
        frequencies = (1 if weights is None else weights[drawn]) / chances[drawn]
        positions = np.flatnonzero(rows.fitted)[drawn]
        return cls(positions, rows.values[positions], labels[drawn], frequencies)

    def spreads(self, label: int | None = None) -> list[Spread]:
        """Per column, of one group or of all."""
        which = slice(None) if label is None else self.labels == label
        frequencies = self.frequencies[which]
        return [_spread(Distribution.of(column, frequencies)) for column in self.values[which].T]


def _spread(column: Distribution) -> Spread:
    if not len(column):
        return Spread(np.nan, (np.nan,) * 5)
    return Spread(column.mean_and_sd()[1], tuple(map(column.quantile, (0.05, 0.25, 0.5, 0.75, 0.95))))
