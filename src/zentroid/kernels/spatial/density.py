"""DBSCAN's searches. None keeps a neighbourhood, so memory does not depend on the radius, which is reduced."""

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import bits, load, lowest_bit, store
from zentroid.kernels.spatial.norms import distance
from zentroid.kernels.spatial.tree import LEAF, Tree
from zentroid.kernels.spatial.union_find import find, unite
from zentroid.kernels.spatial.walk import MARGIN, MIXED, Targets, Walk, advance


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
    stack, limits, _, hits = walk
    rows = tree.rows
    for home in range(leaves[0], leaves[1]):
        store(limits, 0, load(tree.slack, home * LEAF, LEAF) + radius * MARGIN)
        stack[0] = stack[1] = 1
        active = lanes[home]
        while True:
            start, pending = advance(tree, targets, tree, home, active, len(rows), walk)
            if not pending:
                break
            while pending:
                lane = lowest_bit(pending)
                pending &= pending - 1
                row, near = home * LEAF + lane, hits[lane]
                total = totals[row]
                while near and total < enough:
                    other = start + lowest_bit(near)
                    near &= near - 1
                    total += weights[np.uintp(other)] * (distance(rows, row, rows, other, tree.norm) <= radius)
                totals[row] = total
                active &= ~((total >= enough) << lane)


@kernel(allocates=False)
def connect_cores(tree: Tree, cores: Targets, lanes: np.ndarray, leaves: tuple, walk: Walk, radius: float) -> None:
    """Unite the core rows within the radius of each other. A node known to lie in a row's own group is passed over."""
    members, parents, owners, _ = cores
    stack, limits, groups, hits = walk
    rows = tree.rows
    for home in range(leaves[0], leaves[1]):
        store(limits, 0, load(tree.slack, home * LEAF, LEAF) + radius * MARGIN)
        stack[0] = stack[1] = 1
        active = lanes[home]
        while active:
            for lane in range(LEAF):
                groups[lane] = find(parents, home * LEAF + lane)
            start, pending = advance(tree, cores, tree, home, active, home, walk)
            if not pending:
                root = groups[lowest_bit(active)]
                if not active & bits(load(groups, 0, LEAF) != root):
                    _claim(len(members) // 2 + home, root, members, parents, owners)
                break
            while pending:
                lane = lowest_bit(pending)
                pending &= pending - 1
                row = home * LEAF + lane
                near = hits[lane] & bits(load(parents, start, LEAF) != groups[lane])
                while near:
                    other = start + lowest_bit(near)
                    near &= near - 1
                    if find(parents, other) != find(parents, row):
                        if distance(rows, row, rows, other, tree.norm) > radius:
                            continue
                        unite(parents, row, other)
                    near &= bits(load(parents, start, LEAF) != parents[np.uintp(other)])


@kernel(allocates=False)
def absorb_lists(
    first: int,
    counts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    enough: float,
    core: np.ndarray,
    parents: np.ndarray,
) -> None:
    """Mark and unite the core rows from `first` on, given their neighbours."""
    stop = 0
    for row in range(first, first + len(counts)):
        start, stop, total = stop, stop + counts[row - first], 0.0
        for pair in range(start, stop):
            total += weights[ends[pair]]
        core[row] = total >= enough
        for pair in range(start, stop if core[row] else start):
            if core[ends[pair]] and parents[ends[pair]] != parents[row]:
                unite(parents, row, ends[pair])


@step
def _claim(node: int, root: int, members: np.ndarray, parents: np.ndarray, owners: np.ndarray) -> None:
    """Record that a node's core rows are all in one group, and its ancestors' too as far as that holds."""
    owners[node] = root
    while node > 1:
        sibling = node ^ 1
        if members[sibling] and (owners[sibling] == MIXED or find(parents, owners[sibling]) != root):
            return
        node //= 2
        owners[node] = root
