"""From a table's columns to the space that is clustered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Feature:
    """One column's way: x, or sign(x) log(1 + |x| / log_offset), becomes (x - center) / scale * weight."""

    name: str
    missing_codes: tuple[float, ...] = ()
    log_offset: float | None = None
    center: float = 0.0
    scale: float = 1.0
    weight: float = 1.0
    yes_no: bool = False  # the table spells 1 and 0 as words

    def transformed(self, values: np.ndarray) -> np.ndarray:
        if self.log_offset is None:
            return values
        return np.copysign(np.log(np.abs(values) + self.log_offset) - np.log(self.log_offset), values)


@dataclass(frozen=True)
class Projection:
    """Principal components: (scaled - origin) @ axes.T."""

    origin: tuple[float, ...]
    axes: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Preparation:
    features: tuple[Feature, ...]
    projection: Projection | None = None

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Rows in original units after logs, scaling and column weights; gaps stay NaN."""
        centers, factors = self._affine
        scaled = np.subtract(values, centers, order="C")
        for j, feature in enumerate(self.features):
            if feature.log_offset is not None:
                scaled[:, j] = feature.transformed(values[:, j]) - centers[j]
        scaled *= factors
        return scaled

    def projected(self, scaled: np.ndarray) -> np.ndarray:
        if self.projection is None:
            return scaled
        return (scaled - self.projection.origin) @ np.transpose(self.projection.axes)

    def unprojected(self, points: np.ndarray) -> np.ndarray:
        """Points of the clustered space as scaled columns. A row is nearest to the same point in both."""
        if self.projection is None:
            return points
        return points @ np.array(self.projection.axes) + self.projection.origin

    @cached_property
    def _affine(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([f.center for f in self.features]), np.array([f.weight / f.scale for f in self.features])
