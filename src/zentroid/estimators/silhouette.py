"""scikit-learn's silhouette functions."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import metrics
from sklearn.preprocessing import normalize
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, check_random_state, column_or_1d

from zentroid.algorithms.spaces import points_of, space_of, suits_tree
from zentroid.blocks.threads import limited_threads
from zentroid.estimators.gower import gower_rows
from zentroid.estimators.validation import dense_rows
from zentroid.metrics.silhouette import Groups, silhouettes

_NARROW = 256  # columns up to which sparse rows are measured faster as dense ones


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> np.ndarray:
    """Each row's silhouette, from -1 (nearer to another group) to 1 (far from all others).

    Euclidean, Manhattan, Chebyshev, cosine, correlation, haversine and Gower's silhouettes are exact to 1e-6 wherever
    the data lies, in memory that grows with the rows alone. Other metrics and precomputed distances are left to
    scikit-learn, as are wide sparse rows under any metric but the cosine.
    """
    with limited_threads(kwds.get("n_jobs")):
        return _samples(X, labels, metric, kwds, slice(None))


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
    drawn: slice | np.ndarray = slice(None)
    if sample_size is not None:
        if sample_size < 1:
            raise ValueError(f"sample_size has to be 1 or more, or None for all rows. Got {sample_size}.")
        drawn = check_random_state(random_state).permutation(len(labels))[:sample_size]
    with limited_threads(kwds.get("n_jobs")):
        return float(_samples(X, labels, metric, kwds, drawn).mean(dtype=np.float64))


def _samples(X: Any, labels: Any, metric: Any, kwds: dict[str, Any], drawn: slice | np.ndarray) -> np.ndarray:
    """The silhouettes of the drawn rows among themselves."""
    options = {name: value for name, value in kwds.items() if name not in ("n_jobs", "working_memory")}
    check_consistent_length(X, labels)
    labels = column_or_1d(labels, warn=True)[drawn]
    if metric == "gower":
        rows, gower = gower_rows(X, **options)
        return silhouettes(space_of(rows[drawn], gower), [_numbered(labels)])[0]
    if not suits_tree(metric, **options):
        X = check_array(X, accept_sparse="csr")[drawn]
        return metrics.silhouette_samples(X[:, drawn] if metric == "precomputed" else X, labels, metric=metric, **kwds)
    if sparse.issparse(X):
        X = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])[drawn]
        X = X.toarray() if X.shape[1] <= _NARROW else X
    else:
        X = dense_rows(None, X, order=None)[drawn]
    if not sparse.issparse(X) and metric in ("euclidean", "l2"):
        scores = silhouettes(X, [_numbered(labels)])[0]
    elif not sparse.issparse(X) and (points := points_of(X, metric, **options)):
        scores = silhouettes(points, [_numbered(labels)])[0]
    elif metric == "cosine":
        scores = _sparse_cosine(sparse.csr_array(X, dtype=np.float64), _numbered(labels))
    else:
        return metrics.silhouette_samples(X, labels, metric=metric, **kwds)
    return scores.astype(X.dtype, copy=False)


def _numbered(labels: np.ndarray) -> np.ndarray:
    assert_all_finite(labels, input_name="labels")
    names, numbers = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(labels):
        raise ValueError(f"Number of labels is {len(names)}. Valid values are 2 to n_samples - 1 (inclusive)")
    return numbers


def _sparse_cosine(X: Any, numbers: np.ndarray) -> np.ndarray:
    """The cosines with a group's rows add up to one product with their sum. A row of zeros is at 1 from all others."""
    rows, groups, everyone = normalize(X), Groups(numbers[None], np.ones(len(numbers))), np.arange(len(numbers))
    totals = (sparse.csr_array((groups.weights, (numbers, everyone))) @ rows).T.tocsr()
    is_zero = abs(rows).sum(axis=1) == 0

    def sums_of(part: np.ndarray) -> np.ndarray:
        sums = groups.sizes[:, None] - (rows[part] @ totals).toarray().T
        sums[numbers[part], np.arange(len(part))] -= is_zero[part]
        return np.where(sums > 1e-12 * groups.sizes[:, None], sums, 0)  # less is the rounding of identical rows

    return groups.scores(sums_of)[0]
