"""The rows that methods are given: a table's distinct rows, and samples of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.distribution import as_frequencies
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.mixture.latent import Fitter
from zentroid.algorithms.sampling import stratified_sample
from zentroid.methods.small_groups import small_far_groups
from zentroid.model.coding import Coding
from zentroid.model.preparation import Preparation

FEW_DIMENSIONS = 3  # up to here rows can trace a shape; in more, two hops between neighbours cross a whole group
MOST_SCORED = 12_000  # up to here the sweep and the silhouettes use every row

_SMALL_GROUP_ROWS = 30
_MOST_COPIES = 50_000
_FEW_LEVELS = 7
_FILLED = 0.1


@dataclass(frozen=True)
class Sample:
    rows: np.ndarray  # positions among the distinct rows; they may repeat
    values: np.ndarray  # in the clustered space
    weights: np.ndarray  # what each stands for


class Data:
    """Finite rows in the clustered space, in an order that does not depend on the input's.

    Equal rows are merged at once, so that a whole weight and a repeated row are the same thing from there on.
    """

    def __init__(
        self,
        X: np.ndarray,
        weights: np.ndarray | None,
        seed: int,
        preparation: Preparation | None = None,
        units: np.ndarray | None = None,
        filled: np.ndarray | None = None,
    ) -> None:
        """Per row, `units` numbers the firm or patient that it belongs to, and `filled` marks filled-in values."""
        distinct = distinct_rows(X if filled is None else np.hstack([X, filled]))
        self.X = distinct.rows if filled is None else X[distinct.firsts]
        self.firsts, self.inverse, self.counts = distinct.firsts, distinct.inverse, distinct.counts
        self.seed, self.preparation, self._row_weights = seed, preparation, weights
        self.units, self._filled = (None if rows is None else rows[self.firsts] for rows in (units, filled))
        self.weights = np.bincount(self.inverse, weights).astype(float)
        self.frequencies = np.bincount(self.inverse, as_frequencies(weights)).astype(float)
        self.is_whole = len(self.X) <= MOST_SCORED
        # Independent observations. Thin shapes need many rows to show, and only few columns can hold such shapes.
        self.sample = self.draw(self._observations(), 10_000 if X.shape[1] <= FEW_DIMENSIONS else 4000)
        # The rows on which the sweep is fitted and scored.
        self.scored = Sample(np.arange(len(self.X)), self.X, self.weights) if self.is_whole else self.sample
        self._sampled = self.sample.rows if self.is_whole else np.arange(len(self.sample.rows))
        if self.units is not None:
            self._keep_one_row_per_unit(self.units)

    @property
    def has_categories(self) -> bool:
        return self.preparation is not None and self.preparation.has_categories

    @cached_property
    def coding(self) -> Coding:
        assert self.preparation is not None
        return Coding.of(self.preparation, self._unfilled(), self.frequencies)

    @cached_property
    def fitter(self) -> Fitter:
        """Of latent classes. The search for them and the sweep over k share its fits."""
        row_weights = np.ones(len(self.inverse)) if self._row_weights is None else self._row_weights
        return Fitter.as_evidence(self.coded, self.seed, row_weights)

    @cached_property
    def coded(self) -> mixture.Data:
        """The distinct rows as numbers and level codes, with their missing values left open."""
        return self.coding.data(self._unfilled(), self.frequencies)

    def _unfilled(self) -> np.ndarray:
        if self._filled is None or self.preparation is None:
            return self.X
        return np.where(self._filled[:, self.preparation.owners], np.nan, self.X)

    @cached_property
    def column_order(self) -> np.ndarray:
        """An order of the coordinates that does not depend on the table's."""
        if self.preparation is None or self.preparation.projection is not None:
            return np.arange(self.X.shape[1])
        return np.argsort(self.preparation.coordinate_names, kind="stable")

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no step changes the draws of another."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def sampled(self, scored: np.ndarray) -> np.ndarray:
        """What is known of the scored rows, for the rows of `sample`."""
        return scored[self._sampled]

    def as_counts(self, weights: np.ndarray) -> np.ndarray:
        """Weights on the scale on which 1 is one row."""
        return weights * (self.frequencies.sum() / self.weights.sum())

    def draw(self, copies: np.ndarray, limit: int) -> Sample:
        """So many copies of each row on average, thinned to about `limit` rows but for those of small far groups."""
        if copies.sum() > limit:
            copies = copies * (limit / copies.sum())
            for group in self.far_groups:
                copies[group] = np.maximum(copies[group], min(1, _SMALL_GROUP_ROWS / len(group)))
        drawn = np.floor(copies + self.rng("draw").random(len(copies))).astype(np.intp)
        rows = np.repeat(np.arange(len(copies)), drawn)
        weights = self.weights[rows] / copies[rows]
        return Sample(rows, self.X[rows], weights * (self.weights.sum() / weights.sum()))

    def repeated(self, limit: int) -> Sample:
        """For methods that know no weights: at most about `limit` rows, each as often as it weighs."""
        copies = self.frequencies
        if len(copies) <= limit:
            extra, room = np.maximum(copies - 1, 0), min(limit - len(copies), _MOST_COPIES)
            copies = 1 + extra * min(1, 0.999 * room / extra.sum()) if extra.sum() > room else 1 + extra
        return self.draw(copies, limit)

    def of_every_group(self, labels: np.ndarray, limit: int) -> Sample:
        """At most `limit` rows of `sample`, and of the groups that it missed. `labels` are per distinct row."""
        missed = np.flatnonzero(
            (np.bincount(labels[self.sample.rows] + 1, minlength=labels.max() + 2) == 0)[labels + 1]
        )
        rows, weights = np.append(self.sample.rows, missed), np.append(self.sample.weights, self.weights[missed])
        kept, stands_for = stratified_sample(labels[rows], limit, self.rng("thin"))
        return Sample(rows[kept], self.X[rows[kept]], weights[kept] * stands_for)

    def _keep_one_row_per_unit(self, units: np.ndarray) -> None:
        """In `sample`. The rows of one unit, such as a firm in several years, are not independent."""
        sample = self.sample
        shuffled = self.rng("units").permutation(len(sample.rows))
        _, firsts, owners = np.unique(units[sample.rows[shuffled]], return_index=True, return_inverse=True)
        order = np.argsort(shuffled[firsts])
        kept, weights = shuffled[firsts][order], np.bincount(owners, sample.weights[shuffled])[order]
        self.sample, self._sampled = Sample(sample.rows[kept], sample.values[kept], weights), self._sampled[kept]

    def _observations(self) -> np.ndarray:
        """How many independent observations each row is.

        On a well-filled grid, repeats are chance. Elsewhere they are weights or copies, which would make every row a
        dense spot; only a heap that holds a good share of the table counts in full.
        """
        if np.all(self.frequencies == 1):
            return self.frequencies
        if _fills_a_grid(self.X):
            return self.frequencies
        relative = self.weights / np.median(self.weights)
        return np.where((relative > 10) & (relative > relative.sum() / 20), relative, np.minimum(relative, 1))

    @cached_property
    def far_groups(self) -> list[np.ndarray]:
        """The distinct rows of each small group that lies far from all others."""
        return small_far_groups(self.X, self.rng("far groups"))


def _fills_a_grid(distinct: np.ndarray) -> bool:
    """Whether every column comes in steps, even or logged, and the distinct rows take up a fair share of the cells."""
    cells = 1
    for column in distinct.T:
        steps = np.diff(np.unique(column))
        cells *= len(steps) + 1
        if cells * _FILLED > len(distinct):
            return False
        if len(steps) >= _FEW_LEVELS and np.median(np.abs(np.diff(np.log(steps)))) > 0.3:
            return False
    return True
