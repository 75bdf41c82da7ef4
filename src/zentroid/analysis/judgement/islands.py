"""Dense regions of any shape, with a significant gap between them.

Two branches of the density tree join at a radius at which the ball on their best crossing holds only a few rows. The
gap counts if such a ball holds far more rows inside either branch, and the more so the longer the two run side by side.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hdbscan import condense
from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import neighbours
from zentroid.algorithms.spanning_tree import spanning_tree

_SCALES = (24, 8, 2)  # rows in the ball: many see through noise, few see thin gaps
_PROBES = 12
LOG: list = []


@dataclass(frozen=True)
class Islands:
    labels: np.ndarray
    score: float  # of the clearest gap, in excess of what chance gives


def islands(Z: np.ndarray) -> Islands:
    labels, best = np.zeros(len(Z), np.intp), -np.inf
    radii = neighbours(Z, 2 * _SCALES[0] + 3).distances
    for scale in _SCALES:
        if len(Z) > 5 * scale + 6:
            shores, score = _shores(Z, scale, radii[:, 2 * scale + 2])
            labels, best = _refined(Z, labels, shores), max(best, score)
    return Islands(labels, best)


def _shores(Z: np.ndarray, scale: int, radii: np.ndarray) -> tuple[list[np.ndarray], float]:
    """The rows of each smallest branch that a gap parts from the rest. Balls of `radii` are twice as full as scale."""
    tree = condense(spanning_tree(Z, scale).merges(), 2 * scale + 6)
    order = np.argsort(tree.row_clusters, kind="stable")
    rows = np.split(order, np.cumsum(np.bincount(tree.row_clusters, minlength=len(tree.parents)))[:-1])
    parts: list[list[np.ndarray]] = [[] for _ in rows]
    best, limit = -np.inf, 2.0 + 0.25 * np.log(len(Z))
    for second in range(len(rows) - 1, 0, -2):
        pair, parent, radius = (second - 1, second), tree.parents[second], 1 / tree.births[second]
        rows[parent] = np.concatenate([rows[parent], rows[second - 1], rows[second]])
        whole = sorted((side for side in pair if not parts[side]), key=lambda side: len(rows[side]))
        if all(np.median(radii[rows[side]]) < radius for side in whole):
            scores = [_gap(Z[rows[side]], Z[rows[sum(pair) - side]], radius, scale) - limit for side in whole]
            best = max(best, min(scores, default=best))
            if scores:
                LOG.append((scale, [len(rows[s]) for s in pair], round(min(scores), 1)))
            if min(scores, default=1) > 0:
                parts[second - 1], parts[second] = (parts[side] or [rows[side]] for side in pair)
        parts[parent] = parts[second - 1] + parts[second]
    return parts[0], best


def _gap(side: np.ndarray, other: np.ndarray, radius: float, scale: int) -> float:
    probes = side[np.linspace(0, len(side) - 1, _PROBES).astype(int)]
    squares = (probes**2).sum(axis=1)[:, None] + (side**2).sum(axis=1) - 2 * probes @ side.T
    inside = np.median((squares < radius**2).sum(axis=1))
    alongside = (nearest(side, other)[1] < (2 * radius) ** 2).sum()
    return float(np.sqrt(2 * max(1, 2 * alongside / inside)) * (np.sqrt(inside) - np.sqrt(1.5 * scale + 2)))


def _refined(Z: np.ndarray, labels: np.ndarray, shores: list[np.ndarray]) -> np.ndarray:
    """Each group divided among the shores that lie mostly in it."""
    labels, homes = labels.copy(), [np.bincount(labels[rows]).argmax() for rows in shores]
    for home in sorted({home for home in homes if homes.count(home) > 1}):
        own = [rows for rows, at in zip(shores, homes, strict=True) if at == home]
        owners = np.repeat(labels.max() + 1 + np.arange(len(own)), [len(rows) for rows in own])
        labels[labels == home] = owners[nearest(Z[labels == home], Z[np.concatenate(own)])[0]]
    return np.unique(labels, return_inverse=True)[1]
