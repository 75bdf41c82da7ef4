"""k-medoids with scikit-learn's conventions."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from zentroid.algorithms.distance_table import table_between
from zentroid.algorithms.gower import mixed_rows
from zentroid.algorithms.medoids import k_medoids
from zentroid.algorithms.neighbours import nearest_in
from zentroid.algorithms.spaces import Space, fitted_options, spaces_of
from zentroid.estimators.gower import fit_gower
from zentroid.estimators.validation import dense_rows, row_weights


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The rows to which all rows have the least sum of distances, in memory proportional to the rows.

    Parameters
    ----------
    n_clusters : int
    metric : str or callable
        A name that `scipy.spatial.distance.cdist` knows, "manhattan", "haversine", a function of two rows, "gower" for
        a frame with categories and missing values, or "precomputed". With "precomputed", `fit` takes a square table,
        and the other methods take the distances from new rows to the fitted ones.
    metric_params : dict or None
        The metric's options; for "gower" those of `zentroid.gower_distances`.
    n_restarts : int or None
        How often the search replaces some medoids at random and swaps again. None is 8, and up to 32 on
        small tables.
    random_state : int, RandomState or None
        The same seed gives the same medoids on any number of threads.

    Attributes
    ----------
    medoid_indices_ : array
        The row of each group's medoid.
    cluster_centers_ : array, frame or None
        Those rows; under "gower" as they were given, and None under "precomputed".
    labels_, n_features_in_, feature_names_in_
        As in scikit-learn.
    inertia_ : float
        The weighted sum of the rows' distances to their medoids.
    """

    _parameter_constraints = {  # noqa: RUF012
        "n_clusters": [Interval(Integral, 1, None, closed="left")],
        "metric": [str, callable],
        "metric_params": [dict, None],
        "n_restarts": [Interval(Integral, 0, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_restarts: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.n_restarts = n_restarts
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the medoids. Integer weights equal repeated rows."""
        self._validate_params()
        options = self.metric_params or {}
        if self.metric == "gower":
            self._encoding, rows, self._metric = fit_gower(X, **options)
            validate_data(self, X, skip_check_array=True)
            self._options = {}
        else:
            rows, self._metric = self._dense(X, reset=True), self.metric
            self._options = fitted_options(rows, self.metric, options)
        if len(rows) < self.n_clusters:
            raise ValueError(f"n_samples={len(rows)} should be >= n_clusters={self.n_clusters}.")
        weights, seed = row_weights(sample_weight, rows), check_random_state(self.random_state).randint(2**31 - 1)
        found = k_medoids(
            rows, self.n_clusters, self._metric, weights, restarts=self.n_restarts, seed=seed, **self._options
        )
        if len(found.indices) < self.n_clusters:
            message = f"Only {len(found.indices)} distinct clusters were found, since the other rows are duplicates."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.medoid_indices_, self.labels_, self.inertia_ = found.indices, found.labels, found.loss
        self.cluster_centers_ = self._medoids = None if self.metric == "precomputed" else rows[found.indices]
        if self.metric == "gower":
            given = X if hasattr(X, "shape") else np.asarray(X, object)
            self.cluster_centers_ = getattr(given, "iloc", given)[found.indices]
        self._n_features_out = len(found.indices)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest medoid."""
        return self._nearest(X)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance from each medoid."""
        return self._distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the rows' sum of distances from their nearest medoids."""
        distances = self._nearest(X)[1]
        weights = row_weights(sample_weight, distances)
        return -float((distances if weights is None else distances * weights).sum())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = self.metric == "gower"
        return tags

    def _nearest(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        if self.metric == "precomputed":
            distances = self._distances(X)
            return distances.argmin(axis=1), distances.min(axis=1)
        labels, distances = nearest_in(*self._spaces(X), 1)
        return labels[:, 0], distances[:, 0]

    def _distances(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.metric == "precomputed":
            return self._dense(X, reset=False)[:, self.medoid_indices_]
        return np.ascontiguousarray(table_between(*self._spaces(X))[:, : self._n_features_out])

    def _spaces(self, X: Any) -> tuple[Space, Space]:
        check_is_fitted(self)
        if self.metric == "gower":
            validate_data(self, X, reset=False, skip_check_array=True)
        rows = mixed_rows(*self._encoding.encode(X)) if self.metric == "gower" else self._dense(X, reset=False)
        assert self._medoids is not None
        return spaces_of(rows, self._medoids, self._metric, **self._options)

    def _dense(self, X: Any, reset: bool) -> np.ndarray:
        rows = dense_rows(self, X, reset)
        if self.metric == "precomputed":
            check_non_negative(rows, "KMedoids, as precomputed distances")
        return rows
