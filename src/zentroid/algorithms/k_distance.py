"""DBSCAN's radius, chosen from the k-distance curve.

The curve's knee parts ordinary rows from stragglers, but it can tear a thin shape apart or fuse two close groups. So it
is moved into the widest range of radii over which no large groups merge.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hdbscan import condense
from zentroid.algorithms.neighbours import core_distances
from zentroid.algorithms.spaces import Metric, Space, space_of
from zentroid.algorithms.spanning_tree import spanning_tree

_LARGE_SHARE = 0.02  # of the rows, from which a group counts as large
_NARROWEST = 1.1  # ratio of a range's ends; a narrower one is chance
_HEADROOM = 1.2  # above the range's start, where small fragments still stand apart


@dataclass(frozen=True)
class Radius:
    eps: float
    knee: float
    curve: np.ndarray  # every row's core distance, ascending


def choose_eps(X: np.ndarray | Space, min_samples: int = 5, metric: Metric = "euclidean") -> Radius:
    """At least half of the rows are core rows at this radius."""
    space = space_of(X, metric)
    curve = np.sort(core_distances(space, min_samples))
    upper = curve[len(curve) // 2 :]
    eps = knee = upper[np.argmax(np.linspace(upper[0], upper[-1], len(upper)) - upper)]
    edges = spanning_tree(space, min_samples)
    tree = condense(edges.merges(), max(2 * min_samples, int(_LARGE_SHARE * len(space))))
    with np.errstate(divide="ignore"):
        merges = np.sort(1 / tree.births[1::2])
        bounds = np.append(upper[0], merges[merges > upper[0]])
        widths = bounds[1:] / bounds[:-1]
    if widths.max(initial=0) >= _NARROWEST:
        start, end = bounds[widths.argmax() :][:2]
        eps = min(max(knee, _HEADROOM * start), 0.99 * end)
    if not eps:  # most rows have many copies: stay below the step to any other row
        steps = edges.lengths[edges.lengths > 0]
        eps = steps[0] / 2 if len(steps) else 1.0
    return Radius(float(eps), float(knee), curve)
