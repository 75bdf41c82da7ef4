"""Cosine distance as k-means sees it: between rows of length 1, it is half the squared distance."""

from dataclasses import replace

import numpy as np

from zentroid.algorithms.kmeans.assignment import Rows, require_finite
from zentroid.algorithms.kmeans.prediction import distances
from zentroid.algorithms.kmeans.records import Fit
from zentroid.algorithms.kmeans.sparse import Matrix, is_sparse


def in_cosine_units(fit: Fit) -> Fit:
    """A spherical fit with its sums of squares as sums of cosine distances, the total from the rows' mean direction."""
    weight = fit.sizes.sum()
    return replace(fit, withinss=fit.withinss / 2, totss=weight - np.sqrt(weight * max(weight - fit.totss, 0)))


def cosine_distances(X: Matrix, centers: np.ndarray) -> np.ndarray:
    """From each row to each centre of length 1. As in scikit-learn, a row of zeros is at 1 from all."""
    X, weights = on_sphere((X, None))
    result = distances(X, centers) ** 2 / 2
    if weights is not None:
        result[weights == 0] = 1
    return result


def unit_rows(X: Matrix) -> Matrix:
    """A copy in which each row has length 1, unless it is all zeros."""
    return on_sphere((X, None))[0]


def on_sphere(rows: Rows) -> Rows:
    """`unit_rows` with their weights. A row of zeros has no direction, and so gets no weight."""
    X, weights = rows
    if is_sparse(X):
        X = X.copy()
        lengths = np.sqrt(X.power(2, np.float64).sum(axis=1))
    else:
        lengths = np.sqrt(np.einsum("nd,nd->n", X, X, dtype=np.float64))
    require_finite(lengths)
    if not lengths.all():
        weights = (lengths > 0) * (1.0 if weights is None else weights)
        lengths[lengths == 0] = 1
    if is_sparse(X):
        X.data /= lengths.repeat(np.diff(X.indptr))
        return X, weights
    return np.divide(X, lengths[:, None], out=np.empty(X.shape, X.dtype)), weights
