"""Slow, obvious twins of the k-means kernels, and data for them."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def blobs(n, d, k, spread=5.0, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(rng.normal(0, spread / np.sqrt(d), (k, d))[rng.integers(k, size=n)])


def squares(X, centers):
    return np.stack([((X.astype(float) - center) ** 2).sum(axis=1) for center in centers], axis=1)


def means(X, labels, weights=None):
    weights = np.ones(len(X)) if weights is None else weights
    return np.array([np.average(X[labels == j], axis=0, weights=weights[labels == j]) for j in np.unique(labels)])


def inertia(X, labels):
    return sum(((X[labels == j] - X[labels == j].mean(axis=0)) ** 2).sum() for j in np.unique(labels))


def best_single_move(X, labels):
    """The most that moving one row to another group takes off the inertia."""
    sizes, rows = np.bincount(labels), np.arange(len(X))
    to_means = squares(X, means(X, labels))
    gains = to_means[rows, labels] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    costs = to_means * sizes / (sizes + 1)
    costs[rows, labels] = np.inf
    return (gains - costs.min(axis=1)).max()


def optimum_in_one_column(values, k):
    """By dynamic programming: in one column the best groups are intervals."""
    values = np.sort(values)
    n = len(values)
    cost = {(a, b): values[a:b].var() * (b - a) for b in range(n + 1) for a in range(b)}
    best = [0.0] + [np.inf] * n
    for _ in range(k):
        best = [0.0] + [min(best[a] + cost[a, b] for a in range(b)) for b in range(1, n + 1)]
    return best[n]


def least_cost_within_limits(costs, least, most):
    """Each group gets `most` seats. Spare rows fill what the real ones leave, but never a group's first `least`."""
    n, k = costs.shape
    spare = np.tile(np.where(np.arange(most) < least, np.inf, 0), (k * most - n, k))
    seats = np.concatenate([costs.repeat(most, axis=1), spare])
    return seats[linear_sum_assignment(seats)].sum()


def spherical_lloyd(X, centers, weights):
    X, centers = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (X, centers))
    for _ in range(200):
        centers = means(X, (X @ centers.T).argmax(axis=1), weights)
        centers /= np.linalg.norm(centers, axis=1, keepdims=True)
    return centers
