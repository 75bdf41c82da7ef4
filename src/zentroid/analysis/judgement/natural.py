"""The groups that the data itself holds, if it holds any.

Two searches cover each other's blind spots. The density tree finds islands of any shape, but needs clear water between
them. A Gaussian mixture finds bells that touch, but tiles every other shape. So each island is divided along those
borders between its bells that run through a valley.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from zentroid.algorithms.neighbours import nearest_among, neighbours
from zentroid.analysis.judgement.bells import Bells, Moments, quadratic
from zentroid.analysis.judgement.borders import CLEAR, Borders
from zentroid.analysis.judgement.graph import crossing_share
from zentroid.analysis.judgement.islands import NEIGHBOURS, islands
from zentroid.analysis.judgement.mixture import mixtures
from zentroid.analysis.judgement.partition import closed_up
from zentroid.analysis.judgement.tiling import mimics, taper_off
from zentroid.analysis.judgement.views import View, principal_view, telling_columns
from zentroid.blocks.chunks import map_chunks
from zentroid.metrics.agreement import cross_table

_FEWEST_ROWS = 12
_SMALLEST_BELL = 5
_SECOND_LOOK = 1.3  # a view that was picked for its humps has to clear this many times the threshold


@dataclass(frozen=True)
class Natural:
    labels: np.ndarray  # per point
    blocs: np.ndarray  # per point: the sets of groups that gaps part
    score: float  # of the clearest gap
    threshold: float
    method: str = "mixture"
    assign: Callable[[np.ndarray], np.ndarray] = lambda X: np.zeros(len(X), np.intp)
    crossing: float = 0.0  # share of the links between neighbours that lead into another group
    bell_counts: tuple[int, ...] = (1,)  # of the most probable mixtures, best first

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def is_separated(self) -> bool:
        return bool(self.blocs.any())


def find_natural(points: np.ndarray, rng: np.random.Generator) -> Natural:
    if len(points) < _FEWEST_ROWS or not np.ptp(points, axis=0).any():
        together = np.zeros(len(points), np.intp)
        return Natural(together, together, 0.0, _threshold(len(points)))
    natural = _seen_in(principal_view(points), points, rng)
    if not natural.is_separated and (view := telling_columns(points)):
        other = _seen_in(view, points, rng)
        if other.is_separated and other.score > _SECOND_LOOK * other.threshold:
            return other
    return natural


def _seen_in(view: View, points: np.ndarray, rng: np.random.Generator) -> Natural:
    Z = view(points)
    near, features, ranked = neighbours(Z, NEIGHBOURS), quadratic(Z), mixtures(Z, rng)
    land = islands(Z, near)
    bells = ranked[0].bells.of_at_least(min(_SMALLEST_BELL, len(Z) / 8)).polished(features, 5)
    bells = bells.only(np.unique(bells.labels(features)))
    in_bell = bells.labels(features)
    pieces, homes = _pieces(in_bell, land.labels)
    borders = Borders.between(Z, pieces, Bells.of(Moments.by_label(features, pieces), bells.likeness), homes)

    cut, deepest = borders.cut, float(borders.scores.max(initial=0))
    threshold = _threshold(len(Z)) if cut.any() else float(borders.hurdles.max(initial=_threshold(len(Z))))
    score = max(deepest, threshold * land.score**0.5)
    separated = land.labels.any() or deepest > threshold
    groups = borders.sets(cut)
    blocs = borders.sets(cut & (borders.scores > CLEAR)) if separated else np.zeros_like(groups)
    whole_bells = len(homes) == len(bells.counts)
    if whole_bells and not cut.all() and (not separated or taper_off(Z, bells)) and mimics(Z, bells, in_bell, rng):
        groups = np.arange(len(homes))

    labels, method = groups[pieces], "mixture"
    assign = partial(_by_bells, view, bells, groups)
    by_shore = _along_shores(labels, groups, homes, land.labels)
    tiled = not whole_bells or len(homes) > 2 * (groups.max() + 1)
    if tiled or crossing_share(near, by_shore) < crossing_share(near, labels) / 2:
        labels, method = by_shore, "density"
    bloc_of_group = np.zeros(groups.max() + 1, np.intp)
    bloc_of_group[groups] = blocs
    blocs = bloc_of_group[labels]
    if method == "density":
        labels = closed_up(labels)
        assign = partial(_by_neighbour, view, Z, labels)
    counts = tuple(mixture.k for mixture in ranked[:3])
    return Natural(labels, closed_up(blocs), score, threshold, method, assign, crossing_share(near, labels), counts)


def _threshold(rows: int) -> float:
    """What the deepest valley has to score. More rows offer chance more places for one."""
    return float(np.interp(np.log(rows), np.log([30, 200]), [2.1, 2.8]))


def _pieces(bells: np.ndarray, islands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's piece, and each piece's island. A bell that lies across a gap is cut; a mere fringe stays with it."""
    table = cross_table(bells, islands)
    own = (table >= np.maximum(table.sum(axis=1, keepdims=True) / 4, _SMALLEST_BELL)) | (table >= table.sum(axis=0) / 2)
    homes = np.where(own[bells, islands], islands, table.argmax(axis=1)[bells])
    codes, pieces = np.unique(bells * table.shape[1] + homes, return_inverse=True)
    return pieces, codes % table.shape[1]


def _along_shores(labels: np.ndarray, groups: np.ndarray, homes: np.ndarray, islands: np.ndarray) -> np.ndarray:
    """The labels, with every island that is one group taken as the density tree drew it."""
    shared = cross_table(homes, groups) > 0
    is_one = np.bincount(np.flatnonzero(shared.sum(axis=1) == 1), minlength=islands.max() + 1) > 0
    return np.where(is_one[islands], shared.argmax(axis=1).take(islands, mode="clip"), labels)


def _by_bells(view: View, bells: Bells, groups: np.ndarray, X: np.ndarray) -> np.ndarray:
    return groups[np.concatenate(map_chunks(lambda rows: bells.labels(quadratic(view(X[rows]))), len(X), 64))]


def _by_neighbour(view: View, Z: np.ndarray, labels: np.ndarray, X: np.ndarray) -> np.ndarray:
    return labels[nearest_among(view(X), Z).indices[:, 0]]
