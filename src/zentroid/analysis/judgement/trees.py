"""The hierarchical methods: their tree, and where to cut it."""

from dataclasses import replace
from functools import partial

import numpy as np

from zentroid.algorithms.hierarchy import cut, linkage, top_nodes
from zentroid.analysis.judgement.affordable import Affordable
from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import agreement, by_size, group_means
from zentroid.analysis.judgement.records import Dendrogram, Request
from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.survey import Survey
from zentroid.analysis.judgement.sweep import ALWAYS, Step, Sweep, span
from zentroid.findings import Finding

_STRAYS = 30  # branches of a few rows that may come off before the natural groups do
_ALIKE = 0.6  # adjusted Rand index
_LOPSIDED = 0.95


def hierarchical(survey: Survey, natural: Natural, request: Request) -> Solution:
    fitted = Affordable(survey, request)
    merges = linkage(fitted.sample.values, request.method, request.metric)
    heights = np.append(np.maximum.accumulate(merges[:, 2])[::-1], 0.0)  # k groups join at heights[k - 2]
    most = len(np.unique(fitted.sample.rows))
    given = request.k if request.height is None else 1 + int((heights > request.height).sum())
    given = given and min(given, most)
    cuts = _Cuts(survey, fitted, merges, min(most, max(given or 0, request.k_max or 0, natural.k + _STRAYS) + 2))
    jump = _widest_jump(cuts, heights, request)
    if given is not None:
        k, reason = given, "given" if request.height is None else "height"
    elif (matching := _matching(cuts, survey, natural, request)) is not None:
        k, reason = matching, "gaps"
    else:
        k, reason = jump, "jump"

    labels = by_size(cuts.joined[k][cuts.twigs], survey.weights)
    sweep = Sweep(survey, request.method, {size: cuts.step(size) for size in span(request, [k], max(cuts.joined))})
    height = request.height or float(heights[k - 1] * 1.05 if k == 1 else (heights[k - 1] + heights[k - 2]) / 2)
    share = float(survey.weights[labels == 0].sum() / survey.weights.sum())
    lopsided = k > 1 and share > _LOPSIDED and reason != "gaps" and request.method != "ward"
    return Solution(
        method=request.method,
        labels=labels,
        reason=reason,
        sweep=sweep,
        refit=partial(_refit, replace(request, k=k)),
        findings=(*fitted.findings, *([Finding("lopsided_cut", method=request.method, share=share)] * lopsided)),
        criteria={"jump": jump},
        dendrogram=Dendrogram(merges, labels[fitted.sample.rows], height),
    )


class _Cuts:
    """Every cut down to the finest, as groups of that one's twigs."""

    def __init__(self, survey: Survey, fitted: Affordable, merges: np.ndarray, finest: int) -> None:
        nodes, twigs = np.unique(top_nodes(merges, finest), return_inverse=True)
        self.survey, self.twigs, self.joined = survey, twigs[fitted.nearest], {}
        leaves = len(merges) + 1
        for k in range(finest, 0, -1):
            self.joined[k] = np.unique(nodes, return_inverse=True)[1]
            if k > 1:
                nodes = np.where(np.isin(nodes, merges[leaves - k, :2]), 2 * leaves - k, nodes)
        self.means, self.masses = group_means(survey.X, survey.weights, self.twigs)
        self.counts = np.bincount(self.twigs, survey.counts)
        self.inside = float((((survey.X - self.means[self.twigs]) ** 2).sum(axis=1) * survey.weights).sum())

    def step(self, k: int) -> Step:
        groups = self.joined[k][: len(self.masses)]
        offsets = self.means - group_means(self.means, self.masses, groups)[0][groups]
        withinss = self.inside + float((offsets**2).sum(axis=1) @ self.masses)
        labels, smallest = groups[self.twigs[self.survey.scored.rows]], int(np.bincount(groups, self.counts).min())
        return Step(labels, lambda rows: groups[self.twigs[rows]], withinss, smallest)

    def shares(self, k: int) -> np.ndarray:
        return np.sort(np.bincount(self.joined[k][: len(self.masses)], self.masses, k)) / self.masses.sum()


def _widest_jump(cuts: _Cuts, heights: np.ndarray, request: Request) -> int:
    """Among the cuts that make a new group of some size, if there are any."""

    def merit(k: int) -> tuple[bool, float]:
        grows = (cuts.shares(k) >= 0.02).sum() > (cuts.shares(k - 1) >= 0.02).sum()
        return bool(grows), round(float(heights[k - 2] / max(heights[k - 1], heights[0] / 100, 1e-300)), 6)

    return max(range(2, min(max(cuts.joined), ALWAYS, request.k_max or ALWAYS) + 1), key=merit, default=1)


def _matching(cuts: _Cuts, survey: Survey, natural: Natural, request: Request) -> int | None:
    """The coarsest cut that comes about as close to the natural groups as any."""
    twigs, top = cuts.twigs[survey.cloud.rows], min(max(cuts.joined), natural.k + _STRAYS, request.k_max or 10**9)
    if natural.k < 2 or top < 2:
        return None
    scores = np.array([agreement(natural.labels, cuts.joined[k][twigs]) for k in range(2, top + 1)])
    if scores.max() < _ALIKE:
        return None
    near_best = 2 + np.flatnonzero(scores >= scores.max() - 0.01)
    return int(near_best[np.abs(near_best - natural.k).argmin()])


def _refit(request: Request, X: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    return cut(linkage(X, request.method, request.metric), min(request.k or 1, len(X)))
