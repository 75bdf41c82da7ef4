"""Dense regions of any shape, with a significant gap between them.

Two branches of the density tree join at a radius at which the ball on their best crossing holds only a few rows. The
gap counts if such a ball holds far more rows inside either branch, and the more so the longer the two run side by side.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.graph import flooded
from zentroid.algorithms.hdbscan import condense
from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import Neighbours
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.metrics.partition import closed_up

_SCALES = (2, 9, 30)  # rows in the ball: many see through noise, few see thin gaps
_ENDS = 2  # balls' worth of border that the two ends of a cut ring give by themselves
_PROBES = 24
NEIGHBOURS = 40  # enough for the widest scale


@dataclass(frozen=True)
class Islands:
    labels: np.ndarray
    score: float  # of the clearest gap, as a multiple of the most that chance gives


def islands(Z: np.ndarray, near: Neighbours) -> Islands:
    labels, best = np.zeros(len(Z), np.intp), 0.0
    for scale in _SCALES:
        if len(Z) > 5 * scale + 6:
            shores, score = _shores(Z, scale, near.distances[:, _by_chance(scale) - 1])
            labels, best = _refined(Z, near, labels, shores), max(best, score)
    return Islands(labels, best)


def _shores(Z: np.ndarray, scale: int, radii: np.ndarray) -> tuple[list[np.ndarray], float]:
    """The rows of each smallest branch that a gap parts from the rest."""
    tree = condense(spanning_tree(Z, scale).merges(), scale + 8)
    order = np.argsort(tree.row_clusters, kind="stable")
    rows = np.split(order, np.cumsum(np.bincount(tree.row_clusters, minlength=len(tree.parents)))[:-1])
    parts: list[list[np.ndarray]] = [[] for _ in rows]
    best, limit = 0.0, 2.3 * np.log(len(Z) / scale) + 3.5
    for second in range(len(rows) - 1, 0, -2):
        pair, parent, radius = (second - 1, second), tree.parents[second], 1 / tree.births[second]
        rows[parent] = np.concatenate([rows[parent], rows[second - 1], rows[second]])
        whole = sorted((side for side in pair if not parts[side]), key=lambda side: len(rows[side]))
        if all(np.median(radii[rows[side]]) < radius for side in whole):
            scores = [_missing_rows(Z[rows[side]], Z[rows[sum(pair) - side]], radius, scale) / limit for side in whole]
            best = max(best, min(scores, default=best))
            if min(scores, default=2) > 1:
                parts[second - 1], parts[second] = (parts[side] or [rows[side]] for side in pair)
        parts[parent] = parts[second - 1] + parts[second]
    return parts[0], best


def _missing_rows(side: np.ndarray, other: np.ndarray, radius: float, scale: int) -> float:
    """How many more rows the gap would hold if this side went on across it."""
    probes = side[np.linspace(0, len(side) - 1, min(_PROBES, len(side))).astype(int)]
    squares = (probes**2).sum(axis=1)[:, None] + (side**2).sum(axis=1) - 2 * probes @ side.T
    inside = np.median((squares < radius**2).sum(axis=1))
    alongside = (nearest(side, other)[1] < (2 * radius) ** 2).sum()
    return float((inside - _by_chance(scale)) * max(1, 2 * alongside / inside - _ENDS))


def _by_chance(scale: int) -> int:
    """In an even spread, the rows in a ball as wide as the one at which large branches join."""
    return round(1.2 * scale + 3.5)


def _refined(Z: np.ndarray, near: Neighbours, labels: np.ndarray, shores: list[np.ndarray]) -> np.ndarray:
    """Each group divided among the shores that lie mostly in it."""
    homes = np.array([np.bincount(labels[rows]).argmax() for rows in shores], np.intp)
    divided = np.bincount(homes, minlength=labels.max() + 1) > 1
    if not divided.any():
        return labels
    seeds = np.where(divided[labels], -1, labels)
    for number in np.flatnonzero(divided[homes]):
        seeds[shores[number][labels[shores[number]] == homes[number]]] = len(divided) + number
    return closed_up(flooded(Z, near, seeds))
