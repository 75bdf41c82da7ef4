"""The latent class model for a given number of classes."""

from dataclasses import replace
from typing import Self

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.mixture.data import Data
from zentroid.algorithms.mixture.em import em, from_labels
from zentroid.algorithms.mixture.expectation import most_probable
from zentroid.algorithms.mixture.latent.canonical import Arrangement
from zentroid.algorithms.mixture.latent.coordinates import Coordinates
from zentroid.algorithms.mixture.records import CovarianceType, Fit, Mixture, Prior

# Numbers are z-scores. The floor keeps a class from living off one repeated value, and the ridge off collinear columns.
PRIORS: dict[CovarianceType, Prior] = {
    "diag": Prior(pooled_rows=5, ridge=0, floor=0.05, level_rows=1, james_stein=True),
    "tied": Prior(ridge=0.025, level_rows=1, james_stein=True),
}
_STARTS, _REFIT_STARTS = 10, 2
_AXES = 24  # for every other start; the rest use as many as there are classes
_LLOYD_STEPS, _TRIAL_STEPS, _POLISH_STEPS, _FINAL_STEPS = 10, 8, 30, 3
_TOLERANCE = 1e-4


def fit_classes(data: Data, k: int, seed: int = 0) -> Mixture:
    """k latent classes, the largest first. Numbers have to be z-scores, and row weights count rows.

    The result depends on neither the order of rows and columns nor the numbering of levels. A class is empty only if
    there are fewer than k distinct rows.
    """
    fitter = Fitter(data, seed)
    return fitter.finished(fitter.polished(k))


def refit_classes(data: Data, labels: np.ndarray, like: Mixture, seed: int) -> Mixture:
    """For a resample: as many classes of the same kind, from a few fresh starts and from the rows' `labels`."""
    fitter, kind = Fitter(data, seed, _REFIT_STARTS), like.covariance_type
    fresh = fitter.finished(fitter.best_start(min(like.k, len(data)), kind, fitter.column_weights).mixture)
    starts = replace(fresh, column_weights=None), from_labels(data, labels, labels.max() + 1, kind, PRIORS[kind])
    fits = (em(data, start, PRIORS[kind], _POLISH_STEPS, _TOLERANCE) for start in starts)
    return max(fits, key=lambda fit: fit.log_likelihood).mixture


class Fitter:
    """Fits of one table for any k. They describe `sample`, which is in canonical form, until they are `finished`."""

    def __init__(self, data: Data, seed: int, starts: int = _STARTS) -> None:
        self._start_count = starts
        self._seed, self._rows, self.arrangement = seed, data.weights.sum(), Arrangement(data)
        self.sample = self.arrangement.sample(np.random.default_rng(seed))
        coordinates = Coordinates.of(self.sample)
        self.column_weights = coordinates.redundancy_weights()
        self._scores = coordinates.principal_scores(self.column_weights, _AXES)
        self._partitions: dict[int, list[np.ndarray]] = {}
        self._weighted: dict[int, Fit] = {}

    @classmethod
    def as_evidence(cls, data: Data, seed: int = 0, row_weights: np.ndarray | None = None) -> Self:
        """Whole weights from 1 up count rows. Others are survey weights, and worth Kish's effective sample size.

        Where equal rows have been merged in `data`, `row_weights` are the weights before that.
        """
        weights = data.weights if row_weights is None else row_weights
        shares = weights / weights.sum()
        are_counts = weights[weights > 0].min() == 1 and np.array_equal(weights, weights.round())
        effective = data.weights / data.weights.sum() / (shares @ shares)
        return cls(data if are_counts else replace(data, weights=effective), seed)

    def weighted(self, k: int) -> Fit:
        """Independent columns, weighed down by their redundancy. These fits are compared to choose k."""
        if k not in self._weighted:
            self._weighted[k] = self.best_start(k, "diag", self.column_weights)
        return self._weighted[k]

    def polished(self, k: int, least: float = 0.0) -> Mixture:
        """The model that is reported: no column weights, over the share `least` in each class, the largest first.

        Where EM lets a class shrink below that, as it does in a table without structure, a start is kept as it is.
        """
        mixture = self._polished(k, least)
        return mixture.only(np.argsort(-self.shares(mixture), kind="stable"))

    def finished(self, mixture: Mixture) -> Mixture:
        """After a few steps on all rows, for the caller's columns and levels. The classes keep their order."""
        if self._rows > self.sample.weights.sum() + 1:
            stepped = em(self.arrangement.arranged(), mixture, PRIORS[mixture.covariance_type], _FINAL_STEPS, 0).mixture
            if self.shares(stepped).min() > self.shares(mixture).min() / 2:
                mixture = stepped
        return self.arrangement.restored(mixture)

    def shares(self, mixture: Mixture) -> np.ndarray:
        """The share of the sample's rows for which each class is the most probable."""
        weights = self.sample.weights
        return np.bincount(most_probable(mixture, self.sample), weights, mixture.k) / weights.sum()

    def _polished(self, k: int, least: float) -> Mixture:
        starts = [self.weighted(k)]
        if self.sample.numbers.shape[1] > 1:
            starts.append(self.best_start(k, "tied", self.column_weights))
        fits = [self._run(replace(start.mixture, column_weights=None), _POLISH_STEPS) for start in starts]
        for fit in sorted(fits, key=lambda fit: fit.bic):
            if self.shares(fit.mixture).min() > least:
                return fit.mixture
        unweighted = self.best_start(k, "diag", None).mixture
        if self.shares(unweighted).min() > least:
            return unweighted
        plain = replace(PRIORS["diag"], james_stein=False)
        cuts = [from_labels(self.sample, labels, k, "diag", plain) for labels in self._starts(k)]
        return max(cuts, key=lambda mixture: self.shares(mixture).min())

    def best_start(self, k: int, kind: CovarianceType, column_weights: np.ndarray | None) -> Fit:
        starts = (from_labels(self.sample, labels, k, kind, PRIORS[kind], column_weights) for labels in self._starts(k))
        best = max((self._run(start, _TRIAL_STEPS) for start in starts), key=lambda fit: fit.log_likelihood)
        return best if best.converged else self._run(best.mixture, 100)

    def _starts(self, k: int) -> list[np.ndarray]:
        """The distinct ends of some short runs of k-means."""
        if k not in self._partitions:
            rng, ends = np.random.default_rng([self._seed, k]), {}
            spaces = [np.ascontiguousarray(self._scores[:, :k]), self._scores]
            for start in range(self._start_count if k > 1 else 1):
                found = search(
                    spaces[start % 2],
                    min(k, len(self.sample)),
                    self.sample.weights,
                    starts=1,
                    seed=rng,
                    max_iter=_LLOYD_STEPS,
                    effort=0,
                )
                ends[found.best.labels.tobytes()] = found.best.labels
            self._partitions[k] = list(ends.values())
        return self._partitions[k]

    def _run(self, start: Mixture, steps: int) -> Fit:
        return em(self.sample, start, PRIORS[start.covariance_type], steps, _TOLERANCE)
