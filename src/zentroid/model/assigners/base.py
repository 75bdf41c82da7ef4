"""What every assigner offers."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import msgspec
import numpy as np

from zentroid.model.distances import partial_distances
from zentroid.model.preparation import Matrix, Preparation

if TYPE_CHECKING:
    from zentroid.model.sql.rows import SqlRows
    from zentroid.model.sql.terms import Term


def with_row_moved(matrix: Matrix, row: int, step: np.ndarray) -> Matrix:
    return (*matrix[:row], tuple((matrix[row] + step).tolist()), *matrix[row + 1 :])


class Assigned(NamedTuple):
    """Per row."""

    groups: np.ndarray
    distances: np.ndarray  # to the point that decided
    probabilities: np.ndarray | None = None  # of the row's own group


class Assigner(msgspec.Struct, frozen=True, kw_only=True, dict=True, tag_field="kind"):
    """Points in the clustered space, each of which belongs to a group, and a rule that picks one for any row."""

    points: Matrix
    groups: tuple[int, ...]  # per point: labels from 0 while fitting, group numbers in a saved model
    offsets: tuple[float, ...] | None = None  # per point, added to its cost so that the groups meet size limits

    is_exact: ClassVar[bool] = True  # the rule is the method's own, so it gives every fitted row its group back
    gives_probabilities: ClassVar[bool] = False

    def nearest(self, X: np.ndarray) -> Assigned:
        """For complete rows in the clustered space."""
        raise NotImplementedError

    def assign(self, scaled: np.ndarray, preparation: Preparation) -> Assigned:
        """For rows as `preparation.scaled` gives them, with NaN for missing values. It may overwrite them."""
        return self.nearest(self.completed(scaled, preparation))

    def costs(self, scaled: np.ndarray, preparation: Preparation) -> np.ndarray:
        """For rows as in `assign`, the cost of each point without its offset. A row joins the cheapest."""
        raise NotImplementedError

    def sql_costs(self, rows: "SqlRows", preparation: Preparation) -> "list[Term]":
        """What `costs` gives, for the rows of a database. Raises an `InputError` where no formula does."""
        raise NotImplementedError

    def sql_completed(self, rows: "SqlRows", preparation: Preparation) -> "SqlRows":
        """What `completed` gives."""
        rows, projection = rows.completed(preparation.unprojected(self.point_array)), preparation.projection
        return rows if projection is None else rows.projected(projection)

    @property
    def cost_name(self) -> str:
        """Of the costs' columns in a query."""
        return "cost"

    def cheapest(self, costs: np.ndarray) -> np.ndarray:
        return (costs if self.offsets is None else costs + self.offsets).argmin(axis=1)

    def regrouped(self, groups: np.ndarray) -> Self:
        """With each group g replaced by groups[g], which renumbers or merges them."""
        return msgspec.structs.replace(self, groups=tuple(groups[self.group_array].tolist()))

    def moved(self, point: int, step: np.ndarray) -> Self:
        """With one point shifted by a vector of the clustered space."""
        return msgspec.structs.replace(self, points=with_row_moved(self.points, point, step))

    def is_sound(self, preparation: Preparation) -> bool:
        """Whether a model file that was edited still makes sense."""
        counts_match = (
            len(self.points) == len(self.groups) == len(self.groups if self.offsets is None else self.offsets)
        )
        return counts_match and all(len(point) == preparation.width for point in self.points)

    @cached_property
    def point_array(self) -> np.ndarray:
        return np.array(self.points)

    @cached_property
    def group_array(self) -> np.ndarray:
        return np.array(self.groups, np.int32)

    def partial_squares(self, scaled: np.ndarray, preparation: Preparation) -> np.ndarray:
        """Squared Euclidean distances from incomplete rows to each point, over the coordinates that a row has."""
        return partial_distances(scaled, preparation.unprojected(self.point_array))

    def completed(self, scaled: np.ndarray, preparation: Preparation) -> np.ndarray:
        """The rows in the clustered space, with missing coordinates taken from the nearest point."""
        incomplete = np.flatnonzero(np.isnan(scaled).any(axis=1))
        if len(incomplete):
            rows = scaled[incomplete]
            nearest = self.point_array[self.partial_squares(rows, preparation).argmin(axis=1)]
            scaled[incomplete] = np.where(np.isnan(rows), preparation.unprojected(nearest), rows)
        return preparation.projected(scaled)
