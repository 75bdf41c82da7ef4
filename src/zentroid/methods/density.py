"""Dense regions of any shape: the basins of the density's modes, merged up to the valleys between them."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.valleys import AlongLinks, merge, mode_basins
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import ObservedPath, Path
from zentroid.methods.reduction import Reduced
from zentroid.metrics.partition import closed_up

_LOWERED = (1, 0.7, 0.4)  # times the threshold


@dataclass(frozen=True)
class DenseRegions(Method):
    name = "density"
    finds_k = True
    compact = False

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        """Weights do not count."""
        return _Basins(sample.values, rng).merged_into(k, rng)

    def path(self, data: Data, guide: Guide) -> Path:
        return _DensityPath(self, data, guide)


class _DensityPath(ObservedPath):
    def fit(self, k: int) -> Clustering:
        if self.guide.assigner is None and k == self.guide.k:
            return Clustering(self.guide.labels)
        return self._basins.merged_into(k, self.data.rng(f"sweep {k}"))

    @cached_property
    def _basins(self) -> "_Basins":
        return _Basins(self.sample.values, self.data.rng("density"))


class _Basins:
    """They are merged several times over, and mostly meet the same borders. So each border's score is kept."""

    def __init__(self, X: np.ndarray, rng: np.random.Generator) -> None:
        self.reduced = Reduced.of(X, rng)
        self.labels, self.test = mode_basins(self.reduced.near), AlongLinks(self.reduced.points, self.reduced.near)
        self.scores: dict[int, float] = {}

    def merged_into(self, k: int, rng: np.random.Generator) -> Clustering:
        """The k regions with the clearest valleys between them."""
        points, pieces = self.reduced.points, self.labels
        if pieces.max() < k:  # too few modes to choose from
            pieces = closed_up(search(points, min(2 * k, len(points)), starts=1, seed=rng, effort=0).best.labels)
        merged = partial(merge, points, self.reduced.near, pieces, self._score)
        # Merging that only stopped at k groups would leave one region whole and a few strays beside it.
        thresholds = (share * self.test.threshold for share in _LOWERED)
        threshold = next((threshold for threshold in thresholds if merged(threshold).k >= k), 0)
        return Clustering(merged(threshold, k).groups[pieces])

    def _score(self, first: np.ndarray, second: np.ndarray) -> float:
        if (border := hash((first.tobytes(), second.tobytes()))) not in self.scores:
            self.scores[border] = self.test(first, second)
        return self.scores[border]
