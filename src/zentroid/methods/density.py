"""Dense regions of any shape: the basins of the density's modes, merged up to the valleys between them."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.valleys import AlongLinks, merge, mode_basins
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import ObservedPath, Path
from zentroid.methods.reduction import Reduced
from zentroid.metrics.partition import closed_up

_LOWERED = (1, 0.7, 0.4, 0)  # times the threshold


@dataclass(frozen=True)
class DenseRegions(Method):
    name = "density"
    finds_k = True
    compact = False

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        """The k regions with the clearest valleys between them. Weights do not count."""
        reduced = Reduced.of(sample.values, rng)
        points, test, basins = reduced.points, AlongLinks(reduced.points, reduced.near), mode_basins(reduced.near)
        if basins.max() < k:  # too few modes to choose from
            basins = closed_up(search(points, min(2 * k, len(points)), starts=1, seed=rng, effort=0).best.labels)
        # Merging that only stopped at k groups would leave one region whole and a few strays beside it.
        leaves_k = (s for s in _LOWERED if merge(points, reduced.near, basins, test, s * test.threshold).k >= k)
        return Clustering(
            merge(points, reduced.near, basins, test, next(leaves_k, 0) * test.threshold, k).groups[basins]
        )

    def path(self, data: Data, guide: Guide) -> Path:
        return _DensityPath(self, data, guide)


class _DensityPath(ObservedPath):
    def fit(self, k: int) -> Clustering:
        return Clustering(self.guide.labels) if self.guide.assigner is None and k == self.guide.k else super().fit(k)
