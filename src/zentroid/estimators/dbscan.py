"""scikit-learn's DBSCAN in linear memory."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import cluster
from sklearn.neighbors import BallTree, NearestNeighbors
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import _check_sample_weight, check_non_negative, validate_data

from zentroid.algorithms.dbscan import ROLES, DenseGroups, Neighbourhoods, dbscan, from_neighbourhoods
from zentroid.algorithms.k_distance import choose_eps
from zentroid.algorithms.limits import require_time_for_pairs
from zentroid.algorithms.spaces import BLOCK_CELLS, Space, points_of, space_of
from zentroid.estimators.validation import dense_rows

_FEWEST_IN_A_BLOCK = 256  # rows whose neighbourhoods scikit-learn lists in one call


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

        blocks = [_within(X, self.eps_)] if self.metric == "precomputed" else self._listed(X)
        return from_neighbourhoods(blocks, self.min_samples, weights, identity)

    def _listed(self, X: Any) -> Iterator[Neighbourhoods]:
        n = X.shape[0]
        has_tree = not sparse.issparse(X) and self.metric in BallTree.valid_metrics
        require_time_for_pairs(n, X.size // n, through_tree=has_tree)
        shared = ("metric", "metric_params", "algorithm", "leaf_size", "p", "n_jobs")
        search = NearestNeighbors(radius=self.eps_, **{name: getattr(self, name) for name in shared}).fit(X)
        step = max(_FEWEST_IN_A_BLOCK, BLOCK_CELLS // n)
        for start in range(0, n, step):
            rows = slice(start, min(start + step, n))
            distances, ends = search.radius_neighbors(X[rows])
            starts = np.arange(start, rows.stop).repeat(list(map(len, ends)))
            yield Neighbourhoods(rows, starts, np.concatenate(ends), np.concatenate(distances))


def _within(graph: Any, eps: float) -> Neighbourhoods:
    """The stored distances up to `eps`. Every row is its own neighbour, stored or not."""
    n, pairs = graph.shape[0], graph.tocoo()
    if graph.shape != (n, n):
        raise ValueError(f"Precomputed distances must be square, but have the shape {graph.shape}.")
    near, selves = (pairs.data <= eps) & (pairs.row != pairs.col), np.flatnonzero(graph.diagonal() <= eps)
    starts, ends = np.append(pairs.row[near], selves), np.append(pairs.col[near], selves)
    return Neighbourhoods(slice(0, n), starts, ends, np.append(pairs.data[near], np.zeros(len(selves))))
