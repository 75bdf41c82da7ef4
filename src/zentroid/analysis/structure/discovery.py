"""The search for natural groups.

Two searches cover each other's blind spots. The density tree finds islands of any shape, but needs clear water between
them. A Gaussian mixture finds bells that touch, but tiles every other shape. So each island is divided along those
borders between its bells that run through a valley.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from zentroid.algorithms.bells import Bells, Moments, quadratic
from zentroid.algorithms.graph import crossing_share
from zentroid.algorithms.neighbours import nearest_among, neighbours
from zentroid.algorithms.views import (
    DIRECTIONS,
    FEW_DIRECTIONS,
    MOST_DIRECTIONS,
    View,
    flattest_columns,
    principal_view,
)
from zentroid.analysis.structure.borders import CLEAR, Borders
from zentroid.analysis.structure.islands import NEIGHBOURS, islands
from zentroid.analysis.structure.mixture import Mixture, mixtures
from zentroid.analysis.structure.natural import Natural
from zentroid.analysis.structure.necks import cut_at_necks, neck
from zentroid.analysis.structure.tiling import mimics, taper_off
from zentroid.analysis.structure.valley import DEEP, SHALLOW, valley
from zentroid.blocks.chunks import map_chunks
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import closed_up

_FEWEST_ROWS = 8
_SMALLEST_BELL = 5
_NEARLY_AS_PROBABLE = 0.1  # log probability per row
_FAR_FROM_ONE = 0.25  # likewise
_ALIKE = 64
_NESTED = 0.9  # of the rows
_CONFIRMED, _PER_DOUBLING = 1.5, 0.4  # the score asked of three tiles in all, and what twice the tiles add
_NECK_BONUS = 0.5  # a neck is scored against a stricter depth than a valley
_COARSER, _FEW_COLUMNS = 1.3, 2.2  # times the threshold: what is found only on a further try has to be clearer


def find_natural(points: np.ndarray, rng: np.random.Generator) -> Natural:
    if len(points) < _FEWEST_ROWS or not np.ptp(points, axis=0).any():
        return Natural.none(len(points), 0.0, _threshold(*points.shape))
    flattest, telling = flattest_columns(points)
    view = principal_view(points, flattest.axes[:, : min(telling, 2)])
    search = _Search(view, points, rng, flattest(points) if points.shape[1] > FEW_DIRECTIONS else None)
    best = search.mixtures[0]
    if best.k > 2 * DIRECTIONS and best.bells.likeness >= _ALIKE and points.shape[1] > DIRECTIONS:
        # So many like groups span more directions than were taken, and overlap in those.
        search = _Search(principal_view(points, flattest.axes[:, :0], MOST_DIRECTIONS), points, rng)
    natural = search.groups(search.mixtures[0])
    if natural.is_separated:
        return natural
    others = [(search.groups(mixture), _COARSER) for mixture in search.coarser()]
    if telling and points.shape[1] > FEW_DIRECTIONS:
        search = _Search(View(flattest.origin, flattest.axes[:, :telling]), points, rng)
        others.append((search.groups(search.mixtures[0]), _FEW_COLUMNS))
    clear = [other for other, bar in others if other.score > bar * other.threshold]
    return _within(natural, max(clear, key=lambda other: other.score)) if clear else natural


def _within(finer: Natural, parted: Natural) -> Natural:
    """The finer groups with the gaps of the others, if they respect those gaps."""
    table = cross_table(finer.labels, parted.blocs)
    blocs = table.argmax(axis=1)
    if finer.k <= parted.k or table.max(axis=1).sum() < _NESTED * table.sum() or len(set(blocs)) < table.shape[1]:
        return parted
    return replace(finer, blocs=blocs[finer.labels], score=parted.score, threshold=parted.threshold)


class _Search:
    def __init__(
        self, view: View, points: np.ndarray, rng: np.random.Generator, hint: np.ndarray | None = None
    ) -> None:
        self.view, self.Z, self.rng = view, view(points), rng
        self.near, self.features = neighbours(self.Z, NEIGHBOURS), quadratic(self.Z)
        self.mixtures = mixtures(self.Z, rng, hint)
        self.islands = cut_at_necks(self.Z, self.near, islands(self.Z, self.near))

    def coarser(self) -> list[Mixture]:
        """Nearly as probable mixtures of fewer bells: a valley between flat groups can be lost among their tiles."""
        best = self.mixtures[0]
        lowest = best.score - _NEARLY_AS_PROBABLE * len(self.Z)
        return [mixture for mixture in self.mixtures if 1 < mixture.k < best.k and mixture.score > lowest][-6:]

    def groups(self, mixture: Mixture) -> Natural:
        Z, counts = self.Z, tuple(other.k for other in self.mixtures[:3])
        bells = mixture.bells.of_at_least(min(_SMALLEST_BELL, max(3, len(Z) / 8))).polished(self.features, 5)
        bells = bells.only(np.unique(bells.labels(self.features)))
        pieces, homes = self._pieces(bells.labels(self.features))
        of_pieces = Bells.of(Moments.by_label(self.features, pieces), bells.likeness)
        borders = self._confirmed(Borders.between(Z, pieces, of_pieces, homes), pieces)

        threshold = _threshold(*Z.shape)
        score = max(borders.deepest, threshold * self.islands.score**0.5)
        separated = shape_is_known = score > threshold
        groups, parted = borders.sets(borders.cut), borders.sets(borders.cut & (borders.scores > CLEAR))
        if not (separated and borders.cut.all()):
            tapering = len(homes) == len(bells.counts) and taper_off(Z, bells, strictly=separated)
            if tapering and (separated or self._is_far_from_one_bell(mixture)) and mimics(Z, bells, self.rng):
                groups, shape_is_known = np.arange(len(homes)), True
            elif not (separated or tapering):
                groups = parted
        if not groups.any():
            return Natural.none(len(Z), score, threshold, counts)

        labels, method, assign = self._drawn(bells, pieces, homes, groups)
        return Natural(
            labels=closed_up(labels),
            blocs=closed_up(cross_table(groups, parted * separated).argmax(axis=1)[labels]),
            score=score,
            threshold=threshold,
            method=method if shape_is_known else "kmeans",
            assign=assign,
            mixture=(self.view, bells, groups) if method == "mixture" else None,
            near=self.near,
            bell_counts=counts,
        )

    def _drawn(
        self, bells: Bells, pieces: np.ndarray, homes: np.ndarray, groups: np.ndarray
    ) -> tuple[np.ndarray, str, Callable[[np.ndarray], np.ndarray]]:
        """The bells draw the groups' outlines, unless they are mere tiles or the islands' shores are cleaner."""
        labels = groups[pieces]
        by_shore = _along_shores(labels, groups, homes, self.islands.labels)
        tiled = len(homes) > min(len(bells.counts), 2 * (groups.max() + 1))
        if tiled or self._is_cleaner(by_shore, labels):
            return by_shore, "density", partial(_by_neighbour, self.view, self.Z, closed_up(by_shore))
        return labels, "mixture", partial(_by_bells, self.view, bells, groups)

    def _pieces(self, bells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's piece, and each piece's island. A bell that lies across a gap is cut; its mere fringe is not."""
        land = self.islands.labels
        table = cross_table(bells, land)
        own = table >= table.sum(axis=0) / 2
        main = table.argmax(axis=1)[bells]
        if self._is_cleaner(land, main):
            own |= table >= np.maximum(table.sum(axis=1, keepdims=True) / 4, _SMALLEST_BELL)
        codes, pieces = np.unique(bells * table.shape[1] + np.where(own[bells, land], land, main), return_inverse=True)
        return pieces, codes % table.shape[1]

    def _is_far_from_one_bell(self, mixture: Mixture) -> bool:
        """Further than skew or long tails would take it."""
        single = next(other for other in self.mixtures if other.k == 1)
        return mixture.score - single.score > _FAR_FROM_ONE * max(len(self.Z), 100)

    def _is_cleaner(self, labels: np.ndarray, others: np.ndarray) -> bool:
        return crossing_share(self.near, labels) < crossing_share(self.near, others) / 2

    def _confirmed(self, borders: Borders, pieces: np.ndarray) -> Borders:
        """A valley between two tiles may be filled by a third. So it has to show between the whole groups as well."""
        while True:
            groups = borders.sets(borders.cut)
            tiles = np.bincount(groups)[groups[borders.ends]].sum(axis=1)
            doubted = np.flatnonzero(borders.cut & (tiles > 2))
            scores = np.array([self._gap(*(groups[pieces] == groups[end] for end in borders.ends[i])) for i in doubted])
            spare = scores - _CONFIRMED - _PER_DOUBLING * np.sqrt(self.Z.shape[1]) * np.log2(tiles[doubted] / 3)
            if np.all(spare > 0):
                return borders.capped(doubted, scores)
            borders = borders.without(doubted[spare.argmin()])

    def _gap(self, first: np.ndarray, second: np.ndarray) -> float:
        a, b = self.Z[first], self.Z[second]
        offsets = np.concatenate([a - a.mean(axis=0), b - b.mean(axis=0)])
        covariance = offsets.T @ offsets / len(offsets) + 1e-9 * np.eye(a.shape[1])
        if a.shape[1] > FEW_DIRECTIONS:  # among many directions, a real table nearly always has one with a slight dip
            return valley(a, b, covariance, len(offsets), DEEP)
        return max(valley(a, b, covariance, len(offsets), SHALLOW), neck(self.near, first, second) + _NECK_BONUS)


def _threshold(rows: int, directions: int) -> float:
    """What the deepest valley has to score. More rows and more directions offer chance more places for one."""
    return float(np.interp(np.log(rows), np.log([12, 60]), [2.2, 2.6 if directions <= FEW_DIRECTIONS else 2.9]))


def _along_shores(labels: np.ndarray, groups: np.ndarray, homes: np.ndarray, islands: np.ndarray) -> np.ndarray:
    """The labels, with every island that is one group taken as the density tree drew it."""
    shared = cross_table(homes, groups) > 0
    is_one = np.bincount(np.flatnonzero(shared.sum(axis=1) == 1), minlength=islands.max() + 1) > 0
    return np.where(is_one[islands], shared.argmax(axis=1).take(islands, mode="clip"), labels)


def _by_bells(view: View, bells: Bells, groups: np.ndarray, X: np.ndarray) -> np.ndarray:
    return groups[np.concatenate(map_chunks(lambda rows: bells.labels(quadratic(view(X[rows]))), len(X), 64))]


def _by_neighbour(view: View, Z: np.ndarray, labels: np.ndarray, X: np.ndarray) -> np.ndarray:
    return labels[nearest_among(view(X), Z).indices[:, 0]]
