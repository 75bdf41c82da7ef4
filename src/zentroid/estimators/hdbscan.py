"""scikit-learn's HDBSCAN on zentroid's spanning tree."""

from typing import Any, Self

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from scipy import sparse
from scipy.linalg import issymmetric
from sklearn import cluster
from sklearn.metrics import pairwise_distances_chunked
from sklearn.neighbors import BallTree, NearestNeighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from zentroid.algorithms.hdbscan import NOISE, DensityGroups, condense, label, place, select
from zentroid.algorithms.hierarchy import cut, members_of
from zentroid.algorithms.limits import require_memory_for_pairs, require_time_for_pairs
from zentroid.algorithms.neighbours import Neighbours, nearest_among
from zentroid.algorithms.spaces import Space, points_of, space_of
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.estimators.validation import dense_rows, within_n_jobs

INFINITE, MISSING = -2, -3  # scikit-learn's labels for rows with such values

_CHUNK_MIB = 64


class HDBSCAN(cluster.HDBSCAN):
    """HDBSCAN with the parameters and attributes of `sklearn.cluster.HDBSCAN`. The input is never changed.

    Equal distances are merged at once, so the groups do not depend on the order of the rows, and identical rows share
    a label. scikit-learn merges them one by one, which can give a row between two groups to either; here it is noise.

    `predict` labels new rows. `linkage_matrix_` holds the hierarchy of the finite rows for SciPy's tools. For sparse
    input and unusual metrics, scikit-learn builds that hierarchy.
    """

    @within_n_jobs
    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        if self.metric == "precomputed" and self.store_centers:
            raise ValueError("Cannot store centers when using a precomputed distance matrix.")
        X, marks = self._finite_rows(X, reset=True)
        self.linkage_matrix_ = self._hierarchy(X)
        self._rows = None if self.metric == "precomputed" else X.copy()
        self._tree = condense(self.linkage_matrix_, self.min_cluster_size)
        self._clusters = select(
            self._tree,
            self.cluster_selection_method,
            allow_single_cluster=bool(self.allow_single_cluster),
            epsilon=self.cluster_selection_epsilon,
            max_cluster_size=self.max_cluster_size,
        )
        groups = label(self._tree, self._clusters, self.cluster_selection_epsilon)
        self.labels_, self.probabilities_ = _for_all_rows(groups, marks)
        if self.store_centers:
            self._store_centres(X, groups.labels, groups.probabilities)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The group that each new row would join, or -1, with the fitted groups held still.

        A fitted row gets its own label. Under "precomputed", X holds the new rows' distances to the fitted ones.
        """
        return self.approximate_predict(X)[0]

    @within_n_jobs
    def approximate_predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The labels of `predict`, and the strength of each membership as in `probabilities_`."""
        check_is_fitted(self)
        X, marks = self._finite_rows(X, reset=False)
        min_samples = self.min_samples or self.min_cluster_size
        nearest = self._nearest(X, min(2 * min_samples, len(self._tree.row_clusters)))
        groups = place(self._tree, self._clusters, nearest, min_samples, self.alpha, self.cluster_selection_epsilon)
        return _for_all_rows(groups, marks)

    @property
    def _single_linkage_tree_(self) -> np.ndarray:
        """Private in scikit-learn, but the only way to draw its hierarchy, so programs read it."""
        fields = [("left_node", np.intp), ("right_node", np.intp), ("value", np.float64), ("cluster_size", np.intp)]
        return unstructured_to_structured(self.linkage_matrix_, np.dtype(fields))

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> np.ndarray:
        """The labels of DBSCAN without border rows at this radius, read from the fitted hierarchy."""
        check_is_fitted(self)
        groups = cut(self.linkage_matrix_, height=np.nextafter(cut_distance, -np.inf))
        large = np.bincount(groups) >= min_cluster_size
        labels = self.labels_.copy()
        labels[labels >= NOISE] = np.where(large, np.cumsum(large) - 1, NOISE)[groups]
        return labels

    def _finite_rows(self, X: Any, reset: bool) -> tuple[Any, np.ndarray]:
        """Those rows, and a mark for every row: MISSING, INFINITE, or 0 for a finite one."""
        if sparse.issparse(X):
            X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
        else:
            X = dense_rows(self, X, reset, finite=False).astype(np.float64, copy=False)
        sums = np.zeros(X.shape[0]) if self.metric == "precomputed" else X @ np.ones(X.shape[1])
        marks = np.where(np.isnan(sums), MISSING, np.isinf(sums) * INFINITE)
        return X[marks == 0] if marks.any() else X, marks

    def _nearest(self, X: Any, k: int) -> Neighbours:
        if not X.shape[0]:
            return Neighbours(np.empty((0, k), np.intp), np.empty((0, k)))
        if self._rows is None:
            return _nearest_by_distances(X, k)
        X = X.toarray() if sparse.issparse(X) and not sparse.issparse(self._rows) else X
        options = dict(self.metric_params or {})
        if self._space(X) and self._space(self._rows):
            return nearest_among(X, self._rows, k, self.metric, **options)
        search = NearestNeighbors(metric=self.metric, p=options.pop("p", 2), metric_params=options, n_jobs=self.n_jobs)
        return Neighbours(*search.fit(self._rows).kneighbors(X, k)[::-1])

    def _hierarchy(self, X: Any) -> np.ndarray:
        n, min_samples = X.shape[0], self.min_samples or self.min_cluster_size
        if n < 2:
            raise ValueError(f"n_samples={n} while HDBSCAN requires more than one sample with finite values")
        if min_samples > n:
            raise ValueError(f"min_samples ({min_samples}) must be at most the number of samples in X ({n})")
        if space := self._space(X):
            return spanning_tree(space, min_samples, alpha=self.alpha).merges()
        if self.metric != "precomputed":
            require_time_for_pairs(n, X.size // n, through_tree=False)
            if sparse.issparse(X) or self.algorithm == "brute" or self.metric not in BallTree.valid_metrics:
                require_memory_for_pairs(n, 16)
        peer = cluster.HDBSCAN(**self.get_params() | {"copy": True, "store_centers": None}).fit(X)
        return structured_to_unstructured(peer._single_linkage_tree_, np.float64)

    def _space(self, X: Any) -> Space | None:
        if sparse.issparse(X):
            return None
        if self.metric != "precomputed":
            return points_of(X, self.metric, **self.metric_params or {})
        if not np.isfinite(X).all():  # infinity stands for an unknown distance
            return None
        space = space_of(X, "precomputed")
        if not issymmetric(X, atol=1e-9, rtol=1e-7):
            raise ValueError("The precomputed distance matrix has values that are not symmetric. Use (D + D.T) / 2.")
        return space

    def _store_centres(self, X: Any, labels: np.ndarray, strengths: np.ndarray) -> None:
        members = [rows for rows in members_of(labels) if labels[rows[0]] != NOISE]
        shape = (len(members), X.shape[1])
        if self.store_centers != "medoid":
            self.centroids_ = np.reshape([strengths[rows] @ X[rows] / strengths[rows].sum() for rows in members], shape)
        if self.store_centers != "centroid":
            medoids = X[[rows[self._medoid(X[rows], strengths[rows])] for rows in members]]
            self.medoids_ = medoids.toarray() if sparse.issparse(X) else medoids

    def _medoid(self, rows: Any, strengths: np.ndarray) -> int:
        require_time_for_pairs(len(strengths), rows.size // len(strengths), through_tree=False)
        options = self.metric_params or {}
        chunks = pairwise_distances_chunked(rows, metric=self.metric, working_memory=_CHUNK_MIB, **options)
        return int(np.concatenate([chunk @ strengths for chunk in chunks]).argmin())


def _for_all_rows(groups: DensityGroups, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The finite rows' labels and probabilities, with scikit-learn's values for the others."""
    labels, probabilities, finite = marks.copy(), np.where(marks == MISSING, np.nan, 0.0), marks == 0
    labels[finite], probabilities[finite] = groups.labels, groups.probabilities
    return labels, probabilities


def _nearest_by_distances(X: Any, k: int) -> Neighbours:
    if sparse.issparse(X):
        raise TypeError("predict takes precomputed distances as a dense table, with infinity for unknown ones.")
    if not (X >= 0).all():
        raise ValueError("Precomputed distances must not be negative or NaN.")
    columns = np.argsort(X, axis=1, kind="stable")[:, :k]
    return Neighbours(columns, np.take_along_axis(X, columns, axis=1))
