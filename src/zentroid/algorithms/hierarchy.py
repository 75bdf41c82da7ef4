"""Agglomerative hierarchies as SciPy's linkage matrix, and their cuts."""

import numpy as np

from zentroid.algorithms.spaces import Metric, Points, Space, space_of
from zentroid.algorithms.spanning_tree import Edges, prim, spanning_tree, suits_prim
from zentroid.algorithms.ward import ward_edges
from zentroid.errors import InputError

METHODS = ("ward", "single", "complete", "average", "weighted", "centroid", "median")
EUCLIDEAN_ONLY = ("ward", "centroid", "median")


def linkage(X: np.ndarray, method: str = "ward", metric: Metric = "euclidean") -> np.ndarray:
    """A row per merge, lowest first: the two nodes, the height and the size. "precomputed" takes a square table."""
    if method in EUCLIDEAN_ONLY and metric not in ("euclidean", "l2"):
        raise InputError(
            "The method {method} works only with Euclidean distances. Leave out --metric, or use --method average.",
            method=method,
        )
    space = space_of(X, metric)
    if method == "single":
        return _in_scipy_order(_single(space))
    if method == "ward":
        assert isinstance(space, Points)
        return _in_scipy_order(ward_edges(space.rows))
    from scipy.cluster.hierarchy import linkage as scipy_linkage
    from scipy.spatial.distance import pdist, squareform

    metric = "cityblock" if metric == "manhattan" else metric
    return scipy_linkage(squareform(X, checks=False) if metric == "precomputed" else pdist(X, metric), method)


def cut(Z: np.ndarray, k: int | None = None, height: float | None = None) -> np.ndarray:
    """Labels from 0 in order of first appearance: exactly k groups, or those formed at or below a height."""
    if (k is None) == (height is None):
        raise ValueError("Give either k or height.")
    if k is None:
        k = 1 + int(np.count_nonzero(np.maximum.accumulate(Z[:, 2]) > height))
    return in_order_of_appearance(top_nodes(Z, k))


def top_nodes(Z: np.ndarray, k: int) -> np.ndarray:
    """For each row, the node that holds it once the last k - 1 merges are undone."""
    n = len(Z) + 1
    if not 1 <= k <= n:
        raise InputError("{rows} rows cannot form {k} groups. Choose a --k from 1 to {rows}.", rows=n, k=k)
    tops = np.arange(2 * n - k)
    tops[Z[: n - k, :2].astype(np.intp)] = np.arange(n, 2 * n - k)[:, None]
    return follow_to_end(tops)[:n]


def follow_to_end(pointers: np.ndarray) -> np.ndarray:
    """Where each chain of pointers ends by pointing at itself. Every pass doubles the stride."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers


def in_order_of_appearance(groups: np.ndarray) -> np.ndarray:
    """Non-negative group numbers, renumbered from 0."""
    everyone = np.arange(len(groups))
    firsts = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(firsts, groups, everyone)
    leaders = firsts[groups]
    return (np.cumsum(leaders == everyone) - 1)[leaders]


def _single(space: Space) -> Edges:
    if not suits_prim(space):
        return spanning_tree(space)
    # Joining each row to the one admitted before it gives the same hierarchy, with ties in SciPy's order.
    grown = prim(space, np.zeros(len(space)))
    return Edges(np.append(0, grown.ends)[:-1], grown.ends, grown.lengths).sorted()


def _in_scipy_order(edges: Edges) -> np.ndarray:
    Z = edges.merges()
    Z[:, 0], Z[:, 1] = np.minimum(Z[:, 0], Z[:, 1]), np.maximum(Z[:, 0], Z[:, 1])
    return Z
