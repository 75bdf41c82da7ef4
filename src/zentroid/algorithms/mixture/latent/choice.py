"""How many latent classes there are, and whether they are classes at all."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from zentroid.algorithms.mixture.expectation import statistics
from zentroid.algorithms.mixture.latent.continuum import Border, borders
from zentroid.algorithms.mixture.latent.fitting import Fitter
from zentroid.algorithms.mixture.levels import chance_share, layout_of
from zentroid.algorithms.mixture.records import Mixture
from zentroid.blocks.threads import map_threads

THRESHOLD = 3.0  # for the score; benchmarks/latent_verdict.py derives it from tables without classes
_PARAMETER_COST, _ENTROPY_COST = 3, 2  # as in AIC3 and in ICL
_PATIENCE = 2  # the path ends this many classes past the best
_MOST_SEGMENTS = 8
_FEWEST_ROWS = 5  # in a class or a segment, and these shares of all rows
_SMALLEST_CLASS, _SMALLEST_SEGMENT = 0.01, 0.05
_LARGEST_MERGED = 0.6  # a group that holds more of the rows is of little use, so its parts stay apart


@dataclass(frozen=True)
class PathPoint:
    """The fit with k classes to the sample, with redundant columns weighed down."""

    k: int
    log_likelihood: float
    parameters: float  # effective ones: a category counts as far as its differences exceed chance
    entropy: float  # without the column weights, which blur even clear classes
    smallest: float  # class, as a share of the rows

    @property
    def criterion(self) -> float:
        """Lower is better. The entropy charges for classes that overlap, as in ICL (Biernacki et al. 2000)."""
        return -2 * self.log_likelihood + _PARAMETER_COST * self.parameters + _ENTROPY_COST * self.entropy


@dataclass(frozen=True, eq=False)
class Classes:
    """A row's group is `groups[most_probable(mixture, row)]`."""

    mixture: Mixture  # for the caller's columns and levels; the largest component comes first
    groups: np.ndarray  # of each component, from 0, the largest first
    borders: list[Border]  # between components; those within a group were merged across
    path: list[PathPoint]  # from k = 1 on; only the given k if there was one
    column_weights: np.ndarray  # by redundancy, the numbers first; they chose the classes, but the mixture has none
    threshold: float = THRESHOLD

    @property
    def k(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def score(self) -> float:
        """The borders' summed evidence over the root of their number, since each is one more chance of a false one."""
        return sum(border.evidence for border in self.borders) / max(len(self.borders), 1) ** 0.5

    @property
    def separated(self) -> bool:
        """True for classes with a density valley between at least some of them, False for segments of a continuum."""
        return self.score > self.threshold


def find_classes(fitter: Fitter, k: int | None = None, *, fewest: int = 2, most: int = 20) -> Classes:
    """Choose, fit and judge latent classes. Where there are none, cut the rows into at most 8 usable segments.

    A given `k` is kept, and only judged. Otherwise there are between `fewest` and `most` groups, as far as there are
    distinct rows.
    """
    if k is None:
        most = min(most, len(fitter.sample))
        found = _chosen(fitter, min(fewest, most), most)
    else:
        found = _judged(fitter, k, 0.0, [_point(fitter, k)])
    return replace(found, mixture=fitter.finished(found.mixture))


def _chosen(fitter: Fitter, fewest: int, most: int) -> Classes:
    """The criterion's best k, merged where it cuts a continuum. If that is not separated, the elbow of the path."""
    rows = fitter.sample.weights.sum()
    least_class, least_segment = (max(share, _FEWEST_ROWS / rows) for share in (_SMALLEST_CLASS, _SMALLEST_SEGMENT))
    opening = map_threads(partial(_point, fitter), range(1, min(max(_MOST_SEGMENTS, fewest), most) + 1))
    path, best = opening.copy(), _best(opening, fewest, least_class)
    found = _judged(fitter, best, least_class / 2, path)
    # In a continuum more classes always fit better, so only a sign of valleys is worth a longer path.
    while found.score > 0 and len(path) < min(best + _PATIENCE, most):
        path.append(_point(fitter, len(path) + 1))
        best = _best(path, fewest, least_class)
    if best != found.k:
        found = _judged(fitter, best, least_class / 2, path)
    if not found.separated:
        count = _segment_count(opening, fewest, best, least_segment)
        if count != best or fitter.shares(found.mixture).min() < least_segment:
            found = _judged(fitter, count, least_segment, path)
    if not found.separated:
        return found
    return replace(found, groups=_merged(found.borders, fitter.shares(found.mixture), fewest))


def _judged(fitter: Fitter, k: int, least: float, path: list[PathPoint]) -> Classes:
    mixture = fitter.polished(k, least)
    tests = borders(fitter.sample, mixture, fitter.column_weights)
    return Classes(mixture, np.arange(k), tests, path, fitter.arrangement.restored_columns(fitter.column_weights))


def _point(fitter: Fitter, k: int) -> PathPoint:
    fit = fitter.weighted(k)
    mixture, parameters = fit.mixture, fit.mixture.parameter_count
    if mixture.levels:
        layout = layout_of(mixture.levels, mixture.ratings)
        unused = chance_share(statistics(mixture, fitter.sample).level_counts, layout) * layout.freedom * (k - 1)
        parameters -= float(unused @ mixture.category_weights)
    entropy = statistics(replace(mixture, column_weights=None), fitter.sample).entropy
    return PathPoint(k, fit.log_likelihood, parameters, entropy, float(fitter.shares(mixture).min()))


def _best(path: list[PathPoint], fewest: int, least: float) -> int:
    usable = [point for point in path if point.k == fewest or (point.k > fewest and point.smallest >= least)]
    return min(usable, key=lambda point: point.criterion).k if usable else fewest


def _segment_count(path: list[PathPoint], fewest: int, best: int, least: float) -> int:
    """The elbow of the log-likelihood, where it lies highest above its chord, and never past the criterion's best."""
    slope = (path[-1].log_likelihood - path[0].log_likelihood) / max(len(path) - 1, 1)
    usable = [point for point in path[fewest - 1 : best] if point.smallest >= least]
    return max(usable, key=lambda point: point.log_likelihood - slope * point.k).k if usable else fewest


def _merged(tests: list[Border], shares: np.ndarray, fewest: int) -> np.ndarray:
    """Each component's group after merging across the borders that cut a continuum, the clearest first."""
    groups = np.arange(len(shares))
    for border in sorted(tests, key=lambda border: border.evidence - border.trait_gain):
        members = np.isin(groups, groups[list(border.components)])
        room = shares[members].sum() <= _LARGEST_MERGED and len(np.unique(groups)) > fewest
        if border.cuts_continuum and room:
            groups[members] = groups[members].min()
    return np.argsort(-np.bincount(groups, shares), kind="stable").argsort()[groups]
