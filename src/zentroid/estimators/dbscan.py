"""scikit-learn's DBSCAN in linear memory."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import cluster
from sklearn.neighbors import BallTree, NearestNeighbors
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import _check_sample_weight, check_non_negative, validate_data

from zentroid.algorithms.dbscan import ROLES, DenseGroups, Lister, Neighbourhoods, dbscan, from_neighbourhoods
from zentroid.algorithms.k_distance import choose_eps
from zentroid.algorithms.limits import require_time_for_pairs
from zentroid.algorithms.spaces import BLOCK_CELLS, Space, points_of, space_of
from zentroid.blocks.threads import map_threads, thread_count
from zentroid.estimators.validation import dense_rows, within_n_jobs

_FEWEST_IN_A_BLOCK = 512  # rows whose neighbourhoods scikit-learn lists in one call


class DBSCAN(cluster.DBSCAN):
    """DBSCAN with the parameters and attributes of `sklearn.cluster.DBSCAN`, in linear memory for every `eps`.

    A border row joins the group of its nearest core row, so the groups do not depend on the order of the rows.
    `roles_` says "core", "border" or "noise" for each row. `eps="auto"` chooses the radius from the k-distance curve;
    `eps_` is the one that was used.
    """

    _parameter_constraints = {  # noqa: RUF012
        **cluster.DBSCAN._parameter_constraints,
        "eps": [*cluster.DBSCAN._parameter_constraints["eps"], StrOptions({"auto"})],
    }

    @within_n_jobs
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self._validate_params()
        X = validate_data(self, X, accept_sparse="csr") if sparse.issparse(X) else dense_rows(self, X)
        weights = np.ones(X.shape[0]) if sample_weight is None else _check_sample_weight(sample_weight, X)
        if self.metric == "precomputed":
            check_non_negative(X, "DBSCAN, as precomputed distances")
        space = self._space(X)
        self.eps_ = self._chosen_eps(space, sample_weight) if self.eps == "auto" else self.eps
        if space:
            groups = dbscan(space, self.eps_, self.min_samples, weights=weights)
        else:
            groups = self._through_neighbour_lists(X, weights)
        self.labels_, self.core_sample_indices_ = groups.labels, np.flatnonzero(groups.core)
        self.components_ = X[self.core_sample_indices_] if sparse.issparse(X) else X.compress(groups.core, axis=0)
        return self

    @property
    def roles_(self) -> np.ndarray:
        core = np.zeros(len(self.labels_), bool)
        core[self.core_sample_indices_] = True
        return np.array(ROLES)[DenseGroups(self.labels_, core).roles]

    def _space(self, X: Any) -> Space | None:
        if sparse.issparse(X):
            return None
        if self.metric == "precomputed":
            return space_of(X, "precomputed")
        if self.p is not None and "p" in (self.metric_params or {}):
            message = "Parameter p is found in metric_params. The corresponding parameter from __init__ is ignored."
            warnings.warn(message, SyntaxWarning, stacklevel=4)
        power = {"p": self.p} if self.metric == "minkowski" else {}
        return points_of(X, self.metric, **power | (self.metric_params or {}))

    def _chosen_eps(self, space: Space | None, sample_weight: Any) -> float:
        if not space or sample_weight is not None:
            raise ValueError(
                "eps='auto' needs dense, unweighted rows, and Euclidean, Manhattan, Chebyshev, cosine, correlation, "
                "haversine or precomputed distances. Give eps as a number."
            )
        return choose_eps(space, self.min_samples).eps

    def _through_neighbour_lists(self, X: Any, weights: np.ndarray) -> DenseGroups:
        def identity(row: int) -> np.ndarray:
            if self.metric == "precomputed":
                return np.sort(X[[row]].data)
            return X[[row]].toarray()[0] if sparse.issparse(X) else X[row]

        around = _stored(X, self.eps_) if self.metric == "precomputed" else self._searched(X)
        step = max(_FEWEST_IN_A_BLOCK, 2 * BLOCK_CELLS // X.shape[0])
        return from_neighbourhoods(around, step, self.min_samples, weights, identity)

    def _searched(self, X: Any) -> Lister:
        has_tree = not sparse.issparse(X) and self.metric in BallTree.valid_metrics
        require_time_for_pairs(X.shape[0], X.size // X.shape[0], through_tree=has_tree)
        shared = ("metric", "metric_params", "algorithm", "leaf_size", "p", "n_jobs")
        search = NearestNeighbors(radius=self.eps_, **{name: getattr(self, name) for name in shared}).fit(X)
        listed = partial(search.radius_neighbors, return_distance=False)

        def around(rows: slice | np.ndarray, measured: bool) -> Neighbourhoods:
            if measured:
                distances, ends = search.radius_neighbors(X[rows])
                return Neighbourhoods(np.fromiter(map(len, ends), np.intp), *map(np.concatenate, (ends, distances)))
            queries = X[rows]  # brute force has threads of its own
            parts = [queries] if search._fit_method == "brute" else np.array_split(queries, thread_count())
            ends = np.concatenate(map_threads(listed, [part for part in parts if part.shape[0]]))
            return Neighbourhoods(np.fromiter(map(len, ends), np.intp), np.concatenate(ends))

        return around


def _stored(graph: Any, eps: float) -> Lister:
    """The stored distances up to `eps`. Every row is its own neighbour, stored or not."""
    n, pairs = graph.shape[0], graph.tocoo()
    if graph.shape != (n, n):
        raise ValueError(f"Precomputed distances must be square, but have the shape {graph.shape}.")
    near, selves = (pairs.data <= eps) & (pairs.row != pairs.col), np.flatnonzero(graph.diagonal() <= eps)
    places = np.append(pairs.row[near], selves), np.append(pairs.col[near], selves)
    within = sparse.csr_array((np.append(pairs.data[near], np.zeros(len(selves))), places), shape=(n, n))

    def around(rows: slice | np.ndarray, _: bool) -> Neighbourhoods:
        part = within[rows]
        return Neighbourhoods(np.diff(part.indptr), part.indices, part.data)

    return around
