"""The walk that every search takes through the k-d tree. A set of lanes is the bits of an integer.

All rows of one leaf search together. The walk screens them against boxes and leaves in single precision, with a margin
that covers the rounding; each search then measures the few survivors exactly. Results are those of double precision.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import step
from zentroid.kernels.simd import bits, load, lowest_bit, repeat, store, where
from zentroid.kernels.spatial.norms import add_gaps
from zentroid.kernels.spatial.tree import LEAF, Tree
from zentroid.kernels.spatial.union_find import find

MARGIN = 1 + 2.0**-9
MIXED, NO_GROUP = -1, -2


class Targets(NamedTuple):
    """The rows that a search may find."""

    members: np.ndarray  # per node, zero if it has none; for a leaf, their lanes
    parents: np.ndarray  # per position, a union-find: no row looks into a node that holds only its own group
    owners: np.ndarray  # per node, a position in the group that holds all its members, or MIXED
    rarity: np.ndarray  # per node, the largest of a member; Ward's method reaches further for small clusters


class Walk(NamedTuple):
    """The state of one leaf's search."""

    stack: np.ndarray  # its height, then the nodes still to visit; two ones start it at the root
    limits: np.ndarray  # (3, lane): a lane reaches limits[0] + limits[1] x rarity, which the walk notes in limits[2]
    groups: np.ndarray  # per lane, the root of its group, or NO_GROUP
    hits: np.ndarray  # per lane, the lanes that it may reach in the leaf last visited


@step
def advance(tree: Tree, targets: Targets, queries: Tree, home: int, active: int, last: int, walk: Walk) -> tuple:
    """Walk on, nearest first, to the next leaf up to `last` that any active lane of leaf `home` may reach.

    Returns that leaf's first position and the lanes that have hits in it; no lanes once the walk is over.
    """
    stack, limits, groups, hits = walk
    members, parents, owners, rarity = targets
    tiles, boxes, splits, norm = tree.tiles, tree.boxes, tree.splits, tree.norm
    asking, columns, zeros = queries.tiles, tiles.shape[1], repeat(0, tiles.dtype, LEAF)
    height, home_node, here = stack[0], len(queries.splits) + home, np.uintp(home)
    while height and active:
        node = stack[height]
        height -= 1
        at, leaf, lanes = np.uintp(node), node - len(splits), active
        if not members[at] or leaf > last:
            continue
        if owners[at] >= 0:
            lanes &= bits(load(groups, 0, LEAF) != find(parents, owners[at]))
            if not lanes:
                continue
        reach, sums = load(limits, 0, LEAF) + load(limits, LEAF, LEAF) * rarity[at], zeros
        for column in range(columns):
            values = load(asking, (home * columns + column) * LEAF, LEAF)
            low, high = boxes[at, 0, column], boxes[at, 1, column]
            inside = where(values < high, values, high)
            sums = add_gaps(sums, values - where(inside > low, inside, low), norm)
        lanes &= bits(sums <= reach)
        if not lanes:
            continue
        if leaf < 0:
            split, left = np.uintp(splits[at]), 2 * node
            centre = queries.boxes[home_node, 0, split] + queries.boxes[home_node, 1, split]
            right_first = centre > boxes[left, 1, split] + boxes[left + 1, 0, split]
            stack[height + 1], stack[height + 2] = left + 1 - right_first, left + right_first
            height += 2
            continue
        store(limits, 2 * LEAF, reach)
        found, present = 0, members[at]
        while lanes:  # four at a time keep the core busy; the first stands in for missing ones
            first = lanes & -lanes
            a, lanes = np.uintp(lowest_bit(first)), lanes & lanes - 1
            b, lanes = np.uintp(lowest_bit(lanes or first)), lanes & lanes - 1
            c, lanes = np.uintp(lowest_bit(lanes or first)), lanes & lanes - 1
            d, lanes = np.uintp(lowest_bit(lanes or first)), lanes & lanes - 1
            to_a = to_b = to_c = to_d = zeros
            for column in range(columns):
                values = load(tiles, (leaf * columns + column) * LEAF, LEAF)
                to_a = add_gaps(to_a, values - asking[here, column, a], norm)
                to_b = add_gaps(to_b, values - asking[here, column, b], norm)
                to_c = add_gaps(to_c, values - asking[here, column, c], norm)
                to_d = add_gaps(to_d, values - asking[here, column, d], norm)
            hits[a], hits[b] = present & bits(to_a <= limits[2, a]), present & bits(to_b <= limits[2, b])
            hits[c], hits[d] = present & bits(to_c <= limits[2, c]), present & bits(to_d <= limits[2, d])
            found |= (hits[a] != 0) << a | (hits[b] != 0) << b | (hits[c] != 0) << c | (hits[d] != 0) << d
        if found:
            stack[0] = height
            return leaf * LEAF, found
    return 0, 0
