"""Assignment to the most probable component of a mixture."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from msgspec.structs import replace

from zentroid.algorithms import mixture
from zentroid.model.assigners.base import Assigned, Assigner, with_row_moved
from zentroid.model.preparation import Matrix, Preparation, Projection, as_matrix

if TYPE_CHECKING:
    from zentroid.model.sql.rows import SqlRows
    from zentroid.model.sql.terms import Term


class Mixture(Assigner, frozen=True, kw_only=True, tag="mixture"):
    """Each point is the mean of a component's rows. A group is one component or several."""

    covariance_type: mixture.CovarianceType
    proportions: tuple[float, ...]
    means: Matrix
    covariances: tuple[float, ...]  # scikit-learn's array for the type, flattened
    projection: Projection | None = None  # from the clustered space to that of the means

    gives_probabilities: ClassVar[bool] = True

    @classmethod
    def of(cls, fitted: mixture.Mixture, X: np.ndarray, groups: np.ndarray, projection: Projection | None) -> Self:
        """`X` holds some of the fitted rows in the clustered space, and `groups` each component's label."""
        shares = mixture.responsibilities(fitted, mixture.Data.of(X if projection is None else projection(X)))
        return cls(**cls._fields(fitted, shares, X, groups), projection=projection)

    @staticmethod
    def _fields(fitted: mixture.Mixture, shares: np.ndarray, X: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
        shares = shares + 1e-300
        return {
            "points": as_matrix(shares.T @ X / shares.sum(axis=0)[:, None]),
            "groups": tuple(groups.tolist()),
            "covariance_type": fitted.covariance_type,
            "proportions": tuple(fitted.proportions.tolist()),
            "means": as_matrix(fitted.means),
            "covariances": tuple(fitted.covariances.ravel().tolist()),
        }

    def nearest(self, X: np.ndarray) -> Assigned:
        return self._assigned(self._log_joint(X), X)

    def components(self, X: np.ndarray) -> np.ndarray:
        """Each row's most probable one."""
        return self._log_joint(X).argmax(axis=1)

    def assign(self, scaled: np.ndarray, preparation: Preparation) -> Assigned:
        return self._assigned(-self.costs(scaled, preparation), self.completed(scaled, preparation))

    def costs(self, scaled: np.ndarray, preparation: Preparation) -> np.ndarray:
        """Minus the log of the joint density. Missing values drop out of it, unless a projection needs them all."""
        is_projected = self.projection is not None or preparation.projection is not None
        return -self._log_joint(self.completed(scaled.copy(), preparation) if is_projected else scaled)

    def sql_costs(self, rows: "SqlRows", preparation: Preparation) -> "list[Term]":
        if self.projection is not None or preparation.projection is not None:
            rows = self.sql_completed(rows, preparation)
        return self._sql_gaussians(rows if self.projection is None else rows.projected(self.projection))

    def _sql_gaussians(self, rows: "SqlRows") -> "list[Term]":
        fitted, (k, d) = self.parameters, self.parameters.means.shape
        if fitted.correlated:
            covariances = np.broadcast_to(fitted.covariances, (k, d, d))
            costs = map(rows.complete().correlated_gaussian, fitted.means, covariances)
        else:
            variances = np.broadcast_to(fitted.covariances.reshape(k, -1 if d else 0), (k, d))
            costs = map(rows.gaussian, fitted.means, variances, [fitted.number_weights] * k)
        return [cost - np.log(share) for cost, share in zip(costs, fitted.proportions, strict=True)]

    def moved(self, point: int, step: np.ndarray) -> Self:
        return replace(super().moved(point, step), means=with_row_moved(self.means, point, self._among_means(step)))

    def _among_means(self, step: np.ndarray) -> np.ndarray:
        """A vector of the clustered space in the space of the means."""
        return step if self.projection is None else np.array(self.projection.axes) @ step

    def is_sound(self, preparation: Preparation) -> bool:
        projection, k = self.projection, len(self.points)
        if not super().is_sound(preparation) or (projection and not projection.is_sound(preparation.width)):
            return False
        if len(self.proportions) != k or [len(mean) for mean in self.means] != [self._width(preparation)] * k:
            return False
        try:
            covariances = self.parameters.covariances
            spreads = np.linalg.eigvalsh(covariances) if self.parameters.correlated else covariances
        except (ValueError, np.linalg.LinAlgError):
            return False
        return bool(min(self.proportions) > 0 and spreads.min(initial=1) > 0)

    @cached_property
    def parameters(self) -> mixture.Mixture:
        return self._gaussians()

    def _width(self, preparation: Preparation) -> int:
        """Of the means."""
        return len(self.projection.axes) if self.projection else preparation.width

    def _gaussians(self) -> mixture.Mixture:
        means = np.array(self.means)
        k, d = means.shape
        shape = mixture.covariance_shape(self.covariance_type, k, d)
        return mixture.Mixture(
            self.covariance_type, np.array(self.proportions), means, np.reshape(self.covariances, shape)
        )

    def _log_joint(self, X: np.ndarray) -> np.ndarray:
        return mixture.log_joint(self.parameters, mixture.Data.of(X if self.projection is None else self.projection(X)))

    def _assigned(self, logs: np.ndarray, X: np.ndarray) -> Assigned:
        component = self.cheapest(-logs)
        groups, odds = self.group_array[component], np.exp(logs - logs.max(axis=1, keepdims=True))
        own = (odds * (self.group_array == groups[:, None])).sum(axis=1)
        return Assigned(groups, np.linalg.norm(X - self.point_array[component], axis=1), own / odds.sum(axis=1))
