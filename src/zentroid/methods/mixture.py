"""A Gaussian mixture, fitted by EM (Dempster, Laird and Rubin 1977)."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.bells import Bells, Moments, quadratic
from zentroid.algorithms.kmeans import search
from zentroid.algorithms.views import View, principal_view
from zentroid.methods.base import Clustering, Method
from zentroid.methods.data import Sample
from zentroid.metrics.partition import closed_up, group_means
from zentroid.model.assigners import Mixture
from zentroid.model.preparation import Projection


@dataclass(frozen=True)
class GaussianMixture(Method):
    name = "mixture"

    def fit(self, sample: Sample, k: int, rng: np.random.Generator, start: np.ndarray | None = None) -> Clustering:
        X, weights = sample.values, sample.weights
        start = closed_up(search(X, k, weights, starts=4, seed=rng, effort=0).best.labels if start is None else start)
        means = group_means(X, weights, start)[0]
        view = principal_view(X, (means[1:] - means[0]).T)
        features = quadratic(view(X))
        bells = Bells.of(Moments.by_label(features, start), likeness=view.axes.shape[1])
        bells = bells.polished(features, 30, weights / weights.mean())
        bells = bells.only(np.unique(bells.labels(features)))
        assigner = mixture_assigner(X, view, bells, np.arange(len(bells.counts)))
        return Clustering(assigner.nearest(X).groups, assigner)


def mixture_assigner(X: np.ndarray, view: View, bells: Bells, groups: np.ndarray) -> Mixture:
    fitted = mixture.Mixture("full", bells.counts / bells.counts.sum(), bells.means, bells.covariances)
    return Mixture.of(fitted, X, groups, Projection.of(view.origin, view.axes.T))
