"""Build the k-d tree, and spread a search over its leaves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from zentroid.algorithms.limits import require_time_for_pairs
from zentroid.blocks.threads import map_threads
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.links import PLAIN, Prices, search_links
from zentroid.kernels.spatial.norms import CHEBYSHEV, EUCLIDEAN, Norm
from zentroid.kernels.spatial.tree import LEAF, Tree, fill_nodes, split_nodes
from zentroid.kernels.spatial.union_find import unite_pairs
from zentroid.kernels.spatial.walk import MIXED, NO_GROUP, Targets, Walk
from zentroid.kernels.tiles import aligned_zeros

SUBTREE_ROWS = 2**15  # built by one call, within a core's cache
WIDEST_IN_SINGLE = 4096  # columns; beyond, the rounding of a sum outgrows the margin
TASK_WORK = 2**31  # rows x rows x columns: a fraction of a second, so that Ctrl-C is heard
SERIAL_WORK = 2**22  # below this, starting threads costs more than it saves


@dataclass(frozen=True)
class Index:
    tree: Tree
    order: np.ndarray  # the row at each position
    origin: np.ndarray  # of the tiles

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Values per position, put back in row order."""
        restored = np.empty_like(values[: len(self.order)])
        restored[self.order] = values[: len(self.order)]
        return restored

    def lanes(self, chosen: np.ndarray | bool = True) -> np.ndarray:
        """Per leaf, the set of lanes whose positions are chosen."""
        flags = np.zeros(len(self.tree.slack), bool)
        flags[: len(self.order)] = chosen
        return np.packbits(flags, bitorder="little").view("<u4").astype(np.int64)

    def targets(
        self, chosen: np.ndarray | bool = True, groups: np.ndarray | None = None, rarity: np.ndarray | None = None
    ) -> Targets:
        """The chosen positions. `groups` is a flat union-find over all lanes; by default each position is alone."""
        nodes, kind = len(self.tree.boxes), self.tree.tiles.dtype
        members = self._per_node(self.lanes(chosen), np.bitwise_or, 0)
        if groups is None:
            groups, owners = np.arange(len(self.tree.slack)), np.full(nodes, MIXED)
        else:
            lowest, highest = self._extreme(groups, np.minimum, len(groups)), self._extreme(groups, np.maximum, 0)
            owners = np.where(lowest == highest, lowest, MIXED)
        rarest = np.full(nodes, PLAIN, kind) if rarity is None else self._extreme(rarity, np.maximum, 0).astype(kind)
        return Targets(members, groups, owners, rarest)

    def search(
        self, task: Callable[[tuple[int, int], Walk], Any], among: "Index | None" = None, cap: int = 512
    ) -> None:
        """Call `task(range of at most cap leaves, walk)` until all leaves are done, on threads where that pays."""
        leaves, columns, _ = self.tree.tiles.shape
        in_reach = min(len((among or self).order), 256 << columns)  # each column about halves what the tree spares
        leaf_work = LEAF * in_reach * columns
        step = leaves if leaves * leaf_work < SERIAL_WORK else min(-(-leaves // 8), TASK_WORK // leaf_work)
        step = max(1, min(step, cap))

        def run(start: int) -> None:
            stack, hits = np.zeros(64, np.int64), np.zeros(LEAF, np.int64)
            walk = Walk(stack, np.zeros((3, LEAF), self.tree.tiles.dtype), np.full(LEAF, NO_GROUP), hits)
            task((start, min(start + step, leaves)), walk)

        map_threads(run, range(0, leaves, step))

    def link(
        self,
        asking: np.ndarray,
        targets: Targets,
        prices: Prices,
        cheapest: np.ndarray,
        ends: np.ndarray,
        floors: np.ndarray,
    ) -> None:
        """Run `search_links` for the positions that are asking."""
        search = partial(search_links, self.tree, targets, self.lanes(asking))
        self.search(partial(search, prices=prices, cheapest=cheapest, ends=ends, floors=floors))

    def _extreme(self, values: np.ndarray, combine: np.ufunc, neutral: float) -> np.ndarray:
        rows = len(self.order)
        return self._per_node(combine.reduceat(values[:rows], np.arange(0, rows, LEAF)), combine, neutral)

    def _per_node(self, per_leaf: np.ndarray, combine: np.ufunc, neutral: float) -> np.ndarray:
        first = len(self.tree.splits)
        nodes = np.full(2 * first, neutral, per_leaf.dtype)
        nodes[first : first + len(per_leaf)] = per_leaf
        while first > 1:
            combine(nodes[first : 2 * first : 2], nodes[first + 1 : 2 * first : 2], out=nodes[first // 2 : first])
            first //= 2
        return nodes


def build_index(rows: np.ndarray, norm: Norm, like: Index | None = None, exact: bool = False) -> Index:
    """A tree over finite rows. Queries for another tree are built `like` it, so that both round alike.

    Its tiles and boxes are in single precision, unless that is too coarse or they are asked to be `exact`.
    """
    if not like:
        require_time_for_pairs(len(rows), rows.shape[1], through_tree=True)
    order, splits = _arrange(readonly(rows, np.float64))
    rows = readonly(rows.take(order, axis=0), np.float64)
    if like:
        return Index(_tile(rows, splits, norm, like.origin, like.tree.tiles.dtype), order, like.origin)
    if not exact:
        sample = np.sort(rows[:: len(rows) // 32 + 1], axis=0)
        median = sample[len(sample) // 2]
        if _rounds_finely(tree := _tile(rows, splits, norm, median, np.dtype(np.float32))):
            return Index(tree, order, median)
    zero = np.zeros(rows.shape[1])
    return Index(_tile(rows, splits, norm, zero, np.dtype(np.float64)), order, zero)


def join(parents: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Unite pairs in a union-find and flatten it. Returns which of them joined two sets."""
    joined = np.empty(len(starts), bool)
    unite_pairs(parents, readonly(starts, np.intp), readonly(ends, np.intp), joined)
    return joined


def _arrange(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    depth = ((len(rows) - 1) // LEAF).bit_length()
    order, keys, splits = np.arange(len(rows)), np.empty(len(rows)), np.zeros(1 << depth, np.intp)

    def split(level: int, levels: int) -> None:
        span = LEAF << (depth - level)
        nodes = range(1 << level, (1 << level) - (-len(rows) // span))
        map_threads(lambda node: split_nodes(rows, order, keys, splits, node, span, levels), nodes)

    top = max(0, depth - (SUBTREE_ROWS // LEAF).bit_length() + 1)
    for level in range(top):
        split(level, 1)
    split(top, depth - top)
    return order, splits


def _tile(rows: np.ndarray, splits: np.ndarray, norm: Norm, origin: np.ndarray, kind: np.dtype) -> Tree:
    leaves, columns = -(-len(rows) // LEAF), rows.shape[1]
    tiles = aligned_zeros(leaves * columns * LEAF, kind).reshape(leaves, columns, LEAF)
    boxes = np.empty((2 * len(splits), 2, columns), kind)
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    fill_nodes(rows, origin, tiles, boxes)
    if kind == np.float64:
        return Tree(rows, tiles, np.zeros(leaves * LEAF, kind), boxes, splits, norm)
    # Rounding moves a row by up to 2^-24 of its length; these factors bound what that does to a reduced distance.
    factor = 2.0**-35 if norm == EUCLIDEAN else 2.0**-22
    return Tree(rows, tiles, _reduced_lengths(tiles, norm).ravel() * factor + 1e-30, boxes, splits, norm)


def _rounds_finely(tree: Tree) -> bool:
    """Whether single precision resolves the leaves. If not, its margin would let every row through the screen."""
    boxes = tree.boxes[len(tree.splits) :][: len(tree.tiles)]
    if tree.tiles.shape[1] > WIDEST_IN_SINGLE or not np.isfinite(tree.slack).all():
        return False
    blurred = _reduced_lengths(boxes[:, 1] - boxes[:, 0], tree.norm) < tree.slack[::LEAF]
    starts = np.flatnonzero(blurred[:-1]) * LEAF
    unequal = (tree.rows[starts] != tree.rows[starts + LEAF - 1]).any(axis=1)  # leaves of copies have nothing to lose
    return int(np.count_nonzero(unequal)) <= len(boxes) // 50


def _reduced_lengths(vectors: np.ndarray, norm: Norm) -> np.ndarray:
    """Along axis 1."""
    with np.errstate(over="ignore"):
        if norm == EUCLIDEAN:
            return np.einsum("ij...,ij...->i...", vectors, vectors)
        return np.abs(vectors).max(axis=1) if norm == CHEBYSHEV else np.abs(vectors).sum(axis=1)
