"""The groups of a table, found and counted but not yet numbered or described."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import reduce

import numpy as np

from zentroid.algorithms.kmeans import finish, nearest
from zentroid.analysis.audit.screen import Rows
from zentroid.analysis.extent import Extent
from zentroid.analysis.inheritance import inherited_k, with_heritage
from zentroid.analysis.judgement.judge import judge
from zentroid.analysis.judgement.records import Judgement, Request
from zentroid.analysis.options import Options
from zentroid.analysis.space import Space, space_for
from zentroid.analysis.tally import Counter, Tally, Totals
from zentroid.errors import InputError
from zentroid.model.model import Model, SavedGroup
from zentroid.model.prototypes import prototypes, reaches, veiled

Progress = Callable[[str], None]

_ROWS_FOR_PROTOTYPES = 20_000


@dataclass(frozen=True)
class Fit:
    extent: Extent
    space: Space
    judgement: Judgement
    model: Model  # its groups are numbered label + 1, and have no names
    labels: np.ndarray  # of every sample row; -1 for none
    distances: np.ndarray  # of every sample row, to the model's nearest point
    tally: Tally
    totals: Totals
    iterations: int | None
    converged: bool  # the finish on all rows of a streamed table did


def fit(extent: Extent, options: Options, previous: Model | None, progress: Progress) -> Fit:
    rows = extent.rows
    _require_enough_rows(rows.fitted_values)
    space = space_for(extent, options)
    X, weights = space.fitted_rows(rows)
    request = Request(**{field.name: getattr(options, field.name) for field in fields(Request)})
    names = None if space.components else space.preparation.names
    judgement = judge(X, weights, names, request, progress)
    if previous is not None and (k := inherited_k(judgement, options, previous)) != judgement.k:
        judgement = judge(X, weights, names, replace(request, k=k), progress)
        judgement = replace(judgement, choice=replace(judgement.choice, reason="previous"))
    centers, iterations, converged = judgement.centers, judgement.iterations, True
    is_kmeans = judgement.method == "kmeans"
    if is_kmeans and not extent.is_whole:
        progress("finish")
        finished = finish(extent.derive(space.fitted_rows), centers, options.max_iter, hasten=True)
        centers, iterations, converged = finished.centers, finished.iterations, finished.converged

    progress("count")
    model = _model(rows, X, judgement, centers, space, options)
    del X
    own_labels = judgement.labels if extent.is_whole and not is_kmeans else None
    anchors = space.preparation.unprojected(centers)
    tally = reduce(operator.add, extent.visit(Counter(extent.screen, space, model, anchors, own_labels)))
    if extent.screen.fills_gaps and not tally.fitted[1:].all():
        raise InputError(
            "One of the {k} groups would rest on filled-in values alone. Choose a smaller -k, or --missing drop.",
            k=judgement.k,
        )
    placement = model.place(rows.values)
    labels = placement.group - 1
    if not is_kmeans:
        agreement = np.mean((labels[rows.fitted] == judgement.labels)[judgement.labels >= 0])
        model = replace(model, agreement=float(agreement))
    if own_labels is not None:
        labels[rows.fitted] = own_labels
    totals = Totals(tally.sums, anchors, space)
    return Fit(extent, space, judgement, model, labels, placement.distance, tally, totals, iterations, converged)


def _require_enough_rows(values: np.ndarray) -> None:
    lowest, highest = (extreme.reduce(values, initial=np.nan) for extreme in (np.fmin, np.fmax))
    if np.isnan(lowest).any() or not (lowest < highest).any():
        raise InputError(
            "Fewer than two different rows are left to cluster once those with gaps and wild values are set aside. "
            "Exclude columns with many gaps, or use --missing fill or --outliers keep."
        )


def _model(
    rows: Rows, X: np.ndarray, judgement: Judgement, centers: np.ndarray, space: Space, options: Options
) -> Model:
    def assigned(points: np.ndarray) -> np.ndarray:
        groups = tuple(SavedGroup(label + 1, "", None, 0, (tuple(point),)) for label, point in enumerate(points))
        return Model("kmeans", groups, space.preparation).place(rows.fitted_values).group

    labels = judgement.labels
    if judgement.method == "kmeans":
        points, owners = veiled(centers, X, labels, assigned), np.arange(len(centers))
    else:
        X, labels = X[labels >= 0], labels[labels >= 0]
        drawn = np.random.default_rng(options.seed).random(len(X)) < _ROWS_FOR_PROTOTYPES / len(X)
        drawn |= (np.bincount(labels) < len(X) / _ROWS_FOR_PROTOTYPES * 50)[labels]
        points, owners = prototypes(X[drawn], labels[drawn], options.seed)
    point, squares = nearest(X, points)
    limits = reaches(np.sqrt(squares), owners[point], len(centers))
    groups = tuple(
        SavedGroup(label + 1, "", None, float(reach), tuple(map(tuple, points[owners == label].tolist())))
        for label, reach in enumerate(limits)
    )
    return with_heritage(Model(judgement.method, groups, space.preparation), options, judgement)
