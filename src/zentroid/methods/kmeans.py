"""k-means (Lloyd 1982), searched from many starts and with swaps of centres."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from zentroid.algorithms.kmeans import Fit, Search, finish, lloyd, nearest, search, search_within_limits
from zentroid.findings import Finding
from zentroid.methods.base import Clustering, Guide, Method, WeightedBlocks
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path, Step
from zentroid.metrics.partition import closed_up, group_means
from zentroid.model.assigners import Centers

_LIMITED_STARTS = 10  # each costs far more than a free one


@dataclass(frozen=True)
class KMeans(Method):
    starts: int = 25
    max_iter: int = 1000

    name = "kmeans"
    resamples = 30

    def path(self, data: Data, guide: Guide) -> Path:
        return _KMeansPath(self, data, guide)

    def finish(self, clustering: Clustering, blocks: Callable[[], WeightedBlocks]) -> Clustering:
        finished = finish(blocks(), _centers(clustering), self.max_iter, hasten=True)
        return self.described(finished, clustering.labels)

    def described(self, fit: Fit, labels: np.ndarray) -> Clustering:
        findings = () if fit.converged else (Finding("not_converged", max_iter=self.max_iter),)
        return Clustering(labels, Centers.of(fit.centers), findings, fit.iterations)


class _KMeansPath(Path):
    method: KMeans

    def fit(self, k: int) -> Clustering:
        sample, seen = self.sample, self.data.sample
        warm = group_means(seen.values, seen.weights, self.guide.labels)[0] if k == self.guide.k else None
        found = self._search(sample.values, k, sample.weights, self.data.rng(f"sweep {k}"), warm)
        starts = found.start_inertias / found.best.inertia if found.best.inertia else np.ones(self.method.starts)
        return replace(self.method.described(found.best, found.best.labels), starts=starts)

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """A few fresh starts, and the reported groups as one more."""
        centers, k = group_means(sample.values, sample.weights, labels)[0], min(like.k, len(labels))
        warm = centers if len(centers) == like.k == k else None
        return search(sample.values, k, sample.weights, starts=4, seed=seed, effort=0, warm=warm).best.labels

    def clustering(self, k: int) -> Clustering:
        """Where the path was fitted on a sample, all rows are searched again, so that this is a true solution."""
        data = self.data
        if data.is_whole:
            return self.fitted(k)
        weights = None if np.all(data.weights == 1) else data.weights
        best = self._search(data.X, k, weights, data.rng("all rows"), _centers(self.fitted(k))).best
        return self.method.described(best, best.labels)

    def continued(self, cells: np.ndarray, groups: np.ndarray) -> Clustering:
        """Lloyd's iteration from the groups' means, which ends in the nearest local optimum."""
        data = self.data
        means = group_means(data.X, data.weights, closed_up(groups[cells]))[0]
        fit = lloyd(data.X, means, data.weights, self.method.max_iter)
        return self.method.described(fit, fit.labels)

    def limited(self, clustering: Clustering, least: int, most: int) -> Clustering:
        data, method = self.data, self.method
        rng, starts = data.rng("size limits"), min(method.starts, _LIMITED_STARTS)
        fit = search_within_limits(
            data.X[data.inverse], clustering.k, least, most, starts=starts, seed=rng, max_iter=method.max_iter
        )
        centers = structs.replace(Centers.of(fit.centers), offsets=tuple(fit.offsets.tolist()))
        return Clustering(fit.labels[data.firsts], centers, iterations=fit.iterations)

    def step(self, k: int) -> Step:
        """Measured on all rows, which costs k-means little."""
        data, fitted = self.data, self.fitted(k)
        if data.is_whole:
            return super().step(k)
        centers = _centers(fitted) if k > 1 else np.einsum("n,nd->d", data.weights, data.X)[None] / data.weights.sum()
        labels, squares = nearest(data.X, centers)
        smallest = int(np.bincount(labels, data.counts).min())
        return Step(fitted.labels, float((squares * data.weights).sum()), smallest, fitted.starts)

    def _search(
        self, X: np.ndarray, k: int, weights: np.ndarray | None, rng: np.random.Generator, warm: np.ndarray | None
    ) -> Search:
        """With the columns in the order of their names. Rounding settles tied distances, and it follows that order."""
        order, method = self.data.column_order, self.method
        warm = None if warm is None else warm[:, order]
        X = X if (np.diff(order) > 0).all() else X.take(order, axis=1)
        found = search(X, k, weights, starts=method.starts, seed=rng, max_iter=method.max_iter, warm=warm)
        return replace(found, best=replace(found.best, centers=found.best.centers[:, np.argsort(order)]))


def _centers(clustering: Clustering) -> np.ndarray:
    """In the order of their labels."""
    assert clustering.assigner is not None
    return clustering.assigner.point_array[np.argsort(clustering.assigner.group_array)]
