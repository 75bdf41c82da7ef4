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
from zentroid.findings import Finding
from zentroid.metrics.agreement import cross_table

_ALIKE = 0.72  # adjusted Rand index
_FOUND = 0.5  # Jaccard index
_PURE = 0.98
_LEEWAY = 4  # rows that k-means may place otherwise, per row on a border


def automatic(survey: Survey, natural: Natural, request: Request) -> Solution:
    sweep = kmeans_sweep(survey, natural, request)
    k, reason = _number(sweep, natural, request)
    fitted = survey.clouded(sweep.steps[k].labels)
    at_natural_k = survey.clouded(sweep.steps[natural.k].labels)
    if (
        k == 1
        or natural.method == "kmeans"
        or _suits(at_natural_k, natural)
        or (k != natural.k and _nested(fitted, natural))
    ):
        return _kmeans(survey, sweep, request, k, reason)

    overruled = request.method == "auto"
    ari = agreement(at_natural_k, natural.labels)
    shape = Finding("shape", method=natural.method, k=natural.k, agreement=ari, overruled=overruled)
    if not overruled:
        solution = _kmeans(survey, sweep, request, k, reason)
        uneven = _evened_sizes(solution.labels[survey.cloud.rows], natural)
        return replace(solution, findings=(shape, *uneven, *solution.findings))
    labels, fit = by_size(shaped_labels(survey, natural, k), survey.weights), sweep.steps[k].fit
    if labels.max() + 1 != k:  # too few distinct rows within the natural groups
        return _kmeans(survey, sweep, request, k, reason)
    return Solution(
        natural.method, labels, reason, sweep, REFITS[natural.method], (shape,), overruled=fit and fit.centers
    )


def kmeans_sweep(survey: Survey, natural: Natural, request: Request, *wanted: int) -> Sweep:
    ks = span(request, [natural.k, request.k or 1, *wanted], len(survey.X))
    warm = group_means(survey.cloud.values, survey.cloud.weights, natural.labels)[0]
    return Sweep(survey, "kmeans", kmeans_steps(survey, request, ks, warm))


def _number(sweep: Sweep, natural: Natural, request: Request) -> tuple[int, str]:
    if request.k is not None:
        return request.k, "given"
    if natural.k == 1:
        return segments(sweep, request), "segments"
    if request.k_max is not None and natural.k > request.k_max:
        return request.k_max, "k_max"
    return natural.k, "gaps" if natural.blocs.max() + 1 == natural.k else "components"


def _suits(labels: np.ndarray, natural: Natural) -> bool:
    """Where groups touch their borders are a matter of opinion; where they lie clear of each other they are not."""
    table = cross_table(natural.labels, labels)
    astray = 1 - table.max(axis=0).sum() / table.sum()
    alike = agreement(natural.labels, labels) >= _ALIKE and overlaps(table).max(axis=1).min() >= _FOUND
    return bool(alike and astray <= 1 - _PURE + _LEEWAY * natural.crossing)


def _nested(labels: np.ndarray, natural: Natural) -> bool:
    """Whether one partition only joins groups of the other."""
    table = cross_table(natural.labels, labels)
    finer = table if table.shape[0] > table.shape[1] else table.T
    kept = finer.max(axis=1)
    found = table.shape[0] > table.shape[1] or len(set(table.argmax(axis=0))) == natural.k
    return bool(found and kept.sum() >= _PURE * table.sum())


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
