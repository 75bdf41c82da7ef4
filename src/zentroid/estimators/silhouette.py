"""scikit-learn's silhouette functions."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import metrics
from sklearn.utils import assert_all_finite, check_consistent_length, check_random_state, column_or_1d

from zentroid.estimators.validation import dense_rows
from zentroid.metrics.silhouette import silhouettes


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> np.ndarray:
    """Each row's silhouette, from -1 (nearer to another group) to 1 (far from all others).

    Euclidean silhouettes of dense rows are exact to 1e-6 wherever the data lies, in memory that grows with the rows
    alone. Other metrics, precomputed distances and sparse rows are left to scikit-learn.
    """
    if metric not in ("euclidean", "l2") or issparse(X) or set(kwds) - {"n_jobs", "working_memory"}:
        return metrics.silhouette_samples(X, labels, metric=metric, **kwds)
    X, labels = dense_rows(None, X, order=None), column_or_1d(labels, warn=True)
    check_consistent_length(X, labels)
    assert_all_finite(labels, input_name="labels")
    names, numbers = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(X):
        raise ValueError(f"Number of labels is {len(names)}. Valid values are 2 to n_samples - 1 (inclusive)")
    return silhouettes(X, [numbers])[0].astype(X.dtype, copy=False)


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean of `silhouette_samples`, over all rows or over the same `sample_size` rows that scikit-learn draws."""
    if sample_size is not None:
        if metric == "precomputed" or issparse(X):
            return metrics.silhouette_score(
                X, labels, metric=metric, sample_size=sample_size, random_state=random_state, **kwds
            )
        if sample_size < 1:
            raise ValueError(f"sample_size has to be 1 or more, or None for all rows. Got {sample_size}.")
        X, labels = dense_rows(None, X, order=None), np.asarray(labels)
        check_consistent_length(X, labels)
        drawn = check_random_state(random_state).permutation(len(X))[:sample_size]
        X, labels = X[drawn], labels[drawn]
    return float(silhouette_samples(X, labels, metric=metric, **kwds).mean(dtype=np.float64))
