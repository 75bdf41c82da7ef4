"""The natural groups as a method: at any k, and fitted again."""

import numpy as np

from zentroid.algorithms.kmeans import nearest, search
from zentroid.algorithms.neighbours import neighbours
from zentroid.analysis.judgement.bells import Bells, Moments, quadratic
from zentroid.analysis.judgement.graph import LINKS, flooded
from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import closed_up, group_means, thinned
from zentroid.analysis.judgement.survey import Survey
from zentroid.analysis.judgement.views import principal_view

_CLOSEST_ROWS = 5


def shaped_labels(survey: Survey, natural: Natural, k: int) -> np.ndarray:
    """Per distinct row. For fewer groups the closest are joined, for more those that halve best are divided."""
    assert natural.assign is not None
    labels = closed_up(natural.assign(survey.placed(survey.X)))
    few = thinned(labels, 3000, survey.rng("shaped"))[0]
    if labels.max() >= k:
        return _joined(survey.X[few], labels[few], k)[labels]
    shares = np.ones(labels.max() + 1, int)
    members = [survey.X[few[labels[few] == group]] for group in range(len(shares))]
    gains = np.array([_gain(rows, 1) for rows in members])
    while shares.sum() < k:
        group = int(gains.argmax())
        shares[group] += 1
        gains[group] = _gain(members[group], int(shares[group]))
    divided = (np.cumsum(shares) - shares)[labels]
    for group in np.flatnonzero(shares > 1).tolist():
        parts = search(members[group], int(shares[group]), starts=5, seed=survey.seed).best.centers
        divided[labels == group] += nearest(survey.X[labels == group], parts)[0]
    return closed_up(divided)


def refit_mixture(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """A bell per group, moved by EM."""
    labels = closed_up(labels)
    means = group_means(X, weights, labels)[0]
    Z = principal_view(X, (means[1:] - means[0]).T)(X)
    features = quadratic(Z)
    bells = Bells.of(Moments.by_label(features, labels), likeness=Z.shape[1])
    return bells.polished(features, 8, weights / weights.mean()).labels(features)


def refit_density(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Each group grown again from the densest third of its rows."""
    near, seeds = neighbours(X, LINKS), np.full(len(X), -1)
    for group in np.unique(labels):
        reach = np.where(labels == group, near.distances[:, -1], np.inf)
        seeds[reach <= np.quantile(reach[labels == group], 1 / 3)] = group
    return flooded(X, near, seeds)


REFITS = {"mixture": refit_mixture, "density": refit_density}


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
