"""Two classes, or two stretches of one continuous trait? A likelihood ratio test for each border.

BIC cannot tell: a trait makes answers depend on each other, and more classes always describe that better. So the rows
of two neighbouring classes get a latent trait model (Bock 1972) twice, with a free distribution of the trait and with a
unimodal one. Only a density valley between the classes lets the first fit much better.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.mixture.data import Data
from zentroid.algorithms.mixture.em import em, from_labels
from zentroid.algorithms.mixture.expectation import responsibilities, statistics
from zentroid.algorithms.mixture.latent.preparation import bin_edges, binned
from zentroid.algorithms.mixture.levels import layout_of
from zentroid.algorithms.mixture.records import Mixture, Prior
from zentroid.blocks.threads import map_threads

_NODES = np.linspace(-2.5, 2.5, 15)  # the trait's values; the two classes start at -1 and 1
_POWERS = _NODES ** np.arange(3)[:, None]
_SLOPE_RIDGE = 0.1
_STEPS = 30
# In a continuum the free distribution gains too: on many rows by the model's misfit, and on many columns by chance.
_GAIN_PER_ROW, _GAIN_PER_SLOPE = 0.006, 0.04
_LEAST_DIVERGENCE = 2.0


@dataclass(frozen=True)
class Border:
    """The test between two neighbouring components."""

    components: tuple[int, int]
    rows: float  # that were tested
    slopes: float  # of the trait model, each counted with its column's weight
    gain: float  # in log-likelihood, of the free distribution of the trait over the unimodal one
    trait_gain: float  # of the unimodal trait over two plain classes
    divergence: float  # symmetric Kullback-Leibler, without the two columns that differ most

    @property
    def evidence(self) -> float:
        """For a valley; 0 is none. Two columns that repeat each other always have one, and so do not count."""
        surplus = self.gain - _GAIN_PER_ROW * self.rows - _GAIN_PER_SLOPE * self.slopes
        return max(surplus, 0.0) if self.divergence > _LEAST_DIVERGENCE else 0.0

    @property
    def cuts_continuum(self) -> bool:
        """More speaks for one trait than for a valley. Classes that merely overlap show neither."""
        return self.trait_gain > self.evidence


def borders(data: Data, mixture: Mixture, column_weights: np.ndarray) -> list[Border]:
    """The k - 1 borders of the spanning tree that joins the components whose rows are confused most."""
    shares = responsibilities(mixture, data)
    labels, shares = shares.argmax(axis=1), shares + 1e-100
    sizes = data.weights @ shares
    confusion = shares.T * data.weights @ shares / np.sqrt(sizes[:, None] * sizes)
    joined, found = np.arange(mixture.k) == 0, []
    while not joined.all():  # Prim's algorithm
        a, b = divmod(int(np.where(joined[:, None] & ~joined, confusion, -1).argmax()), mixture.k)
        joined[b] = True
        found.append((min(a, b), max(a, b)))
    return map_threads(lambda pair: _border(data, labels, pair, column_weights), found)


def _border(data: Data, labels: np.ndarray, pair: tuple[int, int], column_weights: np.ndarray) -> Border:
    sides = [np.flatnonzero(labels == component) for component in pair]
    if not all(map(len, sides)):
        return Border(pair, 0.0, 0.0, 0.0, math.inf, 0.0)
    table = _as_categories(data.take(np.concatenate(sides)))
    two = from_labels(table, np.repeat([0, 1], list(map(len, sides))), 2, "diag", Prior(level_rows=2))
    logs = np.log(two.probabilities)
    terms = (two.probabilities[1] - two.probabilities[0]) * (logs[1] - logs[0])
    layout = layout_of(table.levels, ())
    divergence = float(np.sort(layout.sums(terms) * column_weights)[:-2].sum())
    rows, slopes = float(table.weights.sum()), float(layout.freedom @ column_weights)
    free, unimodal = _trait_likelihoods(table, two, column_weights)
    classes = em(table, replace(two, column_weights=column_weights), Prior(), _STEPS).log_likelihood
    return Border(pair, rows, slopes, max(free - unimodal, 0.0), unimodal - classes, divergence)


def _as_categories(data: Data) -> Data:
    """Numbers in bins, so that their shape says nothing about the trait's."""
    edges = [bin_edges(Distribution.of(values, data.weights)) for values in data.numbers.T]
    codes = np.column_stack([*map(binned, data.numbers.T, edges), data.codes])
    return Data.of(None, codes, [*(len(cuts) + 1 for cuts in edges), *data.levels], data.weights)


class _Trait(NamedTuple):
    """P(level | trait t) is proportional to exp(intercept + slope t), and t takes the nodes with these masses."""

    intercepts: np.ndarray
    slopes: np.ndarray
    masses: np.ndarray
    log_likelihood: float = -math.inf  # less the ridge penalty


def _trait_likelihoods(table: Data, two: Mixture, column_weights: np.ndarray) -> tuple[float, float]:
    """Under the free and the unimodal distribution, both started from two classes."""

    def fit(start: _Trait, unimodal: bool, steps: int = _STEPS) -> _Trait:
        return _fit_trait(table, column_weights, start, unimodal, steps)

    logs, (low, high) = np.log(two.probabilities), two.proportions
    line = logs.mean(axis=0), (logs[1] - logs[0]) / 2
    two_peaks = low * np.exp(-2 * (_NODES + 1) ** 2) + high * np.exp(-2 * (_NODES - 1) ** 2)
    free = fit(_Trait(*line, two_peaks), unimodal=False)
    rivals = [fit(_Trait(*line, np.exp(-((_NODES - high + low) ** 2) / 2)), unimodal=True)]
    if free.log_likelihood - rivals[0].log_likelihood > 1:
        # Evidence must not come from an unfinished rival.
        rivals = [fit(start, unimodal=True, steps=2 * _STEPS) for start in (rivals[0], free)]
        free = fit(free, unimodal=False)
    return free.log_likelihood, max(rival.log_likelihood for rival in rivals)


def _fit_trait(table: Data, column_weights: np.ndarray, start: _Trait, unimodal: bool, steps: int) -> _Trait:
    """EM with the nodes as components. Its M step is a Newton step for each level's line (Goodman 1979)."""
    layout, (intercepts, slopes, masses, _) = layout_of(table.levels, ()), start
    nothing = np.empty((len(_NODES), 0))
    for step in range(steps + 1):
        masses = unimodal_masses(masses) if unimodal else masses
        chances = layout.shares(np.exp(intercepts + _NODES[:, None] * slopes))
        model = Mixture("diag", masses / masses.sum(), nothing, nothing, table.levels, chances, column_weights)
        totals = statistics(model, table)
        if step == steps:
            break
        masses, counts = totals.sizes, totals.level_counts
        expected, first, second = _POWERS @ (layout.spread(layout.sums(counts)) * chances)
        observed = _POWERS[:2] @ counts
        lift, tilt = observed[0] - expected, observed[1] - first - _SLOPE_RIDGE * slopes
        expected, second = expected + 1e-3, second + _SLOPE_RIDGE
        moves = np.array([second * lift - first * tilt, expected * tilt - first * lift]) / (
            expected * second - first**2
        )
        moves /= np.maximum(np.abs(moves).sum(axis=0), 1)
        intercepts, slopes = intercepts + moves[0], slopes + moves[1]
    penalty = _SLOPE_RIDGE / 2 * layout.sums(slopes**2) @ column_weights
    return _Trait(intercepts, slopes, masses, totals.log_likelihood - float(penalty))


def unimodal_masses(counts: np.ndarray) -> np.ndarray:
    """The masses that rise and then fall, and make the counts most likely (Stout 2008)."""
    values = (counts + 1e-12).tolist()
    splits = zip(_rising_fits(values), reversed(_rising_fits(values[::-1])), strict=True)
    (_, rising), (_, falling) = max(splits, key=lambda split: split[0][0] + split[1][0])
    return np.array([total / count for total, count, _ in rising + falling[::-1] for _ in range(count)])


def _rising_fits(values: list[float]) -> list[tuple[float, list[tuple[float, int, float]]]]:
    """For each prefix, the log-likelihood and the pools of its isotonic regression by pooling adjacent violators."""
    pools: list[tuple[float, int, float]] = []  # sum, length, and the log-likelihood up to here
    fits = [(0.0, pools.copy())]
    for total in values:
        count = 1
        while pools and pools[-1][0] * count >= total * pools[-1][1]:
            total, count = total + pools[-1][0], count + pools.pop()[1]
        pools.append((total, count, (pools[-1][2] if pools else 0.0) + total * math.log(total / count)))
        fits.append((pools[-1][2], pools.copy()))
    return fits
