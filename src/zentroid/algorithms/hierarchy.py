"""Agglomerative hierarchies as SciPy's linkage matrix, and their cuts."""

import numpy as np

from zentroid.algorithms.chain import RULES, chain_on_table
from zentroid.algorithms.distance_table import SMALL_ROWS, distance_table
from zentroid.algorithms.kd_tree import join
from zentroid.algorithms.spaces import Metric, Points, Space, space_of
from zentroid.algorithms.spanning_tree import Edges, prim, through_kd_tree
from zentroid.algorithms.ward import ward_edges
from zentroid.errors import InputError

METHODS = ("single", *RULES)

_DEEPEST_HEAP = 500  # merges at height 0 that are left as SciPy has them; Python recurses 1,000 deep


def linkage(X: np.ndarray | Space, method: str = "ward", metric: Metric = "euclidean") -> np.ndarray:
    """A row per merge, lowest first: the two nodes, the height and the size. "precomputed" takes a square table."""
    return linkage_matrix(merge_edges(X, method, metric))


def merge_edges(X: np.ndarray | Space, method: str, metric: Metric = "euclidean") -> Edges:
    """The merges, unsorted, each as an edge between one row of either side."""
    if method == "ward" and metric not in ("euclidean", "l2"):
        raise InputError("Ward's method works only with Euclidean distances. Use those, or average linkage.")
    edges = _agglomerate(space_of(X, metric), method)
    return _with_balanced_copies(edges) if np.count_nonzero(edges.lengths == 0) > _DEEPEST_HEAP else edges


def linkage_matrix(edges: Edges) -> np.ndarray:
    Z = edges.sorted().merges()
    Z[:, 0], Z[:, 1] = np.minimum(Z[:, 0], Z[:, 1]), np.maximum(Z[:, 0], Z[:, 1])
    return Z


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
        raise InputError("{rows} rows cannot form {k} groups. Choose a number from 1 to {rows}.", rows=n, k=k)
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


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """The rows of each label that occurs, lowest label first."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _agglomerate(space: Space, method: str) -> Edges:
    if isinstance(space, Points) and len(space) > SMALL_ROWS and method in ("single", "ward"):
        return through_kd_tree(space) if method == "single" else ward_edges(space.rows)
    table = distance_table(space)
    if method != "single":
        return chain_on_table(table, method)
    # Joining each row to the one admitted before it gives the same hierarchy, with ties in SciPy's order.
    grown = prim(table)
    return Edges(np.concatenate([[0], grown.ends])[:-1], grown.ends, grown.lengths)


def _with_balanced_copies(edges: Edges) -> Edges:
    """Identical rows merge in pairs, then in fours and so on. One by one, they would exhaust any recursive tool."""
    flat, heaps = edges.lengths == 0, np.arange(len(edges.lengths) + 1)
    join(heaps, edges.starts[flat], edges.ends[flat])
    rows = np.argsort(heaps, kind="stable")
    ranks = np.arange(len(rows)) - np.searchsorted(heaps[rows], heaps[rows])
    strides = ranks & -ranks
    places = np.argsort(strides, kind="stable")[-np.count_nonzero(flat) :]
    paired = Edges(rows[places - strides[places]], rows[places], edges.lengths[flat])
    return Edges.concatenate([paired, edges.take(~flat)])
