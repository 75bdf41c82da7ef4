"""Passes over a hierarchy. Node i < n is row i, and node n + i is the outcome of merge i."""

import numpy as np

from zentroid.kernels.jit import kernel


@kernel(allocates=False)
def number_merges(starts: np.ndarray, ends: np.ndarray, tops: np.ndarray, merges: np.ndarray) -> None:
    """Write the nodes that sorted edges join, and their size, into a linkage matrix. `tops` starts as 0, 1, 2, ..."""
    n = len(starts) + 1
    for merge in range(n - 1):
        size = 0.0
        for side in range(2):
            node = ends[merge] if side else starts[merge]
            while tops[node] != node:
                above = tops[node]
                tops[node], node = n + merge, above
            tops[node], merges[merge, side] = n + merge, node
            size += 1.0 if node < n else merges[node - n, 3]
        merges[merge, 3] = size


@kernel(allocates=False)
def face_away_from_first_row(starts: np.ndarray, ends: np.ndarray, degrees: np.ndarray, links: np.ndarray) -> None:
    """Turn a tree's edges so that each starts on row 0's side. Leaves are peeled off; `links` XORs a row's edges."""
    for edge in range(len(starts)):
        links[starts[edge]] ^= edge
        links[ends[edge]] ^= edge
    for first in range(len(degrees)):
        row = first
        while row and degrees[row] == 1:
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
