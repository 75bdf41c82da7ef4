"""EM as the textbook has it, one row and one component at a time."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from zentroid.algorithms.mixture import Data


def table(seed, n=150, d=3, levels=(2, 4), k=3, missing=0.0, weighted=False):
    """Rows from k classes, and the class of each."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(n) % k
    numbers = rng.normal(0, 2, (k, d))[truth] + rng.normal(size=(n, d)) @ (np.eye(d) + rng.normal(0, 0.3, (d, d)))
    codes = np.zeros((n, len(levels)), int)
    for column, count in enumerate(levels):
        steps = rng.dirichlet(np.ones(count), k).cumsum(axis=1)[truth, :-1]
        codes[:, column] = (rng.random((n, 1)) > steps).sum(axis=1)
    numbers[rng.random(numbers.shape) < missing] = np.nan
    codes[rng.random(codes.shape) < missing] = -1
    return Data.of(numbers, codes, levels, rng.uniform(0, 2, n) if weighted else None), truth


def matrices(mixture):
    k, d = mixture.means.shape
    if mixture.correlated:
        return np.broadcast_to(mixture.covariances, (k, d, d))
    return mixture.covariances.reshape(k, -1, 1) * np.eye(d) if d else np.empty((k, 0, 0))


def log_joint(mixture, data):
    joint = np.tile(np.log(mixture.proportions), (len(data), 1))
    firsts = np.cumsum([0, *data.levels])
    for component, (mean, matrix) in enumerate(zip(mixture.means, matrices(mixture), strict=True)):
        for row, (x, codes) in enumerate(zip(data.numbers, data.codes, strict=True)):
            seen = ~np.isnan(x)
            if mixture.correlated and seen.any():
                joint[row, component] += multivariate_normal.logpdf(x[seen], mean[seen], matrix[seen][:, seen])
            elif seen.any():
                terms = norm.logpdf(x, mean, np.sqrt(matrix.diagonal())) * mixture.number_weights
                joint[row, component] += terms[seen].sum()
            for column in np.flatnonzero(codes >= 0):
                chance = mixture.probabilities[component, firsts[column] + codes[column]]
                joint[row, component] += mixture.category_weights[column] * np.log(chance)
    return joint


def step(mixture, data, prior):
    shares = softmax(log_joint(mixture, data), axis=1) * data.weights[:, None]
    probabilities = []
    for codes, count in zip(data.codes.T, data.levels, strict=True):
        counts = shares.T @ (codes[:, None] == np.arange(count))
        counts += prior.level_rows * counts.sum(axis=0) / counts.sum()
        probabilities.append(counts / counts.sum(axis=1, keepdims=True))
    gaussians = _correlated if mixture.correlated and data.numbers.shape[1] > 1 else _independent
    means, covariances = gaussians(mixture, data.numbers, shares, prior)
    return replace(
        mixture,
        proportions=shares.sum(axis=0) / shares.sum(),
        means=means,
        covariances=covariances.reshape(mixture.covariances.shape),
        probabilities=np.hstack(probabilities) if probabilities else mixture.probabilities,
    )


def _independent(mixture, X, shares, prior):
    if not X.size:
        return mixture.means, mixture.covariances
    rows = shares.T @ ~np.isnan(X)
    means = shares.T @ np.nan_to_num(X) / rows
    squares = np.einsum("nk,nkd->kd", shares, np.nan_to_num(X[:, None] - means) ** 2)
    pooled = squares.sum(axis=0) / rows.sum(axis=0)
    variances = np.maximum(
        (squares + prior.pooled_rows * pooled) / (rows + prior.pooled_rows) + prior.ridge, prior.floor
    )
    if mixture.covariance_type == "spherical":
        variances = np.average(variances, axis=1, weights=rows * mixture.number_weights)
    if mixture.covariance_type == "tied":
        variances = np.average(variances, axis=0, weights=rows)
    return means, variances


def _correlated(mixture, X, shares, prior):
    means, scatters, sizes = [], [], shares.sum(axis=0)
    for mean, matrix, weights in zip(mixture.means, matrices(mixture), shares.T, strict=True):
        filled, unknown = X.copy(), np.zeros(matrix.shape)
        for x, weight in zip(filled, weights, strict=True):
            gone = np.isnan(x)
            slopes = matrix[gone][:, ~gone] @ np.linalg.inv(matrix[~gone][:, ~gone])
            x[gone] = mean[gone] + slopes @ (x - mean)[~gone]
            unknown[np.ix_(gone, gone)] += weight * (matrix[gone][:, gone] - slopes @ matrix[~gone][:, gone])
        means.append(np.average(filled, axis=0, weights=weights))
        scatters.append((filled - means[-1]).T * weights @ (filled - means[-1]) + unknown)
    covariances = sum(scatters) / sizes.sum()
    if mixture.covariance_type == "full":
        covariances = (scatters + prior.pooled_rows * covariances) / (sizes + prior.pooled_rows)[:, None, None]
    diagonal = np.eye(X.shape[1], dtype=bool)
    return np.array(means), np.where(diagonal, np.maximum(covariances + prior.ridge, prior.floor), covariances)
