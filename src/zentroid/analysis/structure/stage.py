"""The structure stage: the search for density valleys, and a home for the methods' fits."""

from dataclasses import dataclass, field, replace
from functools import partial

from zentroid.analysis.structure.classes import find_latent
from zentroid.analysis.structure.discovery import find_natural
from zentroid.analysis.structure.natural import Natural
from zentroid.methods.base import Clustering, Method
from zentroid.methods.bootstrap import STABLE, bootstrap
from zentroid.methods.data import FEW_DIMENSIONS, Data
from zentroid.methods.mixture import GaussianMixture
from zentroid.methods.path import Path

HANDFUL = 8  # groups

_REFITS = 6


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
    if data.has_categories:
        return Structure(data, find_latent(data))
    natural = find_natural(data.sample.values, data.rng("natural"))
    return Structure(data, replace(natural, dissolves=_dissolves(natural, data)))


def _dissolves(natural: Natural, data: Data) -> bool:
    """Columns of few values leave many valleys in a table, and a mixture then stops at an arbitrary set of them."""
    if natural.k <= HANDFUL or natural.is_gaussian or natural.assigner is None or data.X.shape[1] <= FEW_DIMENSIONS:
        return False
    refit = partial(GaussianMixture().path(data, natural.guide).refit, Clustering(natural.labels, natural.assigner))
    jaccard = bootstrap(data.sample, natural.labels, refit, _REFITS, data.rng("natural refits"))[0]
    return bool(jaccard[natural.labels].mean() < STABLE)
