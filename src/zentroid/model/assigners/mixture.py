"""Assignment to the most probable component of a mixture."""

from typing import ClassVar

import numpy as np

from zentroid.model.assigners.base import Assigned, Assigner
from zentroid.model.preparation import Matrix, Projection


class Mixture(Assigner, frozen=True, kw_only=True, tag="mixture"):
    """A point per Gaussian component. A group is one component or several."""

    weights: tuple[float, ...]
    means: Matrix
    covariances: tuple[Matrix, ...]
    projection: Projection | None = None  # from the clustered space to that of the means

    gives_probabilities: ClassVar[bool] = True

    def nearest(self, X: np.ndarray) -> Assigned:
        logs = self._log_joint(X if self.projection is None else self.projection(X))
        component = logs.argmax(axis=1)
        groups, odds = self.group_array[component], np.exp(logs - logs.max(axis=1, keepdims=True))
        own = (odds * (self.group_array == groups[:, None])).sum(axis=1)
        return Assigned(groups, np.linalg.norm(X - self.point_array[component], axis=1), own / odds.sum(axis=1))

    def _log_joint(self, Z: np.ndarray) -> np.ndarray:
        factors = np.linalg.inv(np.linalg.cholesky(self.covariances))
        squares = [(((Z - mean) @ factor.T) ** 2).sum(axis=1) for mean, factor in zip(self.means, factors, strict=True)]
        return np.log(self.weights) + np.linalg.slogdet(factors)[1] - np.transpose(squares) / 2
