"""The M step for categories.

An unordered category has free probabilities in each component. A rating follows the adjacent-category logit model
(Goodman 1979): all components share one shape, and each tilts it towards the low or the high end by one slope.
"""

from functools import lru_cache

import numpy as np

from zentroid.algorithms.mixture.records import Prior, level_freedom
from zentroid.kernels.mixture import fit_slopes
from zentroid.kernels.mixture_gaussian import EMPTY

UNSEEN = 1e-15  # the probability of a level that no row has; it is the same in all components, and so decides nothing
_MOST_SHRINKAGE = 0.9  # with full shrinkage, EM could never again find a difference


class Layout:
    """Where each category lies among all levels in turn."""

    def __init__(self, levels: tuple[int, ...], ratings: tuple[int, ...]) -> None:
        self.counts, self.ratings = np.array(levels, np.intp), np.array(ratings, np.intp)
        self.firsts = self.counts.cumsum() - self.counts
        self.ranks = np.arange(sum(levels)) - self.firsts.repeat(self.counts)
        self.is_rating = np.isin(np.arange(len(levels)), ratings)
        self.freedom = level_freedom(levels, ratings)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """One for each category, along the last axis."""
        return np.add.reduceat(values, self.firsts, axis=-1)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each category's value at each of its levels."""
        return values.repeat(self.counts, axis=-1)

    def shares(self, values: np.ndarray) -> np.ndarray:
        return values / self.spread(self.sums(values))


layout_of = lru_cache(64)(Layout)


def level_probabilities(
    counts: np.ndarray, levels: tuple[int, ...], ratings: tuple[int, ...], prior: Prior
) -> np.ndarray:
    """From the (k, all levels) counts."""
    layout = layout_of(levels, ratings)
    overall, sizes = layout.shares(counts.sum(axis=0) + EMPTY), layout.sums(counts) + EMPTY
    added = np.full(len(levels), prior.level_rows + EMPTY)
    if prior.james_stein:
        shrunk = np.minimum(_chance_share(counts, sizes, overall, layout), _MOST_SHRINKAGE)
        added += sizes.sum(axis=0) / len(counts) * shrunk / (1 - shrunk)
    rows = layout.spread(sizes + added)
    probabilities = np.ascontiguousarray((counts + layout.spread(added) * overall) / rows)
    if ratings:
        targets, probabilities = probabilities, np.where(layout.spread(layout.is_rating), overall, probabilities)
        fit_slopes(targets, rows, layout.firsts[layout.ratings], layout.counts[layout.ratings], probabilities)
    return np.maximum(probabilities, UNSEEN)


def chance_share(counts: np.ndarray, layout: Layout) -> np.ndarray:
    """For each category, how much of the difference between the components chance would give, from 0 to 1.

    This is the factor of James and Stein (1961): degrees of freedom over the chi-squared statistic.
    """
    return _chance_share(counts, layout.sums(counts) + EMPTY, layout.shares(counts.sum(axis=0) + EMPTY), layout)


def _chance_share(counts: np.ndarray, sizes: np.ndarray, overall: np.ndarray, layout: Layout) -> np.ndarray:
    expected = layout.spread(sizes) * overall
    chi_squared = layout.sums(((counts - expected) ** 2 / expected).sum(axis=0))
    if layout.ratings.size:  # only the mean ranks count
        ranks = layout.ranks - layout.spread(layout.sums(overall * layout.ranks))
        trend = (layout.sums(counts * ranks) ** 2 / sizes).sum(axis=0) / (layout.sums(overall * ranks**2) + EMPTY)
        chi_squared = np.where(layout.is_rating, trend, chi_squared)
    freedom = layout.freedom * (len(counts) - 1)
    return freedom / np.maximum(chi_squared, freedom + EMPTY)
