"""The distinct rows of a table, and the samples of them that diagnostics run on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zentroid.algorithms.duplicates import distinct_rows
from zentroid.analysis.distribution import as_frequencies
from zentroid.analysis.judgement.partition import thinned
from zentroid.analysis.judgement.pockets import pockets
from zentroid.analysis.judgement.ties import fills_a_grid, spread
from zentroid.analysis.judgement.views import FEW_DIRECTIONS

MOST_SCORED = 12_000  # up to here the sweep and the silhouettes use every row
_POCKET_ROWS = 30
_GRID = 2.0**-24  # of the widest column's spread; finer digits are rounding noise from units and offsets


@dataclass(frozen=True)
class Sample:
    rows: np.ndarray  # positions among the distinct rows; they may repeat
    values: np.ndarray
    weights: np.ndarray  # what each stands for


class Survey:
    """Equal rows are merged at the door, so a whole weight and a repeated row are the same thing from there on."""

    def __init__(self, X: np.ndarray, weights: np.ndarray | None, seed: int) -> None:
        distinct = distinct_rows(X)
        self.X, self.inverse, self.counts, self.seed = distinct.rows, distinct.inverse, distinct.counts, seed
        self.weights = np.bincount(self.inverse, weights).astype(float)
        self.frequencies = np.bincount(self.inverse, as_frequencies(weights)).astype(float)
        self.is_whole = len(self.X) <= MOST_SCORED
        # Thin shapes need many rows to show, and only few columns can hold such shapes.
        self.cloud = self.draw(self._observations(), 10_000 if X.shape[1] <= FEW_DIRECTIONS else 4000)
        self.scored = Sample(np.arange(len(self.X)), self.X, self.weights) if self.is_whole else self.cloud
        self.origin = np.average(self.cloud.values, axis=0)
        self.unit = float((self.cloud.values - self.origin).std(axis=0).max()) or 1.0
        self.points = spread(self.placed(self.cloud.values), self.rng("ties"))

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no step changes the draws of another."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def placed(self, X: np.ndarray) -> np.ndarray:
        """Rows in the coordinates of `points`."""
        return np.round((X - self.origin) / (self.unit * _GRID)) * _GRID

    def clouded(self, scored: np.ndarray) -> np.ndarray:
        """What is known of the scored rows, for the rows of the cloud."""
        return scored[self.cloud.rows] if self.is_whole else scored

    def as_counts(self, weights: np.ndarray) -> np.ndarray:
        """Weights on the scale on which 1 is one row."""
        return weights * (self.frequencies.sum() / self.weights.sum())

    def draw(self, copies: np.ndarray, limit: int) -> Sample:
        """So many copies of each row on average, thinned to about `limit` rows but for those of small far groups."""
        if copies.sum() > limit:
            copies = copies * (limit / copies.sum())
            for pocket in self._pockets:
                copies[pocket] = np.maximum(copies[pocket], min(1, _POCKET_ROWS / len(pocket)))
        drawn = np.floor(copies + self.rng("draw").random(len(copies))).astype(np.intp)
        rows = np.repeat(np.arange(len(copies)), drawn)
        weights = self.weights[rows] / copies[rows]
        return Sample(rows, self.X[rows], weights * (self.weights.sum() / weights.sum()))

    def of_every_group(self, labels: np.ndarray, limit: int) -> Sample:
        """At most `limit` rows of the cloud, and of the groups that it missed. `labels` are per distinct row."""
        missed = np.flatnonzero((np.bincount(labels[self.cloud.rows] + 1, minlength=labels.max() + 2) == 0)[labels + 1])
        rows, weights = np.append(self.cloud.rows, missed), np.append(self.cloud.weights, self.weights[missed])
        kept, stands_for = thinned(labels[rows], limit, self.rng("thin"))
        return Sample(rows[kept], self.X[rows[kept]], weights[kept] * stands_for)

    def _observations(self) -> np.ndarray:
        """How many independent observations each row is.

        On a well-filled grid, repeats are chance. Elsewhere they are weights or copies, which would make every row a
        dense spot; only a heap that holds a good share of the table counts in full.
        """
        if np.all(self.frequencies == 1):
            return self.frequencies
        if fills_a_grid(self.X):
            return self.frequencies
        relative = self.weights / np.median(self.weights)
        return np.where((relative > 10) & (relative > relative.sum() / 20), relative, np.minimum(relative, 1))

    @cached_property
    def _pockets(self) -> list[np.ndarray]:
        return pockets(self.X, self.rng("pockets")) if len(self.X) > 3000 else []
