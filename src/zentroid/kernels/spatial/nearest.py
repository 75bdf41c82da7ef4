"""The k nearest rows."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import LANES, distance, first_lane
from zentroid.kernels.spatial.tree import MARGIN, Targets, Tree, Walk, advance, select


@kernel(allocates=False)
def nearest_rows(
    tree: Tree,
    targets: Targets,
    queries: Tree,
    lanes: np.ndarray,
    leaves: tuple,
    walk: Walk,
    pool: tuple,
    found: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Fill `found` and `distances`, a row for each query in the range of `leaves`; the farthest comes last.

    Each lane gathers candidates in its part of the pool, which is cut back to the best k when it has grown by half.
    """
    keys, items, counts, bounds = pool
    rows, query_rows, slack, norm = tree.rows, queries.rows, queries.slack, tree.norm
    stack, limits, _, hits = walk
    k, room = found.shape[1], len(keys) // LANES
    for home in range(leaves[0], leaves[1]):
        active = lanes[home]
        for lane in range(LANES):
            counts[lane], bounds[lane], limits[0, lane] = 0, np.inf, np.inf
        stack[0] = stack[1] = 1
        while True:
            start, reached = advance(tree, targets, queries, home, active, len(rows), walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                query, near, base, bound = home * LANES + lane, hits[lane], lane * room, bounds[lane]
                end = base + counts[lane]
                while near:
                    position = start + first_lane(near)
                    near &= near - 1
                    gap = distance(query_rows, query, rows, position, norm)
                    keys[np.uintp(end)], items[np.uintp(end)] = gap, position
                    end += gap < bound
                if end - base > k + k // 2:
                    select(keys, items, base, end, base + k - 1)
                    end, bound = base + k, keys[base + k - 1]
                    bounds[lane], limits[0, lane] = bound, bound * MARGIN + slack[query]
                    active &= ~((bound == 0) << lane)
                counts[lane] = end - base
        reached = lanes[home]
        while reached:
            lane = first_lane(reached)
            reached &= reached - 1
            base, row = lane * room, (home - leaves[0]) * LANES + lane
            select(keys, items, base, base + counts[lane], base + k - 1)
            for rank in range(k):
                found[row, rank], distances[row, rank] = items[base + rank], keys[base + rank]
