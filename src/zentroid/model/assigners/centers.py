"""Assignment to the nearest point."""

from typing import ClassVar, Self

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import nearest_among
from zentroid.model.assigners.base import Assigned, Assigner
from zentroid.model.preparation import Preparation, as_matrix


class Centers(Assigner, frozen=True, kw_only=True, tag="centers"):
    """The centres of k-means or k-medoids."""

    metric: str = "euclidean"

    @classmethod
    def of(cls, points: np.ndarray, groups: np.ndarray | None = None, metric: str = "euclidean") -> Self:
        """Without `groups`, each point is a group of its own."""
        owners = range(len(points)) if groups is None else groups.tolist()
        return cls(points=as_matrix(points), groups=tuple(owners), metric=metric)

    def nearest(self, X: np.ndarray) -> Assigned:
        if self.metric == "euclidean":
            point, squares = nearest(X, self.point_array)
            return Assigned(self.group_array[point], np.sqrt(squares))
        found = nearest_among(X, self.point_array, 1, self.metric)
        return Assigned(self.group_array[found.indices[:, 0]], found.distances[:, 0])

    def assign(self, scaled: np.ndarray, preparation: Preparation) -> Assigned:
        """An incomplete row's Euclidean distances are taken over the coordinates that it has."""
        incomplete = np.isnan(scaled).any(axis=1)
        if self.metric != "euclidean" or not incomplete.any():
            return super().assign(scaled, preparation)
        squares = self.partial_squares(scaled[incomplete], preparation)
        scaled[incomplete] = 0
        assigned = self.nearest(preparation.projected(scaled))
        assigned.groups[incomplete] = self.group_array[squares.argmin(axis=1)]
        assigned.distances[incomplete] = np.sqrt(squares.min(axis=1))
        return assigned


class Prototypes(Centers, frozen=True, kw_only=True, tag="prototypes"):
    """Many points that trace each group's shape, for methods that have no rule for new rows."""

    is_exact: ClassVar[bool] = False
