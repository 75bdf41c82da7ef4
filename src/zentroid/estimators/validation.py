"""The checks of input that all estimators share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import validate_data

from zentroid.algorithms.kmeans.sparse import without_repeats
from zentroid.blocks.threads import limited_threads

_FLOATS = [np.float64, np.float32]


def within_n_jobs(method: Callable[..., Any]) -> Callable[..., Any]:
    """Run an estimator's method on no more threads than its `n_jobs` allows. The method validates the parameter."""

    @wraps(method)
    def limited(self: Any, *args: Any, **kwargs: Any) -> Any:
        with limited_threads(int(self.n_jobs) if isinstance(self.n_jobs, (int, np.integer)) else None):
            return method(self, *args, **kwargs)

    return limited


def dense_rows(
    estimator: Any, X: Any, reset: bool = True, *, finite: bool = True, order: Literal["C"] | None = "C"
) -> np.ndarray:
    """scikit-learn's `validate_data` for float32 or float64 rows. Without an estimator, no names are kept or compared.

    Pass `finite=False` only where a later pass over the rows refuses NaN and infinity.
    """
    if issparse(X):
        raise TypeError("Sparse data is not supported here. Convert it with X.toarray().")
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _FLOATS:
        rows = np.asarray(X, order=order)
    else:
        rows = check_array(X, dtype=_FLOATS, order=order, ensure_all_finite=False, estimator=estimator, input_name="X")
    if finite and not np.isfinite(rows).all():
        assert_all_finite(rows, input_name="X")
    if estimator is None:
        return rows
    nameless = type(X) is np.ndarray and not hasattr(estimator, "feature_names_in_")
    if nameless and (reset or rows.shape[1] == getattr(estimator, "n_features_in_", None)):
        estimator.n_features_in_ = rows.shape[1]
    else:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    return rows


def sparse_rows(estimator: Any, X: Any, reset: bool = True) -> csr_array:
    """Any sparse input as a CSR array of floats, sharing its memory where it can. Its values are not checked."""
    X = validate_data(estimator, X, reset=reset, accept_sparse="csr", dtype=_FLOATS, ensure_all_finite=False)
    return without_repeats(csr_array(X))


def row_weights(sample_weight: Any, X: Any) -> np.ndarray | None:
    """One float64 weight per row, or None where none are given."""
    if sample_weight is None:
        return None
    weights = block_weights(sample_weight, X.shape[0])
    require_some_weight(weights.sum())
    return weights


def block_weights(sample_weight: Any, count: int) -> np.ndarray:
    """As `row_weights` for a part of the rows, which may be empty or weigh nothing."""
    if np.isscalar(sample_weight):
        sample_weight = np.full(count, sample_weight)
    weights = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, ensure_min_samples=0, input_name="sample_weight"
    )
    if weights.shape != (count,):
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected ({count},): give one weight per row.")
    if (weights < 0).any():
        raise ValueError("Negative values in sample_weight: weights have to be zero or more.")
    return weights


def require_some_weight(total: float) -> None:
    if total == 0:
        raise ValueError("Sample weights must contain at least one non-zero number.")
