"""A k-d tree whose leaves hold 32 rows each, one row a lane of a vector."""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.spatial.norms import Norm

LEAF = 32  # on every processor, so that ties fall alike
_SAMPLE = 16


class Tree(NamedTuple):
    """Node 1 is the root, node i has children 2i and 2i + 1, and the upper half of the nodes are the leaves."""

    rows: np.ndarray  # exact, in tree order; an index into them is a *position*, 32 x leaf + lane
    tiles: np.ndarray  # (leaf, column, lane): the same rows, centred and rounded
    slack: np.ndarray  # per position, what that rounding can add to a reduced distance
    boxes: np.ndarray  # (node, low or high, column)
    splits: np.ndarray  # per inner node, the column that parts its children
    norm: Norm


@kernel(allocates=False)
def split_nodes(
    rows: np.ndarray, order: np.ndarray, keys: np.ndarray, splits: np.ndarray, node: int, span: int, levels: int
) -> None:
    """Arrange `order` under a node of `span` positions, `levels` deep: each node is halved along its widest column."""
    for level in range(levels):
        for inner in range(node << level, (node + 1) << level):
            start = inner * span - len(splits) * LEAF
            size = len(order) - start if start + span > len(order) else span
            if size <= span // 2:
                continue
            stride, widest = size // _SAMPLE if size < 32 * _SAMPLE else size // (4 * _SAMPLE), -1.0
            for column in range(rows.shape[1]):
                origin, total, squares, count = rows[order[start], column], 0.0, 0.0, 0
                for position in range(start, start + size, stride):
                    value = rows[order[position], column] - origin
                    total, squares, count = total + value, squares + value * value, count + 1
                if squares * count - total * total > widest:
                    widest, splits[inner] = squares * count - total * total, column
            column = splits[inner]
            for position in range(start, start + size):
                keys[np.uintp(position)] = rows[np.uintp(order[np.uintp(position)]), np.uintp(column)]
            _select(keys, order, start, start + size, start + span // 2)
        span //= 2


@step
def _select(keys: np.ndarray, items: np.ndarray, start: int, stop: int, nth: int) -> None:
    """Quickselect without branches on the data: afterwards no key before `nth` is larger, and none after it smaller."""
    chance, inclusive, pivot = start, False, 0.0
    while stop - start > 1:
        if not inclusive:
            chance = (chance * 1103515245 + 12345) & 0x7FFFFFFF
            third = (stop - start) // 3  # not the two ends, which on a smooth curve can both be extreme
            place = start + (chance * third >> 31)
            a, b, pivot = keys[place], keys[place + third], keys[place + 2 * third]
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
def fill_nodes(rows: np.ndarray, origin: np.ndarray, tiles: np.ndarray, boxes: np.ndarray) -> None:
    """Copy rows into tiles and widen the boxes, which start empty, round them. The last row pads its leaf."""
    columns, last = rows.shape[1], len(rows) - 1
    for leaf in range(len(tiles)):
        for column in range(columns):
            low, high, position = np.inf, -np.inf, leaf * LEAF
            while position < (leaf + 1) * LEAF:
                value = rows[np.uintp(position if position < last else last), column] - origin[column]
                tiles[leaf, column, position & LEAF - 1] = value
                low, high, position = value if value < low else low, value if value > high else high, position + 1
            widen(boxes, leaf, column, low, high)


@step
def widen(boxes: np.ndarray, leaf: int, column: int, low: float, high: float) -> None:
    """Make a leaf's box, and those above it, cover a range of one column."""
    node = len(boxes) // 2 + leaf
    while node and (low < boxes[node, 0, column] or high > boxes[node, 1, column]):
        low = boxes[node, 0, column] if boxes[node, 0, column] < low else low
        high = boxes[node, 1, column] if boxes[node, 1, column] > high else high
        boxes[node, 0, column], boxes[node, 1, column] = low, high
        node //= 2
