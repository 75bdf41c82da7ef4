"""A method's clusterings of one table for any k, each fitted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zentroid.algorithms.limits import affordable_rows
from zentroid.algorithms.neighbours import Neighbours
from zentroid.blocks.threads import map_threads
from zentroid.findings import Finding
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.metrics.partition import within_sum_of_squares
from zentroid.metrics.silhouette import silhouettes
from zentroid.model.metric import Metric


@dataclass(frozen=True)
class Step:
    """One k of a sweep."""

    labels: np.ndarray  # of `Data.scored`
    withinss: float  # of all rows
    smallest: int  # rows in the smallest group
    starts: np.ndarray | None = None  # each independent start's withinss over the best


class Path:
    """The method is fitted on `sample`. Other rows follow its assigner, or else their nearest fitted row."""

    def __init__(self, method: Method, data: Data, guide: Guide) -> None:
        self.method, self.data, self.guide = method, data, guide
        self.metric = Metric.of(getattr(method, "metric", "euclidean"), data.X, data.preparation)
        self.sample = self.rows_to_fit()
        self._fits: dict[int, Clustering] = {}
        self._steps: dict[int, Step] = {}
        self._silhouettes: dict[tuple[int, ...], np.ndarray] = {}

    def rows_to_fit(self) -> Sample:
        return self.data.scored

    def fit(self, k: int) -> Clustering:
        """Of the sample. Each k has its own random draws, so its fit does not depend on which others are made."""
        return self.method.fit(self.sample, k, self.data.rng(f"sweep {k}"))

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """Labels from fitting other rows in the same way. `labels` are those that `like` gave them."""
        return self.method.fit(sample, min(like.k, len(labels)), np.random.default_rng(seed), labels).labels

    def continued(self, cells: np.ndarray, groups: np.ndarray) -> Clustering:
        """Of all distinct rows: the fit that goes on from existing groups, or a fresh one if the method cannot.

        `cells` gives each row's centre or component, and `groups` each cell's label.
        """
        return self.clustering(len(np.unique(groups[cells])))

    def own_choice(self, k_max: int | None) -> tuple[Clustering, str] | None:
        """Where the method chooses k by a rule of its own: its groups among all rows, and the rule's code."""
        return None

    def limited(self, clustering: Clustering, least: int, most: int) -> Clustering:
        """The clustering with its centres moved to suit groups of these sizes, if the method can do that."""
        return clustering

    def criteria(self, k_max: int | None) -> dict[str, int]:
        """The k that each criterion of the method's own favours."""
        return {}

    @property
    def most_groups(self) -> int:
        return len(np.unique(self.sample.rows))

    def fitted(self, k: int) -> Clustering:
        if k not in self._fits:
            self._fits[k] = self.fit(k)
        return self._fits[k]

    def clustering(self, k: int) -> Clustering:
        """Of all distinct rows."""
        return self.extended(self.fitted(k))

    def extended(self, fitted: Clustering) -> Clustering:
        """A clustering of the sample, with labels for all distinct rows."""
        findings = fitted.findings
        if fitted.assigner is None and (left := ~self._is_fitted).any():
            rows, total = int(self.data.counts[~left].sum()), len(self.data.inverse)
            findings = (Finding("fitted_sample", method=self.method.name, rows=rows, total=total), *findings)
        return replace(fitted, labels=self.labels(fitted, np.arange(len(self.data.X))), findings=findings)

    def labels(self, fitted: Clustering, rows: np.ndarray) -> np.ndarray:
        """From a clustering of the sample, for the distinct rows at these positions."""
        if fitted.assigner is not None and not self._is_fitted[rows].all():
            return fitted.assigner.nearest(self.data.X[rows]).groups
        return fitted.labels[self._places[rows] if self._is_fitted[rows].all() else self.stand_ins.indices[rows]]

    def steps(self, ks: Sequence[int]) -> dict[int, Step]:
        longest_first = sorted(set(ks) - self._steps.keys(), reverse=True)
        self._steps.update(zip(longest_first, map_threads(self.step, longest_first), strict=True))
        return {k: self._steps[k] for k in ks}

    def step(self, k: int) -> Step:
        fitted, scored = self.fitted(k), self.data.scored
        labels = self.labels(fitted, scored.rows)
        counts = (
            self.data.counts if self.data.is_whole else scored.weights * len(self.data.inverse) / scored.weights.sum()
        )
        smallest = round(np.bincount(labels, counts).min())
        return Step(labels, within_sum_of_squares(scored.values, scored.weights, labels), smallest, fitted.starts)

    def silhouettes(self, ks: Sequence[int]) -> dict[int, np.ndarray]:
        """Per k, those of the scored rows. One pass over the distances serves all of `ks`."""
        if (key := tuple(ks)) not in self._silhouettes:
            self._silhouettes[key] = self.score(self.data.scored, [step.labels for step in self.steps(ks).values()])
        return dict(zip(ks, self._silhouettes[key], strict=True))

    def score(self, sample: Sample, labelings: Sequence[np.ndarray]) -> np.ndarray:
        """The rows' silhouettes under each labeling, in the method's own metric."""
        return silhouettes(
            self.metric.points(sample.values), labelings, self.data.as_counts(sample.weights), self.metric.base
        )

    @cached_property
    def stand_ins(self) -> Neighbours:
        """Per distinct row, the place in the sample of the nearest fitted row, and its distance."""
        places, distances, left = self._places.copy(), np.zeros(len(self.data.X)), ~self._is_fitted
        if left.any():
            places[left], distances[left] = self.metric.nearest(self.data.X[left], self.sample.values)
        return Neighbours(places, distances)

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(len(self.data.X), -1)
        places[self.sample.rows] = np.arange(len(self.sample.rows))
        return places

    @cached_property
    def _is_fitted(self) -> np.ndarray:
        return self._places >= 0


class ObservedPath(Path):
    """For methods that read the density from a row's neighbours, and so need independent observations."""

    def rows_to_fit(self) -> Sample:
        return self.data.sample

    def extended(self, fitted: Clustering) -> Clustering:
        """Where a table is small, rows are left out as repeats and not to save time, which needs no mention."""
        extended = super().extended(fitted)
        return replace(extended, findings=fitted.findings) if self.data.is_whole else extended


class UnweightedPath(Path):
    """For methods that know no weights and cannot afford many rows. `points` are the sample's, for the base metric."""

    def rows_to_fit(self) -> Sample:
        return self.data.repeated(affordable_rows(self.method.name, self.metric.base, self.data.X.shape[1]))

    @cached_property
    def points(self) -> np.ndarray:
        return self.metric.points(self.sample.values)
