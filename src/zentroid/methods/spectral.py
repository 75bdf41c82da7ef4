"""Spectral clustering: k-means on the leading eigenvectors of the graph of nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.spectral import eigenvectors
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import ObservedPath, Path
from zentroid.methods.reduction import MOST_DIMENSIONS, Reduced
from zentroid.metrics.partition import closed_up

_AT_ONCE = 12  # eigenvectors, so that neighbouring values of k share one decomposition


@dataclass(frozen=True)
class Spectral(Method):
    name = "spectral"
    compact = False

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        return _divided(_embedding(sample, k, rng), k, rng)

    def path(self, data: Data, guide: Guide) -> Path:
        return _SpectralPath(self, data, guide)


class _SpectralPath(ObservedPath):
    def __init__(self, method: Spectral, data: Data, guide: Guide) -> None:
        super().__init__(method, data, guide)
        self._embeddings: dict[int, np.ndarray] = {}

    def fit(self, k: int) -> Clustering:
        if (count := -(-k // _AT_ONCE) * _AT_ONCE) not in self._embeddings:
            self._embeddings[count] = _embedding(self.sample, count, self.data.rng("spectral"))
        return _divided(self._embeddings[count], k, self.data.rng(f"sweep {k}"))


def _embedding(sample: Sample, count: int, rng: np.random.Generator) -> np.ndarray:
    return eigenvectors(Reduced.of(sample.values, rng, MOST_DIMENSIONS).points, count, rng)


def _divided(embedding: np.ndarray, k: int, rng: np.random.Generator) -> Clustering:
    leading = embedding[:, :k]
    directions = leading / (np.linalg.norm(leading, axis=1, keepdims=True) + 1e-12)
    return Clustering(closed_up(search(directions, k, starts=8, seed=rng, effort=0).best.labels))
