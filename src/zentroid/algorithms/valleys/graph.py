"""The graph that links each row to its nearest neighbours."""

import numpy as np

from zentroid.algorithms.neighbours import Neighbours

NEIGHBOURS = 12

_CLIMBED, _NEAREST = 6, 3


def mode_basins(near: Neighbours) -> np.ndarray:
    """Labels from hill climbing: each row follows its nearest denser neighbour up to a mode.

    Only the nearer ones count, because further ones leap from one arm of a spiral to the next.
    """
    sparsity, links = near.distances.mean(axis=1), near.indices[:, :_CLIMBED]
    rows, denser = np.arange(len(links)), sparsity[links] < sparsity[:, None]
    parents = np.where(denser.any(axis=1), links[rows, denser.argmax(axis=1)], rows)
    while not np.array_equal(parents, grandparents := parents[parents]):
        parents = grandparents
    return np.unique(parents, return_inverse=True)[1]


def crossing_share(near: Neighbours, labels: np.ndarray) -> float:
    """The share of the links to each row's nearest few neighbours that lead into another group."""
    return float((labels[near.indices[:, :_NEAREST]] != labels[:, None]).mean())
