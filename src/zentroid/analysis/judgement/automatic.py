"""k-means, unless the shape of the natural groups rules it out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.analysis.judgement.choice import segments
from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import agreement, by_size, group_means, overlaps
from zentroid.analysis.judgement.records import Request
from zentroid.analysis.judgement.shaped import REFITS, shaped_labels
from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.survey import Survey
from zentroid.analysis.judgement.sweep import Sweep, kmeans_steps, on_all_rows, span
from zentroid.analysis.judgement.views import FEW_DIRECTIONS
from zentroid.findings import Finding
from zentroid.metrics.agreement import cross_table

_ALIKE = 0.72  # adjusted Rand index
_FOUND = 0.5  # Jaccard index
_BULK = 0.6  # of the rows
_PURE = 0.985
_LEEWAY = 5  # rows that k-means may place otherwise, per row on a border


def automatic(survey: Survey, natural: Natural, request: Request) -> Solution:
    sweep = kmeans_sweep(survey, natural, request)
    k, reason = _number(survey, sweep, natural, request)
    fitted, at_natural_k = (survey.clouded(sweep.steps[size].labels) for size in (k, natural.k))
    # A mixture would undo the distances that the user has chosen.
    own_distances = natural.method == "mixture" and (request.scale == "none" or bool(request.column_weights))
    respects_gaps = k != natural.k and _nested(fitted, natural.labels, natural.crossing)
    if k == 1 or reason == "segments" or own_distances or respects_gaps or _suits(at_natural_k, natural):
        return _kmeans(survey, sweep, request, k, reason)

    overruled, ari = request.method == "auto", agreement(at_natural_k, natural.labels)
    shape = Finding("shape", method=natural.method, k=natural.k, agreement=ari, overruled=overruled)
    if not overruled:
        solution = _kmeans(survey, sweep, request, k, reason)
        uneven = _evened_sizes(solution.labels[survey.cloud.rows], natural)
        return replace(solution, findings=(shape, *uneven, *solution.findings))
    labels, fit = by_size(shaped_labels(survey, natural, k), survey.weights), sweep.steps[k].fit
    if labels.max() + 1 != k:  # too few distinct rows within the natural groups
        return _kmeans(survey, sweep, request, k, reason)
    assert fit is not None
    return Solution(natural.method, labels, reason, sweep, REFITS[natural.method], (shape,), overruled=fit.centers)


def kmeans_sweep(survey: Survey, natural: Natural, request: Request, *wanted: int) -> Sweep:
    ks = span(request, [natural.k, request.k or 1, *wanted], len(survey.X))
    warm = group_means(survey.cloud.values, survey.cloud.weights, natural.labels)[0]
    return Sweep(survey, "kmeans", kmeans_steps(survey, request, ks, warm))


def _number(survey: Survey, sweep: Sweep, natural: Natural, request: Request) -> tuple[int, str]:
    if request.k is not None:
        return request.k, "given"
    if natural.k == 1:
        return segments(sweep, request), "segments"
    if request.k_max is not None and natural.k > request.k_max:
        return request.k_max, "k_max"
    # A few groups apart from a large, varied rest: that rest needs segments as much as any table without gaps.
    is_varied = natural.bell_counts[0] > natural.k and survey.X.shape[1] > FEW_DIRECTIONS
    blocs = int(natural.blocs.max()) + 1
    if is_varied and blocs > 1 and np.bincount(natural.labels).max() > _BULK * len(natural.labels):
        k = segments(sweep, request, fewest=natural.k)
        if k > blocs and _nested(survey.clouded(sweep.steps[k].labels), natural.blocs, natural.crossing):
            return k, "segments"
    return natural.k, "gaps" if blocs == natural.k else "components"


def _suits(labels: np.ndarray, natural: Natural) -> bool:
    """Where groups touch their borders are a matter of opinion; where they lie clear of each other they are not."""
    if natural.method == "kmeans":
        return True
    if agreement(natural.labels, labels) < _ALIKE:
        return False
    if natural.method == "density" and natural.crossing_of(labels) < natural.crossing:
        return True  # its borders part fewer neighbours
    table = cross_table(natural.labels, labels)
    return bool(overlaps(table).max(axis=1).min() >= _FOUND and _purity(table) >= _PURE - _LEEWAY * natural.crossing)


def _nested(labels: np.ndarray, others: np.ndarray, crossing: float) -> bool:
    """Whether one partition only joins groups of the other."""
    table = cross_table(others, labels)
    if table.shape[0] > table.shape[1]:
        table = table.T
    return len(set(table.argmax(axis=0))) == len(table) and _purity(table) >= _PURE - _LEEWAY * crossing


def _purity(table: np.ndarray) -> float:
    """The share of rows that belong to the majority of their column."""
    return float(table.max(axis=0).sum() / table.sum())


def _evened_sizes(labels: np.ndarray, natural: Natural) -> Iterator[Finding]:
    table = cross_table(natural.labels, labels)
    homes, largest = table.argmax(axis=0), table.sum(axis=1).argmax()
    if (homes == largest).sum() > 1 and len(set(homes)) < min(table.shape):
        yield Finding("even_sizes", groups=np.flatnonzero(homes == largest).tolist())


def _kmeans(survey: Survey, sweep: Sweep, request: Request, k: int, reason: str) -> Solution:
    step = on_all_rows(survey, request, sweep.steps[k])
    assert step.fit is not None
    if not survey.is_whole:
        sweep = Sweep(survey, "kmeans", sweep.steps | {k: step})
    labels = by_size(step.fit.labels, survey.weights)
    findings = () if step.fit.converged else (Finding("not_converged", max_iter=request.max_iter),)
    return Solution("kmeans", labels, reason, sweep, partial(_refit, k), findings, iterations=step.fit.iterations)


def _refit(k: int, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    centers = group_means(X, weights, labels)[0]
    warm = centers if len(centers) == k else None
    return search(
        X, min(k, len(X)), weights, starts=4, seed=seed, effort=0, warm=warm if k <= len(X) else None
    ).best.labels
