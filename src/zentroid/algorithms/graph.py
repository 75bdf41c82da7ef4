"""Each row's nearest neighbours, and labels that spread along them."""

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import Neighbours

LINKS = 8
_SHORT_LINKS = 3  # further ones leap from one arm of a sparse spiral to the next


def flooded(Z: np.ndarray, near: Neighbours, labels: np.ndarray) -> np.ndarray:
    """Each unlabelled row takes the label that reaches it by the shortest hops, so labels follow a shape's bends."""
    labels, open_rows = labels.copy(), np.flatnonzero(labels < 0)
    links, hops = near.indices[open_rows, :LINKS], near.distances[open_rows, :LINKS] ** 3
    costs, changed = np.where(labels < 0, np.inf, 0.0), labels >= 0
    while len(touched := np.flatnonzero(changed[links].any(axis=1))):
        offers = costs[links[touched]] + hops[touched]
        best, rows = offers.argmin(axis=1), open_rows[touched]
        offered = offers[np.arange(len(best)), best]
        better = offered < costs[rows]
        costs[rows[better]], labels[rows[better]] = offered[better], labels[links[touched, best][better]]
        changed = np.bincount(rows[better], minlength=len(labels)) > 0
    reached = labels >= 0
    labels[~reached] = labels[reached][nearest(Z[~reached], Z[reached])[0]]
    return labels


def crossing_share(near: Neighbours, labels: np.ndarray, links: int = _SHORT_LINKS) -> float:
    """The share of links that lead into another group."""
    return float((labels[near.indices[:, :links]] != labels[:, None]).mean())
