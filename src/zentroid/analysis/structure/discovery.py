"""The search for natural groups.

Candidates divide the rows too finely: the components of Gaussian mixtures, and in few dimensions also the basins of the
density's modes. Each is merged until only density valleys part its groups, and one of them is chosen.
"""

from dataclasses import replace

import numpy as np

from zentroid.algorithms import mixture
from zentroid.algorithms.valleys import AlongDiscriminant, AlongLinks, crossing_share, merge, mode_basins
from zentroid.analysis.structure.components import Mixtures
from zentroid.analysis.structure.natural import Natural
from zentroid.methods.data import FEW_DIMENSIONS
from zentroid.methods.density import DenseRegions
from zentroid.methods.mixture import GaussianMixture, grouped, merged_at_valleys, occupied
from zentroid.methods.reduction import Reduced
from zentroid.metrics.agreement import cross_table
from zentroid.metrics.partition import agreement

_PER_GROUP = 1.3  # components; with more, they are tiles of shapes that no Gaussian fits
_CLEAR_GAIN, _MOST_CROSSING = 0.5, 6  # per row, and components
_STREAKS = 20  # the elongation of thin groups that cross; the tiles of a skewed cloud have about 2
_UNPROVEN = 2  # further borders between components that are accepted without a valley


def find_natural(X: np.ndarray, rng: np.random.Generator) -> Natural:
    """Among rows in the clustered space that are independent observations."""
    reduced, none = Reduced.of(X, rng), np.zeros(len(X), np.intp)
    rows, dimensions = reduced.points.shape
    natural = Natural(none, none, 0.0, AlongDiscriminant.of(reduced.points, none).threshold)
    if rows < 2 * AlongDiscriminant.FEWEST_ROWS or not np.ptp(X, axis=0).any():
        return natural
    mixtures = Mixtures.of(reduced.points, rng)
    best = mixtures.best.mixture
    if mixtures.candidates:
        natural = _merged_components(natural, mixtures, reduced, X)
    if 1 < dimensions <= FEW_DIMENSIONS:
        dense = _dense_regions(reduced)
        natural = dense if dense.is_separated and not _improves(natural, dense, best.k) else natural
    if _are_groups(mixtures, natural):
        fine = _drawn(natural, best, np.arange(best.k), reduced, X)
        regions = cross_table(fine.labels, natural.regions).argmax(axis=1)
        is_clear = natural.method == DenseRegions.name
        if natural.nests_with(fine.labels) if is_clear else len(set(regions)) == natural.parts:
            natural = replace(fine, regions=regions[fine.labels], is_gaussian=mixtures.is_gaussian)
    return replace(natural, component_counts=tuple(dict.fromkeys(fit.mixture.k for fit in mixtures.fits))[:3])


def _merged_components(none: Natural, mixtures: Mixtures, reduced: Reduced, X: np.ndarray) -> Natural:
    """If most of the best mixtures keep a valley: the one whose groups agree best with those of the others.

    Any one of them depends on its local optimum and on close calls, and would change with a few rows.
    """
    candidates = [occupied(fitted, reduced.points) for fitted in mixtures.candidates]
    merged = [merged_at_valleys(reduced, components) for _, components in candidates]
    scored = replace(none, score=sorted(each.score for each in merged)[(len(merged) - 1) // 2])
    if scored.score <= scored.threshold:
        return scored
    parted = {i: each.groups[candidates[i][1]] for i, each in enumerate(merged) if each.k > 1}
    chosen = max(parted, key=lambda i: sum(agreement(parted[i], other) for other in parted.values()))
    natural = _drawn(scored, candidates[chosen][0], merged[chosen].groups, reduced, X)
    return replace(natural, regions=natural.labels)


def _are_groups(mixtures: Mixtures, natural: Natural) -> bool:
    """Whether the best mixture's components are groups even where they touch or cross, with no valley between them.

    Components with covariances of their own also fit one skewed cloud well, so without any valley they need more.
    """
    best = mixtures.best.mixture
    touch = natural.k <= best.k <= _PER_GROUP * natural.k + _UNPROVEN and mixtures.is_gaussian
    if best.covariance_type == "tied" or natural.is_separated:
        return touch
    cross = best.k <= _MOST_CROSSING and mixtures.elongation > _STREAKS
    return best.means.shape[1] == 2 and mixtures.gain > _CLEAR_GAIN and (touch or cross)


def _dense_regions(reduced: Reduced) -> Natural:
    test, basins = AlongLinks(reduced.points, reduced.near), mode_basins(reduced.near)
    merged = merge(reduced.points, reduced.near, basins, test, test.threshold)
    labels = merged.groups[basins]
    crossing = crossing_share(reduced.near, labels)
    return Natural(labels, labels, merged.score, test.threshold, DenseRegions.name, crossing=crossing)


def _improves(merged: Natural, dense: Natural, components: int) -> bool:
    """Whether the mixture's groups are about one component each, and are the dense regions or divide them further."""
    is_alike = merged.k == dense.k and dense.nests_with(merged.labels)
    return merged.k <= components < _PER_GROUP * merged.k and (is_alike or dense.is_divided_by(merged.labels))


def _drawn(natural: Natural, fitted: mixture.Mixture, groups: np.ndarray, reduced: Reduced, X: np.ndarray) -> Natural:
    """With the groups that a mixture's components make up."""
    clustering = grouped(fitted, groups, reduced, X)
    labels, crossing = clustering.labels, crossing_share(reduced.near, clustering.labels)
    return replace(natural, labels=labels, method=GaussianMixture.name, assigner=clustering.assigner, crossing=crossing)
