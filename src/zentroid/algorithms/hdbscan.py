"""HDBSCAN (Campello, Moulavi and Sander 2013): spanning tree, condensed tree, selection, labels.

Density is 1 / distance throughout.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hierarchy import follow_to_end
from zentroid.algorithms.spaces import Metric, Space
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.dendrogram import condense_merges

NOISE = -1


@dataclass(frozen=True)
class CondensedTree:
    """Cluster 0 holds all rows. The others come in pairs of siblings (1 and 2, 3 and 4, ...) after their parent."""

    parents: np.ndarray  # per cluster; -1 for the root
    sizes: np.ndarray  # rows at birth
    births: np.ndarray  # the density at which it splits off
    deaths: np.ndarray  # the density at which it splits or its last row leaves
    stabilities: np.ndarray  # its excess of mass
    row_clusters: np.ndarray  # per row, the last cluster that holds it
    row_densities: np.ndarray  # and the density at which it leaves that one


@dataclass(frozen=True)
class DensityGroups:
    labels: np.ndarray  # from 0, or NOISE
    probabilities: np.ndarray


def hdbscan(
    X: np.ndarray | Space, min_cluster_size: int = 5, min_samples: int | None = None, metric: Metric = "euclidean"
) -> DensityGroups:
    tree = condense(spanning_tree(X, min_samples or min_cluster_size, metric).merges(), min_cluster_size)
    return label(tree, select(tree))


def condense(Z: np.ndarray, min_cluster_size: int) -> CondensedTree:
    """Keep the splits of a linkage matrix that leave `min_cluster_size` rows, at least 2, on either side."""
    n = len(Z) + 1
    homes, exits, heads = np.zeros(2 * n - 1, np.intp), np.full(2 * n - 1, -1), np.empty((n, 2), np.intp)
    count = condense_merges(readonly(Z), int(min_cluster_size), np.empty(n, np.intp), homes, exits, heads)
    splits, nodes = heads[1:count].T
    with np.errstate(divide="ignore", over="ignore"):
        densities = np.append(1 / Z[:, 2], 0.0)
    parents, births = np.append(-1, homes[n + splits]), np.append(0.0, densities[splits])
    sizes = np.append(n, Z[nodes - n, 3]).astype(np.intp)
    row_clusters, row_densities = homes[:n], densities[exits[:n]]

    left, at = np.append(row_clusters, parents[1:]), np.append(row_densities, births[1:])
    lifetimes = np.subtract(at, births[left], out=np.zeros(len(at)), where=at > births[left])  # never inf - inf
    stabilities = np.bincount(left, lifetimes * np.append(np.ones(n), sizes[1:]), count)
    deaths = np.zeros(count)
    np.maximum.at(deaths, left, at)
    return CondensedTree(parents, sizes, births, deaths, stabilities, row_clusters, row_densities)


def select(
    tree: CondensedTree,
    method: str = "eom",
    *,
    allow_single_cluster: bool = False,
    epsilon: float = 0.0,
    max_cluster_size: int | None = None,
) -> np.ndarray:
    """The clusters, ascending, with the greatest excess of mass ("eom") or without children ("leaf").

    Those that split off at a distance below `epsilon` give way to their first ancestor that did not.
    """
    if method == "eom":
        chosen = _outweighs_descendants(tree, max_cluster_size or tree.sizes[0])
        chosen[0] &= allow_single_cluster
    else:
        chosen = np.bincount(tree.parents[1:], minlength=len(tree.parents)) == 0
        chosen[0] = False
    clusters = _topmost(tree, chosen)
    if epsilon:
        with np.errstate(divide="ignore"):
            distances = 1 / tree.births
        final = (distances > epsilon) | ((tree.parents == 0) & (not allow_single_cluster))
        lifted = np.where(distances[clusters] < epsilon, _first_ancestors(tree, final)[clusters], clusters)
        clusters = _topmost(tree, np.bincount(lifted, minlength=len(chosen)) > 0)
    return clusters


def label(tree: CondensedTree, clusters: np.ndarray, epsilon: float = 0.0) -> DensityGroups:
    """Group i is the rows under `clusters[i]`. The root keeps only rows that last until its end, or until `epsilon`."""
    numbers = np.full(len(tree.parents), NOISE)
    numbers[clusters] = np.arange(len(clusters))
    holders = _first_ancestors(tree, numbers != NOISE)[tree.row_clusters]
    labels, deaths = numbers[holders], tree.deaths[holders]
    if numbers[0] != NOISE:
        labels[tree.row_densities < (1 / epsilon if epsilon else tree.deaths[0])] = NOISE
    partly = tree.row_densities < deaths
    probabilities = np.divide(tree.row_densities, deaths, out=np.ones(len(labels)), where=partly)
    return DensityGroups(labels, np.where(labels == NOISE, 0.0, probabilities))


def _outweighs_descendants(tree: CondensedTree, largest: int) -> np.ndarray:
    parents, own = tree.parents.tolist(), np.where(tree.sizes > largest, -1.0, tree.stabilities).tolist()
    below = [0.0] * len(parents)
    for cluster in range(len(parents) - 1, 0, -1):
        below[parents[cluster]] += max(own[cluster], below[cluster])
    return np.greater_equal(own, below)


def _topmost(tree: CondensedTree, chosen: np.ndarray) -> np.ndarray:
    covered = chosen[_first_ancestors(tree, chosen)[tree.parents]] & (tree.parents >= 0)
    return np.flatnonzero(chosen & ~covered)


def _first_ancestors(tree: CondensedTree, marked: np.ndarray) -> np.ndarray:
    """For each cluster, the first marked one on the way up, itself included; the root if there is none."""
    return follow_to_end(np.where(marked, np.arange(len(marked)), np.maximum(tree.parents, 0)))
