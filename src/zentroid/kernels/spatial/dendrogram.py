"""Passes over a hierarchy. Node i < n is row i, and node n + i is the outcome of merge i."""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import prefetch

_AHEAD = 12


@kernel(allocates=False)
def number_merges(starts: np.ndarray, ends: np.ndarray, tops: np.ndarray, merges: np.ndarray) -> None:
    """Write the nodes that sorted edges join, and their size, into a linkage matrix.

    `tops` points from a node to one above it, or is minus its size while there is none. It starts as -1.
    """
    n = len(starts) + 1
    for merge in range(n - 1):
        size = 0
        for side in range(2):
            rows = ends if side else starts
            if merge + 2 * _AHEAD < n:  # sorted edges lie all over the table
                prefetch(tops, rows[merge + 2 * _AHEAD - 1])
                prefetch(tops, abs(tops[np.uintp(rows[merge + _AHEAD])]))
            node = rows[merge]
            while tops[np.uintp(node)] >= 0:
                above = tops[np.uintp(node)]
                tops[np.uintp(node)], node = n + merge, above
            size -= tops[np.uintp(node)]
            tops[np.uintp(node)], merges[merge, side] = n + merge, node
        tops[n + merge], merges[merge, 3] = -size, size


@kernel(allocates=False)
def face_away_from(root: int, starts: np.ndarray, ends: np.ndarray, degrees: np.ndarray, links: np.ndarray) -> None:
    """Turn a tree's edges so that each starts on the root's side. Leaves are peeled off; `links` XORs a row's edges."""
    for edge in range(len(starts)):
        links[starts[edge]] ^= edge
        links[ends[edge]] ^= edge
    for first in range(len(degrees)):
        row = first
        while row != root and degrees[row] == 1:
            edge = links[row]
            inner = starts[edge] + ends[edge] - row
            starts[edge], ends[edge], degrees[row] = inner, row, 0
            degrees[inner] -= 1
            links[inner] ^= edge
            row = inner


class Condensing(NamedTuple):
    """Per node of a hierarchy. A *level* is a set of connected merges of equal height, which happen at once."""

    survivors: np.ndarray  # its rows that are still in a large enough part once its parent's level is undone
    homes: np.ndarray  # its last cluster
    origins: np.ndarray  # the cluster that its level divides
    exits: np.ndarray  # the merge at which it fell out of its last cluster; starts as -1, the others as 0


@kernel(allocates=False)
def condense_merges(
    merges: np.ndarray, heights: np.ndarray, smallest: int, nodes: Condensing, queue: np.ndarray, heads: np.ndarray
) -> int:
    """Follow the hierarchy down, breadth first.

    A merge is a split only if parts of `smallest` rows survive on both sides. Per cluster, `heads` gets the merge
    that split it off and its size. Returns the number of clusters.
    """
    survivors, homes, origins, exits = nodes
    n, clusters, queued = len(merges) + 1, 1, 1
    for merge in range(n - 1):
        for side in range(2):
            child = int(merges[merge, side])
            if child >= n:
                if heights[child - n] != heights[merge]:
                    survivors[child] = merges[child - n, 3] if merges[child - n, 3] >= smallest else 0
                survivors[n + merge] += survivors[child]
    queue[0] = 2 * n - 2
    for turn in range(n - 1):
        node = queue[turn]
        merge = node - n
        splits = survivors[int(merges[merge, 0])] and survivors[int(merges[merge, 1])]
        for side in range(2):
            child = int(merges[merge, side])
            home, left_at = homes[node], exits[node]
            if splits:
                home, heads[clusters, 0], heads[clusters, 1] = clusters, merge, survivors[child]
                clusters += 1
            elif left_at < 0 and not survivors[child]:
                home, left_at = origins[node], merge
            homes[child], exits[child] = home, left_at
            if child >= n:
                origins[child] = origins[node] if heights[child - n] == heights[merge] else home
                queue[queued] = child
                queued += 1
    return clusters
