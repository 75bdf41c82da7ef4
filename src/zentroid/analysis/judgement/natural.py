"""The groups that the data itself holds, if it holds any."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.kmeans import nearest, search
from zentroid.analysis.judgement.islands import islands
from zentroid.analysis.judgement.mixture import mixtures
from zentroid.analysis.judgement.partition import linked_sets
from zentroid.analysis.judgement.valley import valley


@dataclass(frozen=True)
class Natural:
    points: np.ndarray
    labels: np.ndarray
    blocs: np.ndarray
    method: str
    score: float
    threshold: float
    components: int
    runners_up: tuple[int, ...]
    is_clear_cut: bool

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def with_k(self, k: int) -> "Natural":
        labels = np.minimum(self.labels, k - 1)
        while labels.max() + 1 < k:
            rows = np.flatnonzero(labels == np.bincount(labels).argmax())
            labels[rows[search(self.points[rows], 2, starts=3, seed=0).best.labels == 1]] = labels.max() + 1
        return replace(self, labels=labels)

    def assign(self, X: np.ndarray) -> np.ndarray:
        return self.labels[nearest(X, self.points)[0]]

    def refit(self, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
        return labels


def find_natural(points: np.ndarray, rng: np.random.Generator) -> Natural:
    n, d = points.shape
    Z = points - points.mean(axis=0)
    Z = Z @ np.linalg.eigh(Z.T @ Z)[1][:, ::-1][:, : min(d, 10, max(2, n // 8))]
    if n < 12:
        return Natural(points, np.zeros(n, int), np.zeros(n, int), "mixture", 0.0, 3.5, 1, (), False)
    found = islands(Z)
    cells = search(Z, max(2, min(20, n // 12)), starts=2, seed=rng, effort=0).best.labels
    best = max(mixtures(Z, cells), key=lambda m: m.score)
    k = len(best.counts)
    pairs = [(a, b) for a in range(k) for b in range(a)]
    scores = np.array(
        [
            valley(Z[best.labels == a], Z[best.labels == b], (best.covariances[a] + best.covariances[b]) / 2, n)
            for a, b in pairs
        ]
    )
    weak = np.array([p for p, s in zip(pairs, scores) if s < 2.0], int).reshape(-1, 2)
    labels, method = linked_sets(k, *weak.T)[best.labels], "mixture"
    if found.labels.max() > labels.max() or (found.labels.max() > 0 and labels.max() < k - 2):
        labels, method = found.labels, "density"
    return Natural(points, labels, labels, method, max(0.0, found.score + 2, *scores), 2.0, k, (), method == "density")
