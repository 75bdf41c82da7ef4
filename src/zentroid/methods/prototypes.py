"""The points that stand for the groups in a saved model. Only a medoid is a row of the data."""

import numpy as np

from zentroid.algorithms.kmeans import search
from zentroid.algorithms.neighbours import nearest_among
from zentroid.algorithms.sampling import stratified_sample
from zentroid.methods.base import Clustering
from zentroid.model.assigners import Assigner, Prototypes
from zentroid.model.metric import Metric

SEVERAL = 3  # the fewest rows behind a point
MOST_POINTS = 2000
_MOST_ROWS = 20_000
_ENOUGH = 0.998
_ROUNDS = 8


def saved_assigner(clustering: Clustering, X: np.ndarray, labels: np.ndarray, metric: Metric, seed: int) -> Assigner:
    """The clustering's own assigner, or prototypes where it has none. `labels` are those of all fitted rows X."""
    if clustering.assigner is not None:
        return _veiled(clustering.assigner, X, labels)
    members = np.flatnonzero(labels >= 0)
    drawn = members[stratified_sample(labels[members], _MOST_ROWS, np.random.default_rng(seed), per_group=50)[0]]
    return _prototypes(X[drawn], labels[drawn], metric, seed)


def _veiled(assigner: Assigner, X: np.ndarray, labels: np.ndarray) -> Assigner:
    """The point of a group of one or two rows is drawn towards its neighbours, as far as no row changes group."""
    sizes = np.bincount(labels + 1)[1:]
    for point in np.flatnonzero(sizes[assigner.group_array] < SEVERAL).tolist():
        unmoved, own, before = assigner, assigner.point_array[point], assigner.nearest(X).groups
        step = _local_means(own[None], X)[0] - own
        for share in 0.5 ** np.arange(12):
            assigner = unmoved.moved(point, share * step)
            if np.array_equal(assigner.nearest(X).groups, before):
                break
    return assigner


def _prototypes(X: np.ndarray, labels: np.ndarray, metric: Metric, seed: int) -> Prototypes:
    """Points such that nearly every row is nearest to one of its own group."""

    def nearest_point(points: np.ndarray) -> np.ndarray:
        return Prototypes.of(points, metric=metric).nearest(X).groups

    members = [X[labels == label] for label in range(labels.max() + 1)]
    budget = min(len(X) / 10, MOST_POINTS / 8)
    cells = [_cell_means(rows, round(budget * len(rows) / len(X)), X, seed) for rows in members]
    points, owners = np.concatenate(cells), np.repeat(np.arange(len(cells)), list(map(len, cells)))
    # Rows that still land in another group each get a point of their own neighbourhood, where that helps.
    several = np.bincount(labels) >= SEVERAL
    for _ in range(_ROUNDS):
        right = owners[nearest_point(points)] == labels
        wrong, room = np.flatnonzero(~right & several[labels]), min(MOST_POINTS - len(points), MOST_POINTS // 4)
        if len(wrong) <= (1 - _ENOUGH) * len(X) or room <= 0:
            break
        patched = wrong[:: -(-len(wrong) // room)]
        patches = [(label, X[patched[labels[patched] == label]]) for label in np.unique(labels[patched])]
        more = np.concatenate([points, *(_local_means(rows, members[label]) for label, rows in patches)])
        more_owners = np.concatenate([owners, *(np.full(len(rows), label) for label, rows in patches)])
        point = nearest_point(more)
        kept = np.bincount(point, (more_owners[point] == labels) - right.astype(float), len(more)) > 0
        kept[: len(points)] = True
        if kept.sum() == len(points):
            break
        points, owners = more[kept], more_owners[kept]
    return Prototypes.of(points, owners, metric)


def reaches(distances: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Per group, a little beyond its farthest ordinary member; a small group borrows from the others."""
    pooled = 1.25 * np.quantile(distances, 0.99)
    own = [distances[labels == label] for label in range(k)]
    return np.array([max(pooled, 1.15 * min(d.max(), 4 * np.quantile(d, 0.95))) if len(d) else pooled for d in own])


def _cell_means(rows: np.ndarray, cells: int, X: np.ndarray, seed: int) -> np.ndarray:
    mean = rows.mean(axis=0, keepdims=True)
    if len(rows) < SEVERAL:
        return _local_means(mean, X)
    if cells < 2:
        return mean
    cells = min(cells, len(np.unique(rows, axis=0)))
    fit = search(rows, cells, starts=1, seed=seed, max_iter=10, effort=0).best
    counts = np.bincount(fit.labels, minlength=cells)
    return np.array([rows[fit.labels == cell].mean(axis=0) for cell in np.flatnonzero(counts >= SEVERAL)])


def _local_means(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows[nearest_among(points, rows, min(SEVERAL, len(rows)))[0]].mean(axis=1)
