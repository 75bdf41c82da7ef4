"""The fitted rows that profiles are drawn from: all of them, or of a large table a share of each group."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.distribution import Distribution, as_frequencies
from zentroid.algorithms.sampling import stratified_sample
from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.audit.space import Space
from zentroid.analysis.result import Spread

_MOST_ROWS = 20_000
_MOST_CELLS = 1_000_000
_PER_GROUP = 200


@dataclass(frozen=True)
class Members:
    rows: np.ndarray  # positions in Rows
    values: np.ndarray
    scaled: np.ndarray
    labels: np.ndarray
    frequencies: np.ndarray  # make up for the rows that were not drawn

    @classmethod
    def draw(cls, rows: Rows, labels: np.ndarray, space: Space, seed: int) -> "Members":
        """`labels` belong to the fitted rows."""
        limit = max(min(_MOST_ROWS, _MOST_CELLS // rows.values.shape[1]), 3000)
        grouped = np.flatnonzero(labels >= 0)
        picks, stands_for = stratified_sample(labels[grouped], limit, np.random.default_rng(seed), _PER_GROUP)
        drawn, weights = grouped[picks], as_frequencies(rows.fitted_weights)
        positions = np.flatnonzero(rows.fitted)[drawn]
        values, frequencies = rows.values[positions], stands_for if weights is None else stands_for * weights[drawn]
        return cls(positions, values, space.scaled(values), labels[drawn], frequencies)

    def spreads(self, label: int | None = None) -> list[Spread]:
        """Per column, of one group or of all."""
        which = slice(None) if label is None else self.labels == label
        frequencies = self.frequencies[which]
        return [_spread(Distribution.of(column, frequencies)) for column in self.values[which].T]


def _spread(column: Distribution) -> Spread:
    if not len(column):
        return Spread(np.nan, (np.nan,) * 5)
    return Spread(column.mean_and_sd()[1], tuple(map(column.quantile, (0.05, 0.25, 0.5, 0.75, 0.95))))
