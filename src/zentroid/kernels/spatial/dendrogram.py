"""Passes over a hierarchy. Node i < n is row i, and node n + i is the outcome of merge i."""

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


@kernel(allocates=False)
def condense_merges(
    merges: np.ndarray, smallest: int, queue: np.ndarray, homes: np.ndarray, exits: np.ndarray, heads: np.ndarray
) -> int:
    """Follow the hierarchy down, breadth first; a merge counts as a split only if both sides have `smallest` rows.

    Per node, `homes` gets its last cluster and `exits` the merge at which it fell out of that (it starts as -1).
    Per cluster, `heads` gets the merge that split it off and its own node. Returns the number of clusters.
    """
    n, clusters, queued = len(merges) + 1, 1, 1
    queue[0] = 2 * n - 2
    for turn in range(n - 1):
        node = queue[turn]
        merge, large = node - n, 0
        for side in range(2):
            child = int(merges[merge, side])
            large |= (child >= n and merges[child - n, 3] >= smallest) << side
        for side in range(2):
            child = int(merges[merge, side])
            homes[child], exits[child] = homes[node], exits[node]
            if large == 3:
                homes[child], heads[clusters, 0], heads[clusters, 1] = clusters, merge, child
                clusters += 1
            elif exits[node] < 0 and not large >> side & 1:
                exits[child] = merge
            if child >= n:
                queue[queued] = child
                queued += 1
    return clusters
