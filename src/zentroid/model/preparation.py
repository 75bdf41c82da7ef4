"""From a table's columns to the space that is clustered.

A frame is read as `values`, a float per variable in original units. They are `scaled` into coordinates, and those are
`projected` if principal components are clustered.
"""

from functools import cached_property

import msgspec
import numpy as np
import polars as pl

from zentroid.model.row_scaling import RowScale, row_scaled
from zentroid.model.values import require_columns
from zentroid.model.variables import AnyVariable, Number
from zentroid.model.variables.levels import Nominal

Matrix = tuple[tuple[float, ...], ...]


def as_matrix(array: np.ndarray) -> Matrix:
    return tuple(map(tuple, array.tolist()))


class Projection(msgspec.Struct, frozen=True):
    """A linear map to fewer coordinates: (rows - origin) @ axes.T."""

    origin: tuple[float, ...]
    axes: Matrix

    @classmethod
    def of(cls, origin: np.ndarray, axes: np.ndarray) -> "Projection":
        return cls(tuple(origin.tolist()), as_matrix(axes))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.origin) @ np.transpose(self.axes)

    def is_sound(self, width: int) -> bool:
        return bool(self.axes) and all(len(row) == width for row in (self.origin, *self.axes))


class Preparation(msgspec.Struct, frozen=True, dict=True):
    variables: tuple[AnyVariable, ...]
    projection: Projection | None = None  # on orthonormal axes
    row_scale: RowScale | None = None  # applied to the numbers of each row before anything else

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def coordinate_names(self) -> list[str]:
        """Of the scaled coordinates, such as "age" and "region = north"."""
        return [name for variable in self.variables for name in variable.coordinate_names]

    @cached_property
    def owners(self) -> np.ndarray:
        """Per scaled coordinate, the position of its variable."""
        return np.repeat(np.arange(len(self.variables)), [variable.width for variable in self.variables])

    @cached_property
    def numeric(self) -> list[int]:
        """The positions of the numbers and ratings."""
        return [j for j, variable in enumerate(self.variables) if isinstance(variable, Number)]

    @cached_property
    def nominal(self) -> list[int]:
        """The positions of the categories and flags."""
        return [j for j, variable in enumerate(self.variables) if isinstance(variable, Nominal)]

    @cached_property
    def rates(self) -> list[tuple[int, Number, int]]:
        """Each rate with its position and that of its count, where the count is among the variables."""
        names = self.names
        numbers = [(j, v) for j, v in enumerate(self.variables) if isinstance(v, Number)]
        return [(j, v, names.index(v.rate_of)) for j, v in numbers if v.rate_of is not None and v.rate_of in names]

    @property
    def has_categories(self) -> bool:
        """Whether they are clustered as such. Principal components turn them into numbers."""
        return bool(self.nominal) and self.projection is None

    @property
    def width(self) -> int:
        """The number of coordinates in the clustered space."""
        return len(self.owners if self.projection is None else self.projection.axes)

    def read(self, frame: pl.DataFrame) -> np.ndarray:
        """The variables' values, column-major, with NaN where one is missing."""
        require_columns(frame.columns, self.names)
        values = np.empty((frame.height, len(self.variables)), order="F")
        for column, variable in zip(values.T, self.variables, strict=True):
            column[:] = variable.read(frame.get_column(variable.name))
        for j, rate, count in self.rates:
            np.copyto(values[:, j], rate.with_zeros.read(frame.get_column(rate.name)), where=values[:, count] > 0)
        return values

    def row_scaled(self, values: np.ndarray) -> np.ndarray:
        if self.row_scale is None:
            return values
        values = values.copy(order="F")
        values[:, self.numeric] = row_scaled(values[:, self.numeric], self.row_scale)
        return values

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """The values' coordinates after row scaling, logs, scaling and column weights. Missing values stay NaN."""
        columns = zip(self.variables, self.row_scaled(values).T, strict=True)
        terms = [term for variable, column in columns for term in variable.terms(column)]
        centers, factors = self._affine
        scaled = np.subtract(np.array(terms).T, centers, order="C")
        scaled *= factors
        return scaled

    def projected(self, scaled: np.ndarray) -> np.ndarray:
        return scaled if self.projection is None else self.projection(scaled)

    def unprojected(self, points: np.ndarray) -> np.ndarray:
        """Points of the clustered space as scaled coordinates. A row is nearest to the same point in both."""
        if self.projection is None:
            return points
        return points @ np.array(self.projection.axes) + self.projection.origin

    @cached_property
    def _affine(self) -> np.ndarray:
        return np.array([(v.center, v.weight / v.scale) for v in self.variables])[self.owners].T.copy()
