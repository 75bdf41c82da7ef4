"""Dense regions of any shape: the guide's groups, joined or divided to give k."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.graph import LINKS, flooded
from zentroid.algorithms.kmeans import nearest, search
from zentroid.algorithms.neighbours import nearest_among, neighbours
from zentroid.algorithms.sampling import stratified_sample
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path
from zentroid.metrics.partition import closed_up

_CLOSEST_ROWS = 5


@dataclass(frozen=True)
class DenseRegions(Method):
    name = "density"
    finds_k = True
    compact = False

    def path(self, data: Data, guide: Guide) -> Path:
        return DensityPath(self, data, guide)


class DensityPath(Path):
    def clustering(self, k: int) -> Clustering:
        labels = self.guide.labels[nearest_among(self.data.X, self.data.sample.values).indices[:, 0]]
        return Clustering(resized(self.data, closed_up(labels), k))

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """Each group grown again from the densest third of its rows."""
        near, seeds = neighbours(sample.values, LINKS), np.full(len(labels), -1)
        for group in np.unique(labels):
            reach = np.where(labels == group, near.distances[:, -1], np.inf)
            seeds[reach <= np.quantile(reach[labels == group], 1 / 3)] = group
        return flooded(sample.values, near, seeds)


def resized(data: Data, labels: np.ndarray, k: int) -> np.ndarray:
    """Per distinct row. For fewer groups the closest are joined, for more those that halve best are divided."""
    few = stratified_sample(labels, 3000, data.rng("shaped"))[0]
    if labels.max() >= k:
        return _joined(data.X[few], labels[few], k)[labels]
    shares = np.ones(labels.max() + 1, int)
    members = [data.X[few[labels[few] == group]] for group in range(len(shares))]
    gains = np.array([_gain(rows, 1) for rows in members])
    while shares.sum() < k:
        group = int(gains.argmax())
        shares[group] += 1
        gains[group] = _gain(members[group], int(shares[group]))
    divided = (np.cumsum(shares) - shares)[labels]
    for group in np.flatnonzero(shares > 1).tolist():
        parts = search(members[group], int(shares[group]), starts=5, seed=data.seed).best.centers
        divided[labels == group] += nearest(data.X[labels == group], parts)[0]
    return closed_up(divided)


def _joined(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Per group, its set. The gap between two counts for less the smaller one of them is."""
    count = labels.max() + 1
    distances = np.column_stack([np.sqrt(nearest(X, X[labels == group])[1]) for group in range(count)])
    gaps = np.array(
        [np.sort(distances[labels == group], axis=0)[:_CLOSEST_ROWS].mean(axis=0) for group in range(count)]
    )
    sets = np.arange(count)
    for _ in range(count - k):
        sizes = np.bincount(sets[labels])[sets]
        costs = np.where(sets[:, None] == sets, np.inf, (gaps + gaps.T) * np.minimum.outer(sizes, sizes) ** 0.25)
        a, b = np.divmod(costs.argmin(), count)
        sets[sets == sets[b]] = sets[a]
    return closed_up(sets)


def _gain(X: np.ndarray, parts: int) -> float:
    """The share of a group's sum of squares that one more part removes."""
    if parts >= len(X):
        return -1.0
    whole, before, after = (search(X, k, starts=2, seed=0, effort=0).best.inertia for k in (1, parts, parts + 1))
    return (before - after) / whole
