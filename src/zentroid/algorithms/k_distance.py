"""DBSCAN's radius, chosen from the k-distance curve."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hdbscan import condense
from zentroid.algorithms.neighbours import core_distances
from zentroid.algorithms.spaces import Metric, space_of
from zentroid.algorithms.spanning_tree import spanning_tree


@dataclass(frozen=True)
class Radius:
    eps: float
    knee: float
    curve: np.ndarray  # every row's core distance, ascending


def choose_eps(X: np.ndarray, min_samples: int = 5, metric: Metric = "euclidean") -> Radius:
    space = space_of(X, metric)
    curve = np.sort(core_distances(space, min_samples))
    knee = float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)])
    tree = condense(spanning_tree(space, min_samples).merges(), max(2 * min_samples, len(space) // 50))
    eps = knee
    for height in np.sort(1 / tree.births[1::2]):
        if eps / 1.1 < height < 1.5 * eps:
            eps = 1.1 * height
    return Radius(float(eps) or 1e-9, knee, curve)
