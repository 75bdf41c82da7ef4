"""DBSCAN's three searches. None keeps a neighbourhood, so memory does not depend on the radius, which is reduced."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import LANES, distance, first_lane, lanes_equal
from zentroid.kernels.spatial.tree import MARGIN, MIXED, Targets, Tree, Walk, advance
from zentroid.kernels.spatial.union_find import find, unite


@kernel(allocates=False)
def weigh_neighbourhoods(
    tree: Tree,
    targets: Targets,
    lanes: np.ndarray,
    leaves: tuple,
    walk: Walk,
    radius: float,
    enough: float,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add up the weights within the radius of each row, and stop at `enough`."""
    rows, norm, hits = tree.rows, tree.norm, walk.hits
    for home in range(leaves[0], leaves[1]):
        active = lanes[home]
        _begin(tree.slack, home, radius, walk.limits, walk.stack)
        while True:
            start, reached = advance(tree, targets, tree, home, active, len(rows), walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                row, near = home * LANES + lane, hits[lane]
                total = totals[row]
                while near and total < enough:
                    other = start + first_lane(near)
                    near &= near - 1
                    total += weights[np.uintp(other)] * (distance(rows, row, rows, other, norm) <= radius)
                totals[row] = total
                active &= ~((total >= enough) << lane)


@kernel(allocates=False)
def connect_cores(tree: Tree, cores: Targets, lanes: np.ndarray, leaves: tuple, walk: Walk, radius: float) -> None:
    """Unite the core rows within the radius of each other. A node known to lie in a row's own group is passed over."""
    rows, norm = tree.rows, tree.norm
    members, parents, owners, _ = cores
    stack, limits, groups, hits = walk
    for home in range(leaves[0], leaves[1]):
        active = lanes[home]
        if not active:
            continue
        _begin(tree.slack, home, radius, limits, stack)
        while True:
            for lane in range(LANES):
                groups[lane] = find(parents, home * LANES + lane)
            start, reached = advance(tree, cores, tree, home, active, home, walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                row = home * LANES + lane
                root = find(parents, row)
                near = hits[lane] & ~lanes_equal(parents, start, root)
                while near:
                    other = start + first_lane(near)
                    near &= near - 1
                    if find(parents, other) != root:
                        if distance(rows, row, rows, other, norm) > radius:
                            continue
                        unite(parents, root, other)
                        root = find(parents, row)
                    near &= ~lanes_equal(parents, start, parents[other])
        root = groups[first_lane(active)]
        if not active & ~lanes_equal(groups, 0, root):
            _claim(len(members) // 2 + home, root, members, parents, owners)


@kernel(allocates=False)
def nearest_cores(
    tree: Tree, cores: Targets, lanes: np.ndarray, leaves: tuple, walk: Walk, gaps: np.ndarray, nearest: np.ndarray
) -> None:
    """The nearest core row within `gaps`, which starts as the radius; of several, the first by its coordinates."""
    rows, slack, norm = tree.rows, tree.slack, tree.norm
    stack, limits, _, hits = walk
    for home in range(leaves[0], leaves[1]):
        _begin(slack, home, gaps[home * LANES], limits, stack)
        while True:
            start, reached = advance(tree, cores, tree, home, lanes[home], len(rows), walk)
            if not reached:
                break
            while reached:
                lane = first_lane(reached)
                reached &= reached - 1
                row, near = home * LANES + lane, hits[lane]
                while near:
                    other = start + first_lane(near)
                    near &= near - 1
                    gap, best = distance(rows, row, rows, other, norm), nearest[row]
                    if gap < gaps[row] or (gap == gaps[row] and (best < 0 or _precedes(rows, other, best))):
                        gaps[row], nearest[row], limits[0, lane] = gap, other, gap * MARGIN + slack[row]


@kernel(allocates=False)
def _begin(slack: np.ndarray, home: int, radius: float, limits: np.ndarray, stack: np.ndarray) -> None:
    for lane in range(LANES):
        limits[0, lane] = radius * MARGIN + slack[home * LANES + lane]
    stack[0] = stack[1] = 1


@kernel(allocates=False)
def _claim(node: int, root: int, members: np.ndarray, parents: np.ndarray, owners: np.ndarray) -> None:
    """Record that a node's core rows are all in one group, and its ancestors' too as far as that holds."""
    owners[node] = root
    while node > 1:
        sibling = node ^ 1
        if members[sibling] and (owners[sibling] == MIXED or find(parents, owners[sibling]) != root):
            return
        node //= 2
        owners[node] = root


@kernel(allocates=False)
def _precedes(rows: np.ndarray, a: int, b: int) -> bool:
    for column in range(rows.shape[1]):
        if rows[a, column] != rows[b, column]:
            return rows[a, column] < rows[b, column]
    return False
