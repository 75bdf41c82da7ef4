"""A fit for each k, and the table of their figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.kmeans import Partition, nearest, search
from zentroid.analysis.judgement.records import Request, SweepRow
from zentroid.analysis.judgement.survey import Survey
from zentroid.blocks.threads import map_threads
from zentroid.metrics.silhouette import silhouettes

ALWAYS = 10
_MOST_IN_A_ROW = 40
_SAME_END = 1e-3  # starts whose withinss differs by less have found the same solution, but for a few border rows


@dataclass(frozen=True)
class Step:
    labels: np.ndarray  # of the survey's scored rows
    assign: Callable[[np.ndarray], np.ndarray]  # the labels of any distinct rows, given by position
    withinss: float  # of all rows
    smallest: int
    fit: Partition | None = None
    starts: np.ndarray | None = None  # each start's withinss over the best


class Sweep:
    def __init__(self, survey: Survey, method: str, steps: dict[int, Step]) -> None:
        self.method, self.steps, self.scored = method, dict(sorted(steps.items())), survey.scored
        labelings = [step.labels for step in self.steps.values()]
        scores = silhouettes(self.scored.values, labelings, survey.as_counts(self.scored.weights))
        self.silhouettes = dict(zip(self.steps, scores, strict=True))

    def rows(self) -> tuple[SweepRow, ...]:
        rows: list[SweepRow] = []
        for k, step in self.steps.items():
            before = rows[-1] if rows else None
            withinss = min(step.withinss, before.withinss) if before else step.withinss
            row = SweepRow(
                k=k,
                withinss=withinss,
                drop=1 - withinss / before.withinss if before and before.k == k - 1 and before.withinss else None,
                explained=1 - withinss / rows[0].withinss if rows and rows[0].withinss else 0.0,
                silhouette=float(np.average(self.silhouettes[k], weights=self.scored.weights)) if k > 1 else None,
                smallest=step.smallest,
            )
            rows.append(row if step.starts is None else _with_starts(row, np.sort(step.starts)))
        return tuple(rows)


def span(request: Request, wanted: Iterable[int], most: int) -> list[int]:
    """1 to 10, all round each wanted k, and in growing strides between them."""
    near = {k + shift for k in wanted for shift in (-2, -1, 0, 1, 2)}
    top = max(ALWAYS, request.k_max or 0, *near)
    unbroken = max(ALWAYS, min(request.k_max or 0, _MOST_IN_A_ROW), top if top <= 2 * ALWAYS else 0)
    strides = np.geomspace(unbroken, top, 5).round().astype(int).tolist()
    return [k for k in sorted({*range(1, unbroken + 1), *strides, *near}) if 1 <= k <= most]


def kmeans_steps(survey: Survey, request: Request, ks: list[int], warm: np.ndarray) -> dict[int, Step]:
    """Each k has its own draws, so its fit does not depend on the range. `warm` is one more start for its own k."""

    def step(k: int, start: np.ndarray | None) -> Step:
        sample, rng = survey.scored, survey.rng(f"sweep {k}")
        found = search(
            sample.values, k, sample.weights, starts=request.starts, seed=rng, max_iter=request.max_iter, warm=start
        )
        starts = found.start_inertias / found.best.inertia if found.best.inertia else np.ones(request.starts)
        return _measured(survey, found.best, starts)

    longest_first = ks[::-1]
    fits = map_threads(lambda k: step(k, warm if k == len(warm) else None), longest_first)
    steps = dict(zip(longest_first, fits, strict=True))
    for k in ks:
        if k - 1 in steps and (before := steps[k - 1].fit) and steps[k].withinss > steps[k - 1].withinss:
            farthest = nearest(survey.scored.values, before.centers)[1].argmax()
            steps[k] = step(k, np.vstack([before.centers, survey.scored.values[farthest]]))
    return steps


def on_all_rows(survey: Survey, request: Request, step: Step) -> Step:
    """The step with a fit that labels every distinct row."""
    if survey.is_whole:
        return step
    assert step.fit is not None
    k, start, rng = len(step.fit.centers), step.fit.centers, survey.rng("all rows")
    weights = None if np.all(survey.weights == 1) else survey.weights
    fit = search(survey.X, k, weights, starts=request.starts, seed=rng, max_iter=request.max_iter, warm=start).best
    labels, smallest = fit.labels[survey.scored.rows], _smallest(survey, fit.labels)
    return Step(labels, fit.labels.take, fit.inertia, smallest, fit, step.starts)


def _measured(survey: Survey, fit: Partition, starts: np.ndarray) -> Step:
    if survey.is_whole:
        return Step(fit.labels, fit.labels.take, fit.inertia, _smallest(survey, fit.labels), fit, starts)
    labels, squares = nearest(survey.X, fit.centers)
    if len(fit.centers) == 1:
        squares = nearest(survey.X, np.einsum("n,nd->d", survey.weights, survey.X)[None] / survey.weights.sum())[1]
    withinss, smallest = float((squares * survey.weights).sum()), _smallest(survey, labels)
    return Step(fit.labels, lambda rows: nearest(survey.X[rows], fit.centers)[0], withinss, smallest, fit, starts)


def _smallest(survey: Survey, labels: np.ndarray) -> int:
    return int(np.bincount(labels, survey.counts).min())


def _with_starts(row: SweepRow, ends: np.ndarray) -> SweepRow:
    distinct, level = 0, 0.0
    for end in ends:
        if end > level * (1 + _SAME_END):
            distinct, level = distinct + 1, end
    at_best = int((ends <= 1 + _SAME_END).sum())
    return replace(row, starts_at_best=at_best, distinct_solutions=distinct, worst_start=max(0.0, float(ends[-1] - 1)))
