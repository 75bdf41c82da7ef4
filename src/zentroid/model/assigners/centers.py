"""Assignment to the nearest point."""

from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.errors import InputError
from zentroid.model.assigners.base import Assigned, Assigner
from zentroid.model.metric import Metric
from zentroid.model.preparation import Preparation, as_matrix

if TYPE_CHECKING:
    from zentroid.model.sql.rows import SqlRows
    from zentroid.model.sql.terms import Term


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

    def sql_costs(self, rows: "SqlRows", preparation: Preparation) -> "list[Term]":
        metric = self.metric
        if metric.is_euclidean:
            return [rows.squares(point) for point in preparation.unprojected(self.point_array)]
        if metric.base != "cityblock":
            raise InputError(
                "There is no query for the distance {metric}. Use zentroid assign, or analyse again with --metric "
                "euclidean, cityblock or gower.",
                metric=metric.name,
            )
        rows, factors = self.sql_completed(rows, preparation), metric.factors or [1.0] * preparation.width
        return [rows.manhattan(point, factors) for point in self.point_array]

    @property
    def cost_name(self) -> str:
        return "distance"

    def is_sound(self, preparation: Preparation) -> bool:
        return super().is_sound(preparation) and self.metric.is_sound(preparation.width)


class Prototypes(Centers, frozen=True, kw_only=True, tag="prototypes"):
    """Many points that trace each group's shape, for methods that have no rule for new rows."""

    is_exact: ClassVar[bool] = False

    def sql_costs(self, rows: "SqlRows", preparation: Preparation) -> "list[Term]":
        raise InputError(
            "These groups follow no formula, and new rows are given to the nearest of up to 2,000 stored points. "
            "That makes no usable query. Use zentroid assign, or analyse again with --method kmeans, medoids or "
            "mixture."
        )
