"""A k-d tree whose leaves hold 32 rows each, and the walk that every search takes through it.

All rows of one leaf search together. The walk screens them against boxes and leaves in single precision, with a margin
that covers the rounding; each search then measures the few survivors exactly. Results are those of double precision.
"""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.spatial.lanes import LANES, first_lane, lanes_equal, near_box, near_rows
from zentroid.kernels.spatial.union_find import find

MARGIN = 1 + 2.0**-9
MIXED, NO_GROUP = -1, -2
SAMPLE = 16


class Tree(NamedTuple):
    """Node 1 is the root, node i has children 2i and 2i + 1, and the upper half of the nodes are the leaves."""

    rows: np.ndarray  # exact, in tree order; an index into them is a *position*, 32 x leaf + lane
    tiles: np.ndarray  # (leaf, column, lane): the same rows, centred and rounded
    slack: np.ndarray  # per position, what that rounding can add to a reduced distance
    boxes: np.ndarray  # (node, low or high, column)
    splits: np.ndarray  # per inner node, the column that parts its children
    norm: int


class Targets(NamedTuple):
    """The rows that a search may find."""

    members: np.ndarray  # per node, zero if it has none; for a leaf, their lanes
    parents: np.ndarray  # per position, a union-find: no row finds one of its own group
    owners: np.ndarray  # per node, a position in the group that holds all its members, or MIXED
    rarity: np.ndarray  # per node, the largest 1 / size of a member; Ward's method reaches further for small clusters


class Walk(NamedTuple):
    """The state of one leaf's search."""

    stack: np.ndarray  # its height, then the nodes still to visit
    limits: np.ndarray  # (2, lane): a lane reaches limits[0] + limits[1] x rarity
    groups: np.ndarray  # per lane, the root of its group, or NO_GROUP
    hits: np.ndarray  # per lane, the lanes that it may reach in the leaf last visited


@kernel(allocates=False)
def advance(tree: Tree, targets: Targets, queries: Tree, home: int, active: int, last: int, walk: Walk) -> tuple:
    """Walk on, nearest first, to the next leaf up to `last` that any active lane of leaf `home` may reach.

    Returns that leaf's first position and the lanes that have hits in it; no lanes once the walk is over.
    """
    stack, limits, groups, hits = walk
    members, parents, owners, rarity = targets
    tiles, boxes, splits, norm = tree.tiles, tree.boxes, tree.splits, tree.norm
    home_tiles, home_boxes = queries.tiles, queries.boxes
    height, first_leaf, home_node = stack[0], len(splits), len(queries.splits) + home
    while height and active:
        node = stack[height]
        height -= 1
        lanes = active if members[node] else 0
        if owners[node] >= 0:
            lanes &= ~lanes_equal(groups, 0, find(parents, owners[node]))
        if lanes:
            lanes &= near_box(home_tiles, home, boxes, node, limits, rarity[node], norm)
        leaf = node - first_leaf
        if not lanes or leaf > last:
            continue
        if leaf < 0:
            column, left = splits[node], 2 * node
            centre = home_boxes[home_node, 0, column] + home_boxes[home_node, 1, column]
            right_first = centre > boxes[left, 1, column] + boxes[left + 1, 0, column]
            stack[height + 1], stack[height + 2] = left + 1 - right_first, left + right_first
            height += 2
            continue
        found, start = 0, leaf * LANES
        while lanes:
            a = first_lane(lanes)
            lanes &= lanes - 1
            b = first_lane(lanes) if lanes else a
            lanes &= lanes - 1
            near_a, near_b = near_rows(tiles, leaf, home_tiles, home, a, b, limits, rarity[node], norm)
            near_a &= members[node] & ~lanes_equal(parents, start, groups[a])
            near_b &= members[node] & ~lanes_equal(parents, start, groups[b])
            hits[a], hits[b] = near_a, near_b
            found |= (near_a != 0) << a | (near_b != 0) << b
        if found:
            stack[0] = height
            return start, found
    return 0, 0


@kernel(allocates=False)
def split_nodes(
    rows: np.ndarray, order: np.ndarray, keys: np.ndarray, splits: np.ndarray, node: int, span: int, levels: int
) -> None:
    """Arrange `order` under a node of `span` positions, `levels` deep: each node is halved along its widest column."""
    for level in range(levels):
        for inner in range(node << level, (node + 1) << level):
            start = inner * span - len(splits) * LANES
            size = len(order) - start if start + span > len(order) else span
            if size <= span // 2:
                continue
            step, widest = size // SAMPLE if size < 32 * SAMPLE else size // (4 * SAMPLE), -1.0
            for column in range(rows.shape[1]):
                origin, total, squares, count = rows[order[start], column], 0.0, 0.0, 0
                for position in range(start, start + size, step):
                    value = rows[order[position], column] - origin
                    total, squares, count = total + value, squares + value * value, count + 1
                if squares * count - total * total > widest:
                    widest, splits[inner] = squares * count - total * total, column
            column = splits[inner]
            for position in range(start, start + size):
                keys[np.uintp(position)] = rows[np.uintp(order[np.uintp(position)]), np.uintp(column)]
            select(keys, order, start, start + size, start + span // 2)
        span //= 2


@kernel(allocates=False)
def select(keys: np.ndarray, items: np.ndarray, start: int, stop: int, nth: int) -> None:
    """Quickselect without branches on the data: afterwards no key before `nth` is larger, and none after it smaller."""
    chance, inclusive, pivot = start, False, 0.0
    while stop - start > 1:
        if not inclusive:
            chance = (chance * 1103515245 + 12345) & 0x7FFFFFFF
            a, b, pivot = keys[start], keys[stop - 1], keys[start + (chance * (stop - start) >> 31)]
            a, b = (a, b) if a < b else (b, a)
            pivot = a if pivot < a else b if pivot > b else pivot
        border = start
        for position in range(start, stop):
            here, there = np.uintp(position), np.uintp(border)  # unsigned: no test for a negative index
            key, item = keys[here], items[here]
            keys[here], items[here] = keys[there], items[there]
            keys[there], items[there] = key, item
            border += key <= pivot if inclusive else key < pivot
        if nth >= border:
            start, inclusive = border, border == start  # nothing below the pivot: next, set its equals aside
        elif inclusive:
            return
        else:
            stop = border


@kernel(allocates=False)
def fill_leaves(rows: np.ndarray, origin: np.ndarray, tiles: np.ndarray, boxes: np.ndarray) -> None:
    """Copy rows into tiles and bound every node. The last row pads its leaf."""
    first_leaf = len(boxes) // 2
    for leaf in range(len(tiles)):
        for column in range(rows.shape[1]):
            low, high = np.inf, -np.inf
            for lane in range(LANES):
                position = leaf * LANES + lane
                value = rows[position if position < len(rows) else len(rows) - 1, column] - origin[column]
                tiles[leaf, column, lane] = value
                low, high = value if value < low else low, value if value > high else high
            boxes[first_leaf + leaf, 0, column], boxes[first_leaf + leaf, 1, column] = low, high
