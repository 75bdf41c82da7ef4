"""From prepared rows to groups, with the verdict on them and the reasons."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.analysis.judgement import doubts
from zentroid.analysis.judgement.automatic import automatic
from zentroid.analysis.judgement.choice import explained
from zentroid.analysis.judgement.dense import by_dbscan, by_hdbscan
from zentroid.analysis.judgement.discovery import find_natural
from zentroid.analysis.judgement.firmness import BorderConfidence, bootstrap
from zentroid.analysis.judgement.natural import Natural
from zentroid.analysis.judgement.partition import group_means, thinned
from zentroid.analysis.judgement.records import Judgement, Request, Shown
from zentroid.analysis.judgement.scores import Scores
from zentroid.analysis.judgement.solution import Solution
from zentroid.analysis.judgement.survey import Survey
from zentroid.analysis.judgement.trees import hierarchical
from zentroid.analysis.judgement.verdict import evidence, qualifications, verdict
from zentroid.errors import InputError

MOST_GROUPS = 1000
_METHODS = {"auto": automatic, "kmeans": automatic, "dbscan": by_dbscan, "hdbscan": by_hdbscan}
_FEW = 3000  # rows that are refitted, and rows that are drawn


def judge(
    X: np.ndarray,
    weights: np.ndarray | None,
    columns: Sequence[str] | None,
    request: Request,
    progress: Callable[[str], None] = lambda stage: None,
) -> Judgement:
    """X is finite, scaled, and in an order that does not depend on the input's."""
    progress("sample")
    survey = Survey(X, weights, request.seed)
    _require_room(len(survey.X), request)
    progress("groups")
    natural = find_natural(survey.points, survey.rng("natural"))
    if natural.k > len(survey.X):  # they part the spread copies of one row
        natural = Natural.none(len(survey.points), 0.0, natural.threshold)
    progress("sweep" if request.method in ("auto", "kmeans") else "fit")
    solution = _METHODS.get(request.method, hierarchical)(survey, natural, request)
    labels, k, is_kmeans = solution.labels, solution.k, solution.method == "kmeans"
    if k > MOST_GROUPS:
        raise InputError(
            "These options give {k} groups, and at most {most} can be described. "
            "Raise --eps, --height or --min-cluster-size.",
            k=k,
            most=MOST_GROUPS,
        )

    progress("firmness")
    centers = group_means(survey.X, survey.weights, labels)[0]
    few = survey.of_every_group(labels, _FEW)
    firmness = bootstrap(few, labels[few.rows], solution.refit, 30 if is_kmeans else 12, survey.rng("bootstrap"))
    found, separated = evidence(labels[survey.cloud.rows], k, natural)
    outcome = verdict(separated, firmness.stability)
    findings = [
        *solution.findings,
        *qualifications(found, separated, firmness.stability, natural),
        *doubts.about_sizes(survey, labels),
        *doubts.about_table(survey, separated),
    ]
    if columns is not None and outcome != "arbitrary":
        findings += doubts.about_columns(few, labels[few.rows], solution.refit, columns, request.seed)
    scores, sweep, density = Scores(survey, solution), solution.sweep, solution.density
    return Judgement(
        method=solution.method,
        k=k,
        verdict=outcome,
        labels=labels[survey.inverse],
        centers=centers,
        iterations=solution.iterations,
        silhouette=scores.mean,
        silhouettes=scores.by_group,
        choice=explained(solution, natural, request),
        evidence=found,
        sweep=sweep.rows(),
        sweep_method=sweep.method,
        stability=firmness.stability,
        confidence=BorderConfidence.of(few, labels[few.rows], centers if is_kmeans else None, firmness.kept),
        refit=solution.refit,
        shown=_shown(survey, solution, scores),
        sampled=None if survey.is_whole else len(survey.scored.rows),
        findings=tuple(findings),
        dendrogram=solution.dendrogram,
        density=density and replace(density, roles=density.roles[survey.inverse]),
    )


def _require_room(distinct: int, request: Request) -> None:
    if request.k is not None and request.k > distinct:
        raise InputError(
            "-k {k} asks for too many groups: there are {distinct} distinct rows to fit. Choose at most {most}.",
            k=request.k,
            distinct=distinct,
            most=distinct,
        )


def _shown(survey: Survey, solution: Solution, scores: Scores) -> Shown:
    place = np.full(len(survey.X), -1)
    place[scores.sample.rows] = np.arange(len(scores.sample.rows))
    candidates = np.flatnonzero(place[survey.inverse] >= 0)
    if not survey.is_whole:
        candidates = candidates[np.sort(np.unique(survey.inverse[candidates], return_index=True)[1])]
    rows = candidates[thinned(solution.labels[survey.inverse[candidates]], _FEW, survey.rng("shown"))[0]]
    distinct, sweep, k = survey.inverse[rows], solution.sweep, solution.k
    around = [
        size for size in (k - 1, k, k + 1) if size in sweep.steps and size > 1 and sweep.method == solution.method
    ]
    return Shown(
        rows=rows,
        silhouettes=scores.per_row[place[distinct]],
        neighbouring={size: sweep.steps[size].assign(distinct) for size in around} | {k: solution.labels[distinct]},
        kmeans=None if solution.overruled is None else nearest(survey.X[distinct], solution.overruled)[0],
    )
