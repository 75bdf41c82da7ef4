"""The points that stand for the groups in a saved model. None of them is a row of the data."""

from collections.abc import Callable

import numpy as np

from zentroid.algorithms.kmeans import nearest, search
from zentroid.algorithms.neighbours import nearest_among

SEVERAL = 3  # the fewest rows behind a point
MOST_POINTS = 2000
_ENOUGH = 0.998
_ROUNDS = 8


def veiled(
    centers: np.ndarray, X: np.ndarray, labels: np.ndarray, assigned: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """k-means centres, where that of one or two rows is drawn towards its neighbours as far as no row changes group."""
    centers = centers.copy()
    for label in np.flatnonzero(np.bincount(labels, minlength=len(centers)) < SEVERAL):
        own = centers[label].copy()
        step = _local_means(own[None], X)[0] - own
        before = assigned(centers)
        for share in 0.5 ** np.arange(12):
            centers[label] = own + share * step
            if np.array_equal(assigned(centers), before):
                break
    return centers


def prototypes(X: np.ndarray, labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and their labels, such that nearly every row is nearest to a point of its own group."""
    members = [X[labels == label] for label in range(labels.max() + 1)]
    budget = min(len(X) / 10, MOST_POINTS / 8)
    cells = [_cell_means(rows, round(budget * len(rows) / len(X)), X, seed) for rows in members]
    points, owners = np.concatenate(cells), np.repeat(np.arange(len(cells)), list(map(len, cells)))
    # Rows that still land in another group each get a point of their own neighbourhood, where that helps.
    several = np.bincount(labels) >= SEVERAL
    for _ in range(_ROUNDS):
        right = owners[nearest(X, points)[0]] == labels
        wrong, room = np.flatnonzero(~right & several[labels]), min(MOST_POINTS - len(points), MOST_POINTS // 4)
        if len(wrong) <= (1 - _ENOUGH) * len(X) or room <= 0:
            break
        patched = wrong[:: -(-len(wrong) // room)]
        patches = [(label, X[patched[labels[patched] == label]]) for label in np.unique(labels[patched])]
        more = np.concatenate([points, *(_local_means(rows, members[label]) for label, rows in patches)])
        more_owners = np.concatenate([owners, *(np.full(len(rows), label) for label, rows in patches)])
        point = nearest(X, more)[0]
        kept = np.bincount(point, (more_owners[point] == labels) - right.astype(float), len(more)) > 0
        kept[: len(points)] = True
        if kept.sum() == len(points):
            break
        points, owners = more[kept], more_owners[kept]
    return points, owners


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
