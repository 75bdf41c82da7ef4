"""HDBSCAN (Campello, Moulavi and Sander 2013): spanning tree, condensed tree, selection, labels.

Density is 1 / distance throughout. All edges of one length are removed at once, as in the paper, so the clusters at any
density are the connected parts of one graph, whichever of several minimum spanning trees was found.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hierarchy import follow_to_end
from zentroid.algorithms.neighbours import Neighbours
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.dendrogram import Condensing, condense_merges

NOISE = -1

_TIE = 1 + 1e-9  # values within this ratio are equal but for rounding, as 0.3 - 0.2 and 0.2 - 0.1 are


@dataclass(frozen=True)
class CondensedTree:
    """Cluster 0 holds all rows. The others come in pairs of siblings (1 and 2, 3 and 4, ...) after their parent.

    A split into more than two is a series of pairs. The clusters in between die at birth and hold no rows of their own.
    """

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


def condense(Z: np.ndarray, min_cluster_size: int) -> CondensedTree:
    """Keep the splits of a sorted linkage matrix that leave several parts of `min_cluster_size` rows, at least 2."""
    n, heights = len(Z) + 1, _with_ties_equal(Z[:, 2])
    survivors, homes, origins = np.zeros((3, 2 * n - 1), np.int32)
    nodes, heads = Condensing(survivors, homes, origins, np.full(2 * n - 1, -1, np.int32)), np.empty((n, 2), np.intp)
    count = condense_merges(readonly(Z), heights, int(min_cluster_size), nodes, np.empty(n, np.int32), heads)
    splits, sizes = heads[1:count, 0], np.append(n, heads[1:count, 1])
    with np.errstate(divide="ignore", over="ignore"):
        densities = np.append(1 / heights, 0.0)
    parents, births = np.append(-1, nodes.homes[n + splits]), np.append(0.0, densities[splits])
    row_clusters, row_densities = nodes.homes[:n].astype(np.intp), densities[nodes.exits[:n]]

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
        of_first_split = tree.births <= tree.births[:2].max()
        final = (distances > epsilon) | (of_first_split & (not allow_single_cluster))
        lifted = np.where(distances[clusters] < epsilon, _first_ancestors(tree, final)[clusters], clusters)
        clusters = _topmost(tree, np.bincount(lifted, minlength=len(chosen)) > 0)
    return clusters


def label(tree: CondensedTree, clusters: np.ndarray, epsilon: float = 0.0) -> DensityGroups:
    """Group i is the rows under `clusters[i]`. The root keeps only rows that last until its end, or until `epsilon`."""
    return _groups(tree, clusters, epsilon, tree.row_clusters, tree.row_densities)


def place(
    tree: CondensedTree,
    clusters: np.ndarray,
    nearest: Neighbours,
    min_samples: int,
    alpha: float = 1.0,
    epsilon: float = 0.0,
) -> DensityGroups:
    """`label` for new rows, from at least `min_samples` of their nearest fitted rows. The tree stays as it is.

    A new row hangs on the neighbour that keeps it in a cluster up to the highest density, and leaves at that density.
    So a fitted row gets its own label again. This follows `approximate_predict` of the hdbscan package.
    """
    with np.errstate(divide="ignore", over="ignore"):
        reached = 1 / np.maximum(nearest.distances / alpha, nearest.distances[:, [min_samples - 1]])
    offered = np.minimum(reached, tree.row_densities[nearest.indices])
    best = np.arange(len(offered)), offered.argmax(axis=1)
    homes, densities = tree.row_clusters[nearest.indices[best]], offered[best]
    while len(unborn := np.flatnonzero((densities <= tree.births[homes] * _TIE) & (homes > 0))):
        homes[unborn] = tree.parents[homes[unborn]]
    return _groups(tree, clusters, epsilon, homes, densities)


def _groups(
    tree: CondensedTree, clusters: np.ndarray, epsilon: float, homes: np.ndarray, densities: np.ndarray
) -> DensityGroups:
    """For rows that leave the clusters `homes` at these densities."""
    numbers = np.full(len(tree.parents), NOISE)
    numbers[clusters] = np.arange(len(clusters))
    holders = _first_ancestors(tree, numbers != NOISE)[homes]
    labels, deaths = numbers[holders], tree.deaths[holders]
    if numbers[0] != NOISE:
        labels[densities * _TIE < (1 / epsilon if epsilon else tree.deaths[0])] = NOISE
    probabilities = np.divide(densities, deaths, out=np.ones(len(labels)), where=densities < deaths)
    return DensityGroups(labels, np.where(labels == NOISE, 0.0, probabilities))


def _with_ties_equal(heights: np.ndarray) -> np.ndarray:
    """Ascending heights, each run of tied ones raised to its last."""
    lasts = np.flatnonzero(np.append(heights[1:] > heights[:-1] * _TIE, len(heights) > 0))
    return heights[lasts].repeat(np.diff(lasts, prepend=-1))


def _outweighs_descendants(tree: CondensedTree, largest: int) -> np.ndarray:
    parents, own = tree.parents.tolist(), np.where(tree.sizes > largest, -1.0, tree.stabilities).tolist()
    below = [0.0] * len(parents)
    for cluster in range(len(parents) - 1, 0, -1):
        below[parents[cluster]] += max(own[cluster], below[cluster])
    return np.multiply(own, _TIE) >= below


def _topmost(tree: CondensedTree, chosen: np.ndarray) -> np.ndarray:
    covered = chosen[_first_ancestors(tree, chosen)[tree.parents]] & (tree.parents >= 0)
    return np.flatnonzero(chosen & ~covered)


def _first_ancestors(tree: CondensedTree, marked: np.ndarray) -> np.ndarray:
    """For each cluster, the first marked one on the way up, itself included; the root if there is none."""
    return follow_to_end(np.where(marked, np.arange(len(marked)), np.maximum(tree.parents, 0)))
