"""The EM algorithm (Dempster, Laird and Rubin 1977): the one loop, for blocks in memory, on disk or on Dask."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from zentroid.algorithms.mixture.data import Block, Data
from zentroid.algorithms.mixture.expectation import Densities, Statistics
from zentroid.algorithms.mixture.levels import level_probabilities
from zentroid.algorithms.mixture.records import CovarianceType, Fit, Mixture, Prior
from zentroid.blocks.source import Blocks
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.mixture_gaussian import COUNT, EMPTY, estimate_gaussians

_RIDGE_ONLY = Prior()


def em(
    data: Data | Blocks[Block],
    start: Mixture,
    prior: Prior = _RIDGE_ONLY,
    max_iter: int = 100,
    tol: float = 1e-3,
    progress: Callable[[int, float], None] | None = None,
    before: float = -math.inf,
) -> Fit:
    """Iterate from `start` until the log-likelihood per row changes by less than `tol`, as scikit-learn does.

    The start settles the covariance type and the column weights. With `max_iter=0` it is only scored. Blocks of `Data`
    become the blocks for this loop by `blocks.derive(Block.of)`. `progress` is told each iteration's number and
    log-likelihood per row, and `before` is the last of these where an earlier fit is resumed. Raises LinAlgError if
    a covariance becomes singular, which a prior's ridge prevents.
    """
    blocks = data.blocks if isinstance(data, Data) else data
    mixture, history, converged = start, list[float](), False
    rows = sum(blocks.map(_weight))
    while len(history) < max_iter and not converged:
        stop_if_abandoned()
        first, *others = blocks.map(Densities(mixture).statistics)
        totals = sum(others, first)
        mixture = maximise(mixture, totals, prior)
        history.append(totals.log_likelihood / rows)
        converged = abs(history[-1] - before) < tol
        before = history[-1]
        if progress:
            progress(len(history), history[-1])
    log_likelihood, entropy = map(sum, zip(*blocks.map(Densities(mixture).score), strict=True))
    return Fit(mixture, log_likelihood, entropy, rows, history, converged)


def maximise(mixture: Mixture, totals: Statistics, prior: Prior = _RIDGE_ONLY) -> Mixture:
    """The M step: the next mixture, from the statistics that were taken under this one."""
    means, covariances = mixture.means, mixture.covariances
    if means.size:
        means, covariances = _gaussians(mixture, totals, prior)
    probabilities = mixture.probabilities
    if mixture.levels:
        probabilities = level_probabilities(totals.level_counts, mixture.levels, mixture.ratings, prior)
    sizes = totals.sizes + EMPTY
    proportions = sizes / sum(sizes.tolist())
    kind, levels, column_weights = mixture.covariance_type, mixture.levels, mixture.column_weights
    return Mixture(kind, proportions, means, covariances, levels, probabilities, column_weights, mixture.ratings)


def from_labels(
    data: Data,
    labels: np.ndarray,
    k: int,
    covariance_type: CovarianceType = "diag",
    prior: Prior = _RIDGE_ONLY,
    column_weights: np.ndarray | None = None,
) -> Mixture:
    """A start with one component for each label from 0 to k - 1. Rows with another label are left out."""
    return from_responsibilities(data, labels[:, None] == np.arange(k), covariance_type, prior, column_weights)


def from_responsibilities(
    data: Data,
    responsibilities: np.ndarray,
    covariance_type: CovarianceType = "diag",
    prior: Prior = _RIDGE_ONLY,
    column_weights: np.ndarray | None = None,
) -> Mixture:
    """A start by one M step from the (n, k) shares in which the rows belong to the components."""
    k, d = responsibilities.shape[1], data.numbers.shape[1]
    given = [responsibilities[part] for part in data.parts]

    def step(mixture: Mixture, prior: Prior) -> Mixture:
        first, *others = data.blocks.map(Densities(mixture).statistics, given)
        return maximise(mixture, sum(others, first), prior)

    even = np.ones((k, sum(data.levels)))
    origin, unit = np.zeros((k, d)), np.ones((k, d))
    mixture = Mixture("diag", np.ones(k), origin, unit, data.levels, even, column_weights, data.ratings)
    if d:
        # The first pass finds the means around which to sum. Missing values also need variances to be filled with.
        fills = covariance_type in ("full", "tied") and np.isnan(data.numbers).any()
        for _ in range(1 + fills):
            mixture = step(mixture, replace(prior, floor=max(prior.floor, math.sqrt(np.finfo(float).tiny))))
    return step(as_type(mixture, covariance_type), prior)


def as_type(mixture: Mixture, covariance_type: CovarianceType) -> Mixture:
    """A mixture with diagonal covariances, written or averaged as another type."""
    variances = mixture.covariances
    if covariance_type == "full":
        variances = variances[:, :, None] * np.eye(variances.shape[1])
    elif covariance_type == "tied":
        variances = np.diag((mixture.proportions[:, None] * variances).sum(axis=0))
    elif covariance_type == "spherical":
        variances = variances.sum(axis=1) / max(variances.shape[1], 1)
    return replace(mixture, covariance_type=covariance_type, covariances=variances)


def _weight(block: Block) -> float:
    return float(block.weights.sum())


def _gaussians(mixture: Mixture, totals: Statistics, prior: Prior) -> tuple[np.ndarray, np.ndarray]:
    before = np.array(mixture.means, np.float64, order="C")
    means, covariances = np.empty(before.shape), np.empty(totals.products.shape)
    settings = float(prior.pooled_rows), float(prior.ridge), float(prior.floor)
    estimate_gaussians(before, totals.moments, totals.products, *settings, means, covariances)
    if covariances.size == mixture.covariances.size:
        return means, covariances.reshape(mixture.covariances.shape)
    # One variance serves several: all columns of a component, or a single column in all components.
    rows = totals.moments[:, :, COUNT] * mixture.number_weights + EMPTY
    axis = 1 if mixture.covariance_type == "spherical" else 0
    return means, ((rows * covariances[:, :, 0]).sum(axis) / rows.sum(axis)).reshape(mixture.covariances.shape)
