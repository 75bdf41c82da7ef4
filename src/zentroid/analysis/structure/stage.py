"""The structure stage: the search for density valleys, and a home for the methods' fits."""

from dataclasses import dataclass, field

import numpy as np

from zentroid.analysis.structure.discovery import find_natural
from zentroid.analysis.structure.natural import Natural
from zentroid.analysis.structure.ties import spread
from zentroid.methods.base import Guide, Method
from zentroid.methods.data import Data
from zentroid.methods.path import Path

_GRID = 2.0**-24  # of the widest column's spread; finer digits are rounding noise from units and offsets


@dataclass(frozen=True)
class Structure:
    data: Data
    natural: Natural  # among `data.sample`
    origin: np.ndarray
    unit: float
    _paths: dict[Method, Path] = field(default_factory=dict)

    def path(self, method: Method) -> Path:
        """The same one each time, so that another k or method repeats no fit."""
        if method not in self._paths:
            self._paths[method] = method.path(self.data, Guide(self.natural.labels, self.natural.is_separated))
        return self._paths[method]

    def placed(self, X: np.ndarray) -> np.ndarray:
        """Rows in the coordinates in which the search ran."""
        return _placed(X, self.origin, self.unit)


def find_structure(data: Data) -> Structure:
    origin = np.average(data.sample.values, axis=0)
    unit = float((data.sample.values - origin).std(axis=0).max()) or 1.0
    points = spread(_placed(data.sample.values, origin, unit), data.rng("ties"))
    natural = find_natural(points, data.rng("natural"))
    if natural.k > len(data.X):  # they part the spread copies of one row
        natural = Natural.none(len(points), 0.0, natural.threshold)
    return Structure(data, natural, origin, unit)


def _placed(X: np.ndarray, origin: np.ndarray, unit: float) -> np.ndarray:
    return np.round((X - origin) / (unit * _GRID)) * _GRID
