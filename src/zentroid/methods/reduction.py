"""The rows as the methods that estimate a density need them: without ties, and in few dimensions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from zentroid.algorithms.neighbours import Neighbours, neighbours
from zentroid.algorithms.pca import PrincipalAxes
from zentroid.algorithms.ties import spread
from zentroid.algorithms.valleys import NEIGHBOURS
from zentroid.model.preparation import Projection

_USUAL, MOST_DIMENSIONS = 15, 30
_COMPARABLE = 0.25  # of the first component's variance
_ROWS_PER_DIMENSION = 8
_GRID = 2.0**-24  # of the widest column's spread; finer digits are rounding noise from units and offsets


@dataclass(frozen=True)
class Reduced:
    points: np.ndarray
    projection: Projection  # takes any row of the clustered space to the points' coordinates

    @classmethod
    def of(cls, X: np.ndarray, rng: np.random.Generator, dimensions: int | None = None) -> Self:
        """On the leading principal components, where groups that lie apart show because they add variance."""
        origin, unit = X.mean(axis=0), float(X.std(axis=0).max()) or 1.0
        rows = spread(np.round((X - origin) / (unit * _GRID)) * _GRID, int(rng.integers(2**32)))
        principal = PrincipalAxes.of(rows, None)
        # Where the variances hardly fall, the leading components are no better than the next.
        strong = int(np.clip((principal.shares >= _COMPARABLE * principal.shares[0]).sum(), _USUAL, MOST_DIMENSIONS))
        wanted = dimensions or min(strong, max(2, len(X) // _ROWS_PER_DIMENSION))
        axes = principal.axes[: max(1, min(wanted, int((principal.shares > 1e-9).sum())))]
        return cls((rows - principal.origin) @ axes.T, Projection.of(origin + unit * principal.origin, axes / unit))

    @cached_property
    def near(self) -> Neighbours:
        return neighbours(self.points, NEIGHBOURS)
