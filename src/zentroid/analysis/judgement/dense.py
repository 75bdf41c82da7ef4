"""DBSCAN and HDBSCAN, with their settings chosen where the user gave none."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from zentroid.algorithms.dbscan import dbscan
from zentroid.algorithms.hdbscan import CondensedTree, condense, label, select
from zentroid.algorithms.k_distance import Radius, choose_eps
from zentroid.algorithms.neighbours import core_distances
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.analysis.judgement.affordable import Affordable
from zentroid.analysis.judgement.automatic import kmeans_sweep
from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import agreement, by_size, overlaps
from zentroid.analysis.judgement.records import Density, Request
from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.survey import Survey
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.metrics.agreement import cross_table

_CURVE_POINTS = 3000
_CORE_SHARES = (0.95, 0.9, 0.85, 0.8, 0.7, 0.6)
_MANY_COLUMNS = 10
_UNEQUAL = 2.5  # the sparsest natural group's typical k-distance over the densest one's


def by_dbscan(survey: Survey, natural: Natural, request: Request) -> Solution:
    fitted = Affordable(survey, request)
    X, metric = fitted.sample.values, request.metric
    min_samples = request.min_samples or _min_samples(*X.shape)
    if request.eps is None:
        radius = choose_eps(X, min_samples, metric)
        if radius.knee == 0:  # most rows have many copies
            radius = choose_eps(np.unique(X, axis=0), min_samples, metric)
        eps, curve, weights = _between_groups(radius, min_samples, fitted, survey, natural, metric), radius.curve, None
        chosen = [Finding("eps_chosen", eps=eps, min_samples=min_samples)]
    else:
        eps, curve, chosen = request.eps, np.sort(core_distances(X, min_samples, metric)), []
        weights = survey.as_counts(fitted.sample.weights).round(9)
    found = dbscan(X, eps, min_samples, metric, weights)
    reached = fitted.distances <= eps
    labels = by_size(np.where(reached, found.labels[fitted.nearest], -1), survey.weights)
    if labels.max() < 0:
        raise InputError(
            "With --eps {eps} and --min-samples {min_samples} every row is noise. Raise --eps, or leave it out.",
            eps=eps,
            min_samples=min_samples,
        )
    thinned = curve[np.linspace(0, len(curve) - 1, min(len(curve), _CURVE_POINTS)).round().astype(int)]
    return Solution(
        method="dbscan",
        labels=labels,
        reason="density",
        sweep=kmeans_sweep(survey, natural, request),
        refit=partial(_dbscan_again, replace(request, eps=eps, min_samples=min_samples), float(found.core.mean())),
        findings=(*fitted.findings, *chosen, *_poor_fit(survey, natural, labels[survey.cloud.rows])),
        density=Density(eps, min_samples, thinned, np.where(reached, found.roles[fitted.nearest], 0)),
    )


def by_hdbscan(survey: Survey, natural: Natural, request: Request) -> Solution:
    fitted = Affordable(survey, request)
    X = fitted.sample.values
    if request.min_cluster_size is None:
        smallest = min(max(10, len(X) / max(50, 4 * natural.k)), len(X) / 5)
    else:
        smallest = request.min_cluster_size * len(X) / survey.frequencies.sum()
    found = _hdbscan(request, smallest / len(X), X)
    if request.k is not None and found.max() + 1 != request.k:
        raise InputError(
            "HDBSCAN finds at most {most} groups here, not {k}. Lower --min-cluster-size, or leave out -k.",
            most=int(found.max()) + 1,
            k=request.k,
        )
    return Solution(
        method="hdbscan",
        labels=by_size(found[fitted.nearest], survey.weights),
        reason="density" if request.k is None else "given",
        sweep=kmeans_sweep(survey, natural, request),
        refit=lambda X, weights, labels, seed: _hdbscan(request, smallest / len(found), X),
        findings=fitted.findings,
    )


def _min_samples(rows: int, columns: int) -> int:
    """Twice the columns (Sander et al. 1998); more in a large table, whose fringes hold many chance clumps."""
    return min(max(5, min(2 * columns, 20), min(rows // 1000, 50)), max(2, rows // 6))


def _between_groups(
    radius: Radius, min_samples: int, fitted: Affordable, survey: Survey, natural: Natural, metric: str
) -> float:
    """The radius at the curve's knee, or one lower on the curve if the knee's would flood the gaps in the data."""
    best, best_match = radius.eps, 0.0
    lower = np.quantile(radius.curve, _CORE_SHARES)
    for eps in [best, *lower[(lower > 0) & (lower < best)]] if natural.is_separated else []:
        labels = dbscan(fitted.sample.values, eps, min_samples, metric).labels[fitted.nearest[survey.cloud.rows]]
        match = agreement(natural.labels, labels + 1)
        if match > max(best_match + 0.05, 0.5):
            best, best_match = float(eps), match
        if best_match > 0.9:
            break
    return best * (1 + 1e-9)  # a point of the curve is some row's own radius, which rounding must not cut off


def _hdbscan(request: Request, smallest_share: float, X: np.ndarray) -> np.ndarray:
    smallest = max(2, round(smallest_share * len(X)))
    min_samples = request.min_samples or request.min_cluster_size or min(smallest, 10)
    tree = condense(spanning_tree(X, min_samples, request.metric).merges(), smallest)
    clusters = select(tree) if request.k is None else _most_stable(tree, request.k)
    return label(tree, clusters).labels if clusters.any() else np.zeros(len(X), np.intp)


def _most_stable(tree: CondensedTree, k: int) -> np.ndarray:
    """The k clusters, none inside another, with the greatest excess of mass; fewer if the tree has no more leaves."""
    best: list[dict[int, tuple[float, list[int]]]] = [{0: (0.0, [])} for _ in tree.parents]
    for cluster in range(len(best) - 1, 0, -1):
        own, parent = best[cluster], tree.parents[cluster]
        own[1] = max(own.get(1, (-1.0, [])), (float(tree.stabilities[cluster]), [cluster]))
        joined: dict[int, tuple[float, list[int]]] = {}
        for count, (mass, clusters) in best[parent].items():
            for more, (more_mass, others) in own.items():
                if count + more <= k:
                    joined[count + more] = max(
                        joined.get(count + more, (-1.0, [])), (mass + more_mass, clusters + others)
                    )
        best[parent] = joined
    return np.array(sorted(best[0][max(best[0])][1]) if k > 1 else [], np.intp)


def _dbscan_again(
    request: Request, core_share: float, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int
) -> np.ndarray:
    """Fewer rows lie further apart, so the radius grows until the same share of them is core."""
    min_samples = request.min_samples or 5
    eps = max(request.eps or 0, float(np.quantile(core_distances(X, min_samples, request.metric), core_share)))
    return dbscan(X, eps, min_samples, request.metric).labels


def _poor_fit(survey: Survey, natural: Natural, labels: np.ndarray) -> Iterator[Finding]:
    """`labels` are those of the cloud."""
    table = cross_table(natural.labels, labels + 1)
    missed = natural.k > 1 and table.shape[1] > 1 and overlaps(table)[:, 1:].max(axis=1).min() < 0.8
    if missed:
        reach = core_distances(survey.points, 5)
        typical = [np.median(reach[natural.labels == group]) for group in range(natural.k)]
        if max(typical) > _UNEQUAL * min(typical):
            yield Finding("dbscan_poor_fit", cause="densities", alternative="hdbscan")
            return
    if survey.X.shape[1] >= _MANY_COLUMNS and (missed or natural.k == 1):
        yield Finding("dbscan_poor_fit", cause="columns", alternative="auto")
