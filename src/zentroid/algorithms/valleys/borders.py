"""The test of a border. It needs each row's position on a line across the border, and there are two such lines.

The thresholds are what `python -m benchmarks.judgement.thresholds` prints from tables without groups.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import ClassVar, Self

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import Neighbours
from zentroid.algorithms.valleys.score import valley_score

_HOPS = 20

BorderTest = Callable[[np.ndarray, np.ndarray], float]  # the valley score between the rows at these positions


@dataclass(frozen=True)
class AlongDiscriminant:
    """Along Fisher's discriminant, as in Tantrum et al. (2003). For convex groups in any dimension."""

    points: np.ndarray
    pooled: np.ndarray  # the covariance within all components, which steadies that of two small groups

    DEPTH: ClassVar[float] = 0.8
    FEWEST_ROWS: ClassVar[int] = 4

    @classmethod
    def of(cls, points: np.ndarray, components: np.ndarray) -> Self:
        members = components[:, None] == np.arange(components.max() + 1)
        offsets = points - (members.T @ points / members.sum(axis=0)[:, None])[components]
        return cls(points, offsets.T @ offsets / len(points))

    @property
    def threshold(self) -> float:
        return 2.08 + 0.32 * log(len(self.points) / 100)

    def __call__(self, first: np.ndarray, second: np.ndarray) -> float:
        if min(len(first), len(second)) < self.FEWEST_ROWS:
            return 0.0
        return valley_score(*self.positions(first, second), self.DEPTH)

    def positions(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row on the discriminant that the other rows give. Its own pull would fake a valley."""
        groups, dimensions = (self.points[first], self.points[second]), self.points.shape[1]
        means = [group.mean(axis=0) for group in groups]
        offsets = [group - mean for group, mean in zip(groups, means, strict=True)]
        rows = len(first) + len(second) + dimensions
        covariance = (sum(part.T @ part for part in offsets) + dimensions * self.pooled) / rows
        precision = np.linalg.inv(covariance + (1e-6 * np.trace(covariance) + 1e-12) * np.eye(dimensions))
        direction = precision @ (means[1] - means[0])

        def left_out(part: np.ndarray, towards_other: int) -> np.ndarray:
            leverage = ((part @ precision) * part).sum(axis=1)
            shifted = part @ direction + towards_other * leverage / (len(part) - 1)
            return shifted / np.maximum(1 - leverage / rows, 0.3)

        return left_out(offsets[0], 1), direction @ (means[1] - means[0]) + left_out(offsets[1], -1)


@dataclass(frozen=True)
class AlongLinks:
    """Along the shortest paths from the border, which follow a shape's bends. For any shape in few dimensions.

    A border that winds through the emptiest places looks deeper than a straight one, so more is asked of it.
    """

    points: np.ndarray
    near: Neighbours

    DEPTH: ClassVar[float] = 0.6
    FEWEST_ROWS: ClassVar[int] = 10

    @property
    def threshold(self) -> float:
        return 3.37 + 0.51 * log(len(self.points) / 100)

    def __call__(self, first: np.ndarray, second: np.ndarray) -> float:
        if min(len(first), len(second)) < self.FEWEST_ROWS:
            return 0.0
        return valley_score(*self.positions(first, second), self.DEPTH)

    def positions(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus and plus the distance from the border, for the rows within some hops of it."""
        sides = [self._facing(first, second), self._facing(second, first)]
        # The width of the border where it is narrowest, read past a few stray rows.
        width = min(distances[2] for _, distances in sides)
        left, right = (self._depths(rows, distances, 2.5 * width) for rows, distances in sides)
        return -left, right

    def _facing(self, rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows by their distance to the others, without those of a far larger group that cannot matter."""
        distances = np.sqrt(nearest(self.points[rows], self.points[others])[1])
        order = np.argsort(distances)[: _HOPS * len(others)]
        return rows[order], distances[order]

    def _depths(self, rows: np.ndarray, across: np.ndarray, reach: float) -> np.ndarray:
        """Bellman-Ford within one group, from the rows that face the other group within `reach` or a link's length."""
        places = np.full(len(self.points), len(rows))  # the last place stands for every row outside
        places[rows] = np.arange(len(rows))
        links, lengths = places[self.near.indices[rows].T], np.ascontiguousarray(self.near.distances[rows].T)
        depths = np.append(np.where(across <= np.maximum(reach, lengths[-1]), across, np.inf), np.inf)
        for _ in range(_HOPS):
            offered = (depths[links] + lengths).min(axis=0)
            if not (offered < depths[:-1]).any():
                break
            np.minimum(depths[:-1], offered, out=depths[:-1])
        depths = depths[:-1] - lengths[:3].mean(axis=0)  # any two rows lie a usual spacing apart, valley or not
        return depths[np.isfinite(depths)]
