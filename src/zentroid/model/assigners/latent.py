"""Assignment to the most probable latent class, from numbers and categories together."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.mixture.latent import CLIP
from zentroid.model.assigners.mixture import Mixture
from zentroid.model.coding import Coding
from zentroid.model.preparation import Matrix, Preparation, as_matrix

if TYPE_CHECKING:
    from zentroid.model.sql.rows import SqlRows
    from zentroid.model.sql.terms import Term


class LatentClasses(Mixture, frozen=True, kw_only=True, tag="latent"):
    """The means and covariances are those of the coding's numbers. Missing values drop out of the likelihood."""

    coding: Coding
    probabilities: Matrix  # per class, of all levels of all categories in turn

    @classmethod
    def of_classes(cls, fitted: mixture.Mixture, coding: Coding, X: np.ndarray, groups: np.ndarray) -> Self:
        """`X` holds some of the fitted rows in the clustered space, and `groups` each class's label."""
        fields = cls._fields(fitted, mixture.responsibilities(fitted, coding.data(X)), X, groups)
        return cls(**fields, coding=coding, probabilities=as_matrix(fitted.probabilities))

    @cached_property
    def parameters(self) -> mixture.Mixture:
        levels, ratings = self.coding.levels, self.coding.ratings
        return replace(self._gaussians(), levels=levels, probabilities=np.array(self.probabilities), ratings=ratings)

    def sql_costs(self, rows: "SqlRows", preparation: Preparation) -> "list[Term]":
        from zentroid.model.sql.rows import stepped

        numbers, categories = self.coding.numbers, self.coding.categories
        standardised = {number.position: number for number in numbers}

        def clipped(j: int, x: Any) -> Any:
            z = (x - standardised[j].mean) * (1 / standardised[j].sd)
            return (abs(z + CLIP) - abs(z - CLIP)) * 0.5

        def of_levels(probabilities: tuple[float, ...]) -> "Term":
            steps: dict[int, Any] = {}  # per coordinate: its edges, and the cost between them
            by_category = np.split(-np.log(probabilities), np.cumsum(self.coding.levels)[:-1])
            for category, costs in zip(categories, by_category, strict=True):
                one_hot = {category.position + level: ((0.0,), (0.0, cost)) for level, cost in enumerate(costs)}
                steps |= {category.position: (category.edges, costs)} if category.edges else one_hot
            return rows.summed(lambda j, x: stepped(x, *steps[j]), np.isin(np.arange(preparation.width), list(steps)))

        gaussians = self._sql_gaussians(rows.mapped(clipped, list(standardised)))
        return [cost + of_levels(levels) for cost, levels in zip(gaussians, self.probabilities, strict=True)]

    def is_sound(self, preparation: Preparation) -> bool:
        lengths = [len(row) for row in self.probabilities if min(row, default=1) > 0]
        is_coded = self.coding.is_sound(preparation.width) and lengths == [sum(self.coding.levels)] * len(self.points)
        return is_coded and self.projection is preparation.projection is None and super().is_sound(preparation)

    def _among_means(self, step: np.ndarray) -> np.ndarray:
        return np.array([step[number.position] / number.sd for number in self.coding.numbers])

    def _width(self, preparation: Preparation) -> int:
        return len(self.coding.numbers)

    def _log_joint(self, X: np.ndarray) -> np.ndarray:
        return mixture.log_joint(self.parameters, self.coding.data(X))
