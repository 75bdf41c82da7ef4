"""Agglomerative clustering (Ward 1963; Lance and Williams 1967): one tree, and where to cut it."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.hierarchy import cut, linkage
from zentroid.findings import Finding
from zentroid.methods.base import Clustering, Dendrogram, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path, UnweightedPath
from zentroid.metrics.partition import agreement

_JUMPS = 10  # the most groups among which the widest jump is sought
_SOME_SIZE = 0.02  # of the rows
_STRAYS = 30  # branches of a few rows that may come off before the guide's groups do
_ALIKE = 0.6  # adjusted Rand index
_LOPSIDED = 0.95  # of the rows


@dataclass(frozen=True)
class _Linkage(Method):
    height: float | None = None

    def path(self, data: Data, guide: Guide) -> Path:
        return _Tree(self, data, guide)

    def lopsided(self, largest_share: float) -> tuple[Finding, ...]:
        """A cut that only peels off stray rows, as every linkage but Ward's may."""
        return (Finding("lopsided_cut", method=self.name, share=largest_share),) * (largest_share > _LOPSIDED)


@dataclass(frozen=True)
class Ward(_Linkage):
    name = "ward"

    def lopsided(self, largest_share: float) -> tuple[Finding, ...]:
        return ()


@dataclass(frozen=True)
class _MetricLinkage(_Linkage):
    metric: str | None = None


class SingleLinkage(_MetricLinkage):
    name = "single"


class CompleteLinkage(_MetricLinkage):
    name = "complete"


class AverageLinkage(_MetricLinkage):
    name = "average"


class _Tree(UnweightedPath):
    method: _Linkage

    def __init__(self, method: _Linkage, data: Data, guide: Guide) -> None:
        super().__init__(method, data, guide)
        self.merges = linkage(self.points, method.name, self.metric.base)
        self.merges[:, 2] *= self.metric.unit
        # k groups join at heights[k - 2].
        self.heights = np.append(np.maximum.accumulate(self.merges[:, 2])[::-1], 0.0)

    def fit(self, k: int) -> Clustering:
        return Clustering(cut(self.merges, k).astype(np.int32))

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        return cut(
            linkage(self.metric.points(sample.values), self.method.name, self.metric.base), min(like.k, len(labels))
        )

    def clustering(self, k: int) -> Clustering:
        found = self._with_dendrogram(min(k, self.most_groups))
        share = np.bincount(found.labels, self.data.weights).max() / self.data.weights.sum()
        return replace(found, findings=(*found.findings, *(self.method.lopsided(float(share)) if k > 1 else ())))

    def own_choice(self, k_max: int | None) -> tuple[Clustering, str]:
        if self.method.height is not None:
            return self.clustering(1 + int((self.heights > self.method.height).sum())), "height"
        if (k := self._matching_guide(k_max)) is not None:
            return self._with_dendrogram(k), "gaps"
        return self.clustering(self._widest_jump(k_max)), "jump"

    def criteria(self, k_max: int | None) -> dict[str, int]:
        return {"jump": self._widest_jump(k_max)}

    def _with_dendrogram(self, k: int) -> Clustering:
        heights, fitted = self.heights, self.fitted(k)
        height = self.method.height or float(heights[0] * 1.05 if k == 1 else (heights[k - 1] + heights[k - 2]) / 2)
        return replace(self.extended(fitted), dendrogram=Dendrogram(self.merges, fitted.labels, height))

    def _widest_jump(self, k_max: int | None) -> int:
        """In the merge heights, among the cuts that make a new group of some size, if there are any."""
        heights, weights = self.heights, self.sample.weights

        def sizeable(k: int) -> int:
            return int((np.bincount(self.fitted(k).labels, weights) >= _SOME_SIZE * weights.sum()).sum())

        def merit(k: int) -> tuple[bool, float]:
            jump = heights[k - 2] / max(heights[k - 1], heights[0] / 100, 1e-300)
            return sizeable(k) > sizeable(k - 1), round(float(jump), 6)

        return max(range(2, min(self.most_groups, _JUMPS, k_max or _JUMPS) + 1), key=merit, default=1)

    def _matching_guide(self, k_max: int | None) -> int | None:
        """A cut that comes about as close to the guide's groups as any, and whose k is nearest to theirs."""
        top = min(self.most_groups, self.guide.k + _STRAYS)
        ks = np.arange(2, min(top, k_max or top) + 1)
        if self.guide.k < 2 or not len(ks):
            return None
        rows = self.data.sample.rows
        scores = np.array([agreement(self.guide.labels, self.labels(self.fit(k), rows)) for k in ks.tolist()])
        near_best = ks[scores >= scores.max() - 0.01]
        return int(near_best[np.abs(near_best - self.guide.k).argmin()]) if scores.max() >= _ALIKE else None
