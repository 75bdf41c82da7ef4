"""Small groups far from all other rows. They are no outliers, and a sample must not miss them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from zentroid.algorithms.kmeans import nearest

FEWEST_ROWS = 5

_LINK = 0.5  # of a row's distance from the bulk
_MOST_ROWS = 1000


@dataclass(frozen=True)
class FarGroups:
    members: np.ndarray
    radii: np.ndarray  # per member: how far its links reach
    groups: np.ndarray  # per member

    @classmethod
    def among(cls, rows: np.ndarray, distances: np.ndarray, frequencies: np.ndarray, fewest: float) -> Self:
        """The connected sets of at least `fewest` rows, among remote rows at these distances from the bulk.

        Rows are linked if they are much nearer to each other than to the bulk. So a group may be the wider the farther
        out it lies, as the largest customers are.
        """
        step = -(-len(rows) // _MOST_ROWS)
        rows, radii, frequencies = rows[::step], _LINK * distances[::step], step * frequencies[::step]
        groups = np.full(len(rows), -1)
        for first in range(len(rows)):
            reached = [first] if groups[first] < 0 else []
            groups[reached] = first
            while reached and len(left := np.flatnonzero(groups < 0)):
                row = reached.pop()
                linked = left[np.linalg.norm(rows[left] - rows[row], axis=1) <= np.minimum(radii[left], radii[row])]
                groups[linked] = first
                reached += linked.tolist()
        kept = np.bincount(groups, frequencies)[groups] >= max(fewest, 2 * step)
        return cls(rows[kept], radii[kept], groups[kept])

    def of(self, rows: np.ndarray) -> np.ndarray:
        """Each row's group, or -1."""
        if not len(self.members) or not len(rows):
            return np.full(len(rows), -1)
        member, squares = nearest(rows, self.members)
        return np.where(np.sqrt(squares) <= self.radii[member], self.groups[member], -1)
