"""The fitted rows that spreads, names and rules are drawn from: all, or of a large table a share of each group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.distribution import Distribution, as_frequencies
from zentroid.algorithms.sampling import stratified_sample
from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.audit.space import Space
from zentroid.analysis.result import Spread
from zentroid.methods.data import MOST_SCORED
from zentroid.metrics.partition import Runs
from zentroid.model.preparation import Preparation

_DRAWN = 6000  # of a table that is too large for the sweep to use every row
_MOST_CELLS = 1_000_000
_PER_GROUP = 200
_FEW = 2000
_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True)
class Members:
    rows: np.ndarray  # positions in Rows
    fitted: np.ndarray  # positions among the fitted rows
    values: np.ndarray  # column-major
    scaled: np.ndarray
    labels: np.ndarray
    frequencies: np.ndarray  # make up for the rows that were not drawn

    @classmethod
    def draw(cls, rows: Rows, labels: np.ndarray, space: Space, seed: int) -> "Members":
        """`labels` belong to the fitted rows."""
        grouped = np.flatnonzero(labels >= 0)
        limit = max(
            min(MOST_SCORED if len(grouped) <= MOST_SCORED else _DRAWN, _MOST_CELLS // rows.values.shape[1]), 3000
        )
        picks, stands_for = stratified_sample(labels[grouped], limit, np.random.default_rng(seed), _PER_GROUP)
        drawn, weights = grouped[picks], as_frequencies(rows.fitted_weights)
        positions = np.flatnonzero(rows.fitted)[drawn]
        values = np.take(rows.values.T, positions, axis=1).T
        frequencies = stands_for if weights is None else stands_for * weights[drawn]
        return cls(positions, drawn, values, space.scaled(values), labels[drawn], frequencies)

    @property
    def thinned(self) -> slice:
        """Enough of them for a correlation."""
        return slice(None, None, -(-len(self.rows) // _FEW))

    def runs(self, labels: np.ndarray) -> tuple[np.ndarray, Runs]:
        """The members' order by these labels, and their weights in that order."""
        k = int(labels.max()) + 1
        order = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")
        return order, Runs(labels[order], self.frequencies[order], k)

    def few(self, preparation: Preparation, variables: Sequence[int]) -> np.ndarray:
        """The thinned rows in the first scaled coordinate of each of these variables."""
        return self.scaled[self.thinned][:, np.searchsorted(preparation.owners, variables)]

    def spreads(self, columns: Sequence[int], label: int | None = None) -> list[Spread]:
        """Of one group or of all."""
        which = slice(None) if label is None else np.flatnonzero(self.labels == label)
        frequencies = self.frequencies[which]
        plain = not len(frequencies) or np.ptp(frequencies) == 0  # sorting alone is then enough, and much faster

        def distribution(column: np.ndarray) -> Distribution:
            if not plain:
                return Distribution.of(column, frequencies)
            found = Distribution.of(column)
            return Distribution(found.values, found.counts * frequencies[:1].sum())

        return [_spread(distribution(self.values[:, j][which])) for j in columns]


def _spread(column: Distribution) -> Spread:
    if not len(column):
        return Spread(np.nan, (np.nan,) * 5)
    return Spread(column.mean_and_sd()[1], tuple(column.quantiles(_QUANTILES).tolist()))
