"""The structure stage: the search for density valleys, and a home for the methods' fits."""

from dataclasses import dataclass, field

from zentroid.analysis.structure.classes import find_latent
from zentroid.analysis.structure.discovery import find_natural
from zentroid.analysis.structure.natural import Natural
from zentroid.methods.base import Method
from zentroid.methods.data import Data
from zentroid.methods.path import Path


@dataclass(frozen=True)
class Structure:
    data: Data
    natural: Natural  # among `data.sample`
    _paths: dict[Method, Path] = field(default_factory=dict)

    def path(self, method: Method) -> Path:
        """The same one each time, so that another k or method repeats no fit."""
        if method not in self._paths:
            self._paths[method] = method.path(self.data, self.natural.guide)
        return self._paths[method]


def find_structure(data: Data) -> Structure:
    natural = find_latent(data) if data.has_categories else find_natural(data.sample.values, data.rng("natural"))
    return Structure(data, natural)
