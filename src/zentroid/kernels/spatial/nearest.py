"""The k nearest rows."""

from typing import NamedTuple

import numpy as np

from zentroid.kernels.jit import kernel, step
from zentroid.kernels.simd import load, lowest_bit, repeat, store, where
from zentroid.kernels.spatial.norms import add_gaps, distance
from zentroid.kernels.spatial.tree import LEAF, Tree
from zentroid.kernels.spatial.walk import MARGIN, Targets, Walk, advance

PREVIEW = 2 * LEAF  # rows that give a first limit, before anything is measured exactly


class Pool(NamedTuple):
    """Candidates, in the shape (slot, lane), so that one vector operation sorts for all lanes."""

    distances: np.ndarray
    positions: np.ndarray
    counts: np.ndarray  # per lane
    rough: np.ndarray  # the preview's distances


def pool_for(k: int, precision: np.dtype) -> Pool:
    shape = (_full(k) + LEAF, LEAF)
    return Pool(np.full(shape, np.inf), np.zeros(shape, np.int32), np.zeros(LEAF, np.intp), np.empty(shape, precision))


def _full(k: int) -> int:
    return k + k // 2 + 12


@kernel(allocates=False)
def nearest_rows(
    tree: Tree,
    targets: Targets,
    queries: Tree,
    lanes: np.ndarray,
    leaves: tuple,
    walk: Walk,
    pool: Pool,
    found: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Fill `found` and `distances`, nearest first, with a row for each query in the range of `leaves`.

    Whenever a lane's part of the pool is full, all lanes are sorted and cut back to their best k.
    """
    keys, items, counts, rough = pool
    stack, limits, _, hits = walk
    rows, slack, k = tree.rows, queries.slack, found.shape[1]
    for home in range(leaves[0], leaves[1]):
        active, fullest, previewed = lanes[home], 0, k > PREVIEW // 2
        store(limits, 0, repeat(np.inf, limits.dtype, LEAF))
        stack[0] = stack[1] = reached = 1
        while reached:
            start, reached = advance(tree, targets, queries, home, active, len(rows), walk)
            if not previewed:
                _preview(tree, start, queries, home, k, rough, limits)
                stack[0] = stack[1] = previewed = True
                continue
            pending = reached
            while pending:
                lane = lowest_bit(pending)
                pending &= pending - 1
                own = np.uintp(lane)
                near, count = hits[own], counts[own]
                while near:
                    position = start + lowest_bit(near)
                    near &= near - 1
                    keys[np.uintp(count), own] = distance(queries.rows, home * LEAF + lane, rows, position, tree.norm)
                    items[np.uintp(count), own] = position
                    count += 1
                counts[own], fullest = count, count if count > fullest else fullest
            if not reached or fullest > len(keys) - LEAF:
                _sort_lanes(keys, items, fullest)
                for slot in range(k, fullest):
                    store(keys, slot * LEAF, repeat(np.inf, keys.dtype, LEAF))
                for lane in range(LEAF):
                    if counts[lane] >= k:
                        counts[lane], limits[0, lane] = k, keys[k - 1, lane] * MARGIN + slack[home * LEAF + lane]
                        active &= ~((keys[k - 1, lane] == 0) << lane)
                fullest = k
        for lane in range(LEAF):
            row, counts[lane] = np.uintp((home - leaves[0]) * LEAF + lane), 0
            for rank in range(k if row < len(found) else 0):
                found[row, rank], distances[row, rank], keys[rank, lane] = items[rank, lane], keys[rank, lane], np.inf


@step
def _preview(tree: Tree, start: int, queries: Tree, home: int, k: int, best: np.ndarray, limits: np.ndarray) -> None:
    """Limit each lane to its k-th nearest among the rows round `start`, with a margin for either rounding."""
    tiles, columns, first = tree.tiles, tree.tiles.shape[1], start & -PREVIEW
    for rank in range(k):
        store(best, rank * LEAF, load(limits, 0, LEAF))
    for position in range(first, first + PREVIEW if first + PREVIEW < len(tree.rows) else len(tree.rows)):
        sums = repeat(0, tiles.dtype, LEAF)
        for column in range(columns):
            value = tiles[np.uintp(position // LEAF), column, position & LEAF - 1]
            sums = add_gaps(sums, load(queries.tiles, (home * columns + column) * LEAF, LEAF) - value, tree.norm)
        for rank in range(k):
            held = load(best, rank * LEAF, LEAF)
            store(best, rank * LEAF, where(sums < held, sums, held))
            sums = where(sums > held, sums, held)
    slack = load(queries.slack, home * LEAF, LEAF)
    store(limits, 0, (load(best, (k - 1) * LEAF, LEAF) * MARGIN + slack) * MARGIN + slack)


@step
def _sort_lanes(keys: np.ndarray, items: np.ndarray, count: int) -> None:
    """Batcher's merge exchange over the first slots: which ones it compares does not depend on the data."""
    top = 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        span, side, gap = top, 0, bit
        while gap > 0:
            slot = side
            while slot + gap < count:
                low, high = slot * LEAF, (slot + gap) * LEAF
                a, b = load(keys, low, LEAF), load(keys, high, LEAF)
                i, j, swap = load(items, low, LEAF), load(items, high, LEAF), b < a
                store(keys, low, where(swap, b, a))
                store(keys, high, where(swap, a, b))
                store(items, low, where(swap, j, i))
                store(items, high, where(swap, i, j))
                slot += 1 + ((slot + 1) & bit ^ side)
            span, side, gap = span // 2, bit, span - bit
        bit //= 2
