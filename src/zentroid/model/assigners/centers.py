"""Assignment to the nearest point."""

from typing import ClassVar, Self

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.model.assigners.base import Assigned, Assigner
from zentroid.model.metric import Metric
from zentroid.model.preparation import Preparation, as_matrix


class Centers(Assigner, frozen=True, kw_only=True, tag="centers"):
    """The centres of k-means or k-medoids. A row's cost is its squared Euclidean distance, or any other as it is."""

    metric: Metric = Metric()

    @classmethod
    def of(cls, points: np.ndarray, groups: np.ndarray | None = None, metric: Metric | None = None) -> Self:
        """Without `groups`, each point is a group of its own."""
        owners = range(len(points)) if groups is None else groups.tolist()
        return cls(points=as_matrix(points), groups=tuple(owners), metric=metric or Metric())

    def nearest(self, X: np.ndarray) -> Assigned:
        if self.metric.is_euclidean:
            point, squares = nearest(X, self.point_array, None if self.offsets is None else np.array(self.offsets))
            return Assigned(self.group_array[point], np.sqrt(squares))
        if self.offsets is None:
            point, distances = self.metric.nearest(X, self.point_array)
            return Assigned(self.group_array[point], distances)
        table = self.metric.table(X, self.point_array)
        point = self.cheapest(table)
        return Assigned(self.group_array[point], table[np.arange(len(X)), point])

    def assign(self, scaled: np.ndarray, preparation: Preparation) -> Assigned:
        """An incomplete row's Euclidean distances are taken over the coordinates that it has."""
        incomplete = np.isnan(scaled).any(axis=1)
        if not self.metric.is_euclidean or not incomplete.any():
            return super().assign(scaled, preparation)
        squares = self.partial_squares(scaled[incomplete], preparation)
        scaled[incomplete] = 0
        assigned, point = self.nearest(preparation.projected(scaled)), self.cheapest(squares)
        assigned.groups[incomplete] = self.group_array[point]
        assigned.distances[incomplete] = np.sqrt(squares[np.arange(len(point)), point])
        return assigned

    def costs(self, scaled: np.ndarray, preparation: Preparation) -> np.ndarray:
        if self.metric.is_euclidean:
            return self.partial_squares(scaled, preparation)
        return self.metric.table(self.completed(scaled, preparation), self.point_array)

    def is_sound(self, preparation: Preparation) -> bool:
        return super().is_sound(preparation) and self.metric.is_sound(preparation.width)


class Prototypes(Centers, frozen=True, kw_only=True, tag="prototypes"):
    """Many points that trace each group's shape, for methods that have no rule for new rows."""

    is_exact: ClassVar[bool] = False
