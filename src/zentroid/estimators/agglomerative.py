"""scikit-learn's AgglomerativeClustering on zentroid's hierarchies."""

from heapq import heappush, heappushpop
from typing import Any, Self

import numpy as np
from sklearn import cluster
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted, check_memory

from zentroid.algorithms.hierarchy import linkage_matrix, merge_edges, top_nodes
from zentroid.algorithms.limits import require_memory_for_pairs
from zentroid.algorithms.spaces import Metric
from zentroid.estimators.gower import gower_rows
from zentroid.estimators.validation import dense_rows

_GROWN_FROM_FIRST_ROW = ("euclidean", "l2", "manhattan", "cityblock", "l1", "chebyshev", "minkowski")


class AgglomerativeClustering(cluster.AgglomerativeClustering):
    """Hierarchical clustering with the parameters and attributes of `sklearn.cluster.AgglomerativeClustering`.

    Ward's method and single linkage need memory in proportion to the rows only. With `connectivity`, scikit-learn does
    the work. Without it, `distances_` is always set, `linkage_matrix_` holds the hierarchy for SciPy's tools, and
    `cut` gives other groups without a new fit. `metric="gower"` takes a frame with categories and missing values.
    """

    _parameter_constraints = {  # noqa: RUF012
        **cluster.AgglomerativeClustering._parameter_constraints,
        "metric": [*cluster.AgglomerativeClustering._parameter_constraints["metric"], StrOptions({"gower"})],
    }

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.connectivity is not None:
            if self.metric == "gower":
                raise ValueError("With connectivity, pass gower_distances(X) and metric='precomputed'.")
            self.__dict__.pop("linkage_matrix_", None)
            return super().fit(X)
        self._validate_params()
        _require_one_of(self.n_clusters, self.distance_threshold)
        if self.linkage == "ward" and self.metric not in ("euclidean", "l2"):
            raise ValueError(f"Ward can only work with euclidean distances, not {self.metric}. Use linkage='average'.")
        X, metric = gower_rows(X, self) if self.metric == "gower" else (dense_rows(self, X), self.metric)
        if len(X) < 2:
            raise ValueError("Found 1 sample, but a hierarchy needs at least 2.")
        build = _hierarchy if self.memory is None else check_memory(self.memory).cache(_hierarchy)
        Z = self.linkage_matrix_ = build(X, self.linkage, metric)
        self.children_, self.distances_ = Z[:, :2].astype(np.intp), Z[:, 2].copy()
        self.n_leaves_, self.n_connected_components_ = len(X), 1
        self.labels_ = self.cut(self.n_clusters, distance_threshold=self.distance_threshold)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def cut(self, n_clusters: int | None = None, *, distance_threshold: float | None = None) -> np.ndarray:
        """The labels that a fit with one of these two parameters would give."""
        check_is_fitted(self, "linkage_matrix_", msg="Fit this %(name)s without `connectivity` before cutting it.")
        _require_one_of(n_clusters, distance_threshold)
        n = self.n_leaves_
        k = 1 + int(np.count_nonzero(self.distances_ >= distance_threshold)) if n_clusters is None else n_clusters
        if not 1 <= k <= n:
            raise ValueError(f"Cannot extract {k} clusters from {n} samples. Choose n_clusters from 1 to {n}.")
        heap = [2 - 2 * n]  # scikit-learn numbers the groups by their places in this heap of negated nodes
        for left, right in self.children_[n - k :][::-1].tolist():
            heappush(heap, -left)
            heappushpop(heap, -right)
        numbers = np.empty(2 * n - 1, np.intp)
        numbers[np.negative(heap)] = np.arange(k)
        return numbers[top_nodes(self.linkage_matrix_, k)]


def _hierarchy(X: np.ndarray, method: str, metric: Metric) -> np.ndarray:
    if callable(metric):  # here it takes the whole table
        require_memory_for_pairs(len(X), 16)
        X, metric = np.asarray(metric(X)), "precomputed"
    edges = merge_edges(X, method, metric)
    if method == "single" and metric in _GROWN_FROM_FIRST_ROW:  # the order of children, and so of labels, shows it
        return edges.sorted().merges()
    return linkage_matrix(edges)


def _require_one_of(n_clusters: int | None, distance_threshold: float | None) -> None:
    if (n_clusters is None) == (distance_threshold is None):
        raise ValueError("Exactly one of n_clusters and distance_threshold has to be set, and the other to None.")
