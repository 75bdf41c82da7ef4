"""The distance that a method works in, with the scales that let new rows be measured like the fitted ones."""

import math
from typing import Self

import msgspec
import numpy as np

from zentroid.algorithms.neighbours import Neighbours, nearest_among
from zentroid.algorithms.spaces import spaces_of
from zentroid.errors import InputError
from zentroid.model.preparation import Matrix, Preparation, as_matrix

# These bring their own scale for each column, so that principal components would not be what they measure.
SELF_SCALING = ("gower", "haversine", "seuclidean", "mahalanobis")

_EARTH_RADIUS = 6371.0088  # km


class Metric(msgspec.Struct, frozen=True, omit_defaults=True):
    """The distance between two rows is `unit` times that between their `points` under `base`, a name of SciPy's."""

    name: str = "euclidean"
    factors: tuple[float, ...] | None = None  # per coordinate
    axes: Matrix | None = None  # a linear map, for Mahalanobis' distance

    @classmethod
    def of(cls, name: str | None, X: np.ndarray, preparation: Preparation | None) -> Self:
        """For these rows of the clustered space. Without a name: Gower's among categories, and else Euclidean."""
        has_categories = preparation is not None and preparation.has_categories
        match name := name or ("gower" if has_categories else "euclidean"):
            case "gower":
                return cls(name, tuple(_gower_factors(X, preparation).tolist()))
            case "haversine":
                _require_degrees(X)
                return cls(name, (math.pi / 180,) * 2)
            case "seuclidean":
                return cls(name, tuple(_reciprocal(X.std(axis=0, ddof=1)).tolist()))
            case "mahalanobis":
                variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
                real = variances > 1e-12 * variances.max()
                return cls(name, axes=as_matrix((axes[:, real] / np.sqrt(variances[real])).T))
        return cls(name)

    @property
    def base(self) -> str:
        return {"gower": "cityblock", "seuclidean": "euclidean", "mahalanobis": "euclidean"}.get(self.name, self.name)

    @property
    def unit(self) -> float:
        return _EARTH_RADIUS if self.name == "haversine" else 1.0

    @property
    def is_euclidean(self) -> bool:
        return self.name == "euclidean"

    def points(self, X: np.ndarray) -> np.ndarray:
        if self.axes is not None:
            return X @ np.transpose(self.axes)
        return X if self.factors is None else X * self.factors

    def nearest(self, X: np.ndarray, others: np.ndarray) -> Neighbours:
        """Per row, the position of the nearest of the others, and its distance."""
        found = nearest_among(self.points(X), self.points(others), 1, self.base)
        return Neighbours(found.indices[:, 0], found.distances[:, 0] * self.unit)

    def table(self, X: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From each row to each of the others."""
        rows, columns = spaces_of(self.points(X), self.points(others), self.base)
        return rows.distances_to(columns)[:, : len(others)] * self.unit

    def is_sound(self, width: int) -> bool:
        return all(len(row) == width for row in (*filter(None, [self.factors]), *(self.axes or ()))) and self.axes != ()


def _gower_factors(X: np.ndarray, preparation: Preparation | None) -> np.ndarray:
    """Gower (1971) takes the weighted mean over the columns of each difference as a share of the column's range.

    That is a weighted Manhattan distance, in which two levels of a category differ in two of its coordinates.
    """
    if preparation is None:
        return _reciprocal(np.ptp(X, axis=0)) / X.shape[1]
    weights = np.array([variable.weight / min(variable.width, 2) for variable in preparation.variables])
    total = sum(variable.weight for variable in preparation.variables)
    return _reciprocal(np.ptp(X, axis=0)) * weights[preparation.owners] / total


def _reciprocal(scales: np.ndarray) -> np.ndarray:
    return 1 / np.where(scales > 0, scales, 1)


def _require_degrees(X: np.ndarray) -> None:
    if X.shape[1] != 2 or np.any(np.abs(X).max(axis=0) > [90, 360]):
        raise InputError(
            "--metric haversine needs two columns in degrees, latitude and then longitude. Name them with --columns."
        )
