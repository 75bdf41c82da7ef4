"""A Gaussian mixture, fitted by EM (Dempster, Laird and Rubin 1977). A group is one component or several."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.mixture.descent import cells, descend, prior_for, started, with_own_covariances
from zentroid.algorithms.valleys import AlongDiscriminant, Merged, merge
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.latent import LatentClassModel
from zentroid.methods.path import Path
from zentroid.methods.reduction import Reduced
from zentroid.metrics.partition import closed_up
from zentroid.model.assigners import Mixture

_SPARE = 8  # components beyond k from which the descents start


@dataclass(frozen=True)
class GaussianMixture(Method):
    name = "mixture"

    @classmethod
    def suiting(cls, data: Data) -> type[Method]:
        return LatentClassModel if data.has_categories else cls

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        """The likeliest of several starts with one shared covariance, or with one each if BIC prefers that."""
        reduced = Reduced.of(sample.values, rng)
        data = _weighted(reduced, sample)
        starts = [cells(data, count, rng, whitened) for count in (k, k + _SPARE) for whitened in (False, True)]
        starts += [] if start is None else [started(data, start)]
        ends = [[*descend(data, first, k)][-1] for first in starts]
        tied = max(ends, key=lambda fit: (fit.mixture.k, fit.log_likelihood)).mixture
        fits = [mixture.em(data, first, prior_for(data), tol=1e-4) for first in (tied, with_own_covariances(tied))]
        # EM can leave a component without rows. The first start, one component for each k-means cell, has none such.
        ranked = [*(fit.mixture for fit in sorted(fits, key=lambda fit: fit.bic)), starts[0]]
        return max((grouped(m, np.arange(m.k), reduced, sample.values) for m in ranked), key=lambda found: found.k)

    def path(self, data: Data, guide: Guide) -> Path:
        return _MixturePath(self, data, guide)


class _MixturePath(Path):
    def fit(self, k: int) -> Clustering:
        if isinstance(assigner := self.guide.assigner, Mixture) and k == self.guide.k:
            return _assigned(assigner, self.sample.values)
        return super().fit(k)

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        """Where groups consist of several components, as many are fitted and merged into as many groups."""
        assert isinstance(like.assigner, Mixture)
        before, rng = like.assigner.parameters, np.random.default_rng(seed)
        if before.k == like.k:
            return super().refit(like, sample, labels, seed)
        reduced = Reduced.of(sample.values, rng)
        data = _weighted(reduced, sample)
        reported = like.assigner.components(self.data.X[sample.rows])  # the sample may be in other coordinates
        starts = [cells(data, before.k, rng), started(data, reported)]
        starts = starts if before.covariance_type == "tied" else list(map(with_own_covariances, starts))
        best = max((mixture.em(data, start, prior_for(data)) for start in starts), key=lambda fit: fit.log_likelihood)
        components = occupied(best.mixture, reduced.points)[1]
        return merged_at_valleys(reduced, components, like.k).groups[components]

    def continued(self, cells: np.ndarray, groups: np.ndarray) -> Clustering:
        reduced, cells = Reduced.of(self.sample.values, self.data.rng("continued")), cells[self.sample.rows]
        data = _weighted(reduced, self.sample)
        fits = [mixture.em(data, started(data, cells, kind), prior_for(data)) for kind in ("tied", "full")]
        best = min(fits, key=lambda fit: fit.bic).mixture
        return self.extended(grouped(best, groups[np.unique(cells)], reduced, self.sample.values))


def occupied(fitted: mixture.Mixture, points: np.ndarray) -> tuple[mixture.Mixture, np.ndarray]:
    """The mixture without components that are no point's most probable one, and each point's component."""
    components = mixture.most_probable(fitted, mixture.Data.of(points))
    return fitted.only(np.unique(components)), closed_up(components)


def merged_at_valleys(reduced: Reduced, components: np.ndarray, k: int | None = None) -> Merged:
    test = AlongDiscriminant.of(reduced.points, components)
    return merge(reduced.points, reduced.near, components, test, test.threshold, k)


def grouped(fitted: mixture.Mixture, groups: np.ndarray, reduced: Reduced, X: np.ndarray) -> Clustering:
    """The rows X, from which `reduced` was made, in the `groups` of their most probable components."""
    used = np.unique(mixture.most_probable(fitted, mixture.Data.of(reduced.projection(X))))
    return _assigned(Mixture.of(fitted.only(used), X, closed_up(groups[used]), reduced.projection), X)


def _assigned(assigner: Mixture, X: np.ndarray) -> Clustering:
    return Clustering(assigner.nearest(X).groups, assigner)


def _weighted(reduced: Reduced, sample: Sample) -> mixture.Data:
    return mixture.Data.of(reduced.points, weights=sample.weights / sample.weights.mean())
