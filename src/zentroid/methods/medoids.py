"""k-medoids (Kaufman and Rousseeuw 1990): each group lies round one of its own rows, under any metric."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.medoids import k_medoids
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path
from zentroid.model.assigners import Centers


@dataclass(frozen=True)
class Medoids(Method):
    metric: str | None = None

    name = "medoids"

    def path(self, data: Data, guide: Guide) -> Path:
        return _MedoidsPath(self, data, guide)


class _MedoidsPath(Path):
    def fit(self, k: int) -> Clustering:
        return self._search(self.sample, k, int(self.data.rng(f"sweep {k}").integers(2**32)), restarts=None)

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        return self._search(sample, min(like.k, len(labels)), seed, restarts=2).labels

    def _search(self, sample: Sample, k: int, seed: int, restarts: int | None) -> Clustering:
        points = self.metric.points(sample.values)
        found = k_medoids(points, k, self.metric.base, sample.weights, restarts=restarts, seed=seed)
        return Clustering(found.labels, Centers.of(sample.values[found.indices], metric=self.metric))
