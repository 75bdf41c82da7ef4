"""The minimum spanning tree, under a metric or under mutual reachability: single linkage and HDBSCAN both read it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import Index, build_index, join
from zentroid.algorithms.neighbours import Neighbours, core_distances, survey
from zentroid.algorithms.spaces import BLOCK_CELLS, Metric, Pairwise, Points, Space, space_of
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.boruvka import UNKNOWN, Exits, exits_among_neighbours, search_exits
from zentroid.kernels.spatial.dendrogram import face_away_from_first_row, number_merges
from zentroid.kernels.spatial.prim import Frontier, admit_all, admit_nearest

PRIM_ROWS, PRIM_WORK = 2000, 10**8  # up to here (rows; rows x rows x columns) measuring every pair takes milliseconds


@dataclass(frozen=True)
class Edges:
    """The n - 1 edges of a tree over n rows."""

    starts: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray

    def take(self, order: np.ndarray) -> "Edges":
        return Edges(self.starts[order], self.ends[order], self.lengths[order])

    def sorted(self) -> "Edges":
        """Shortest first; equal edges keep their order."""
        order = np.argsort(self.lengths)  # several times faster than a stable sort, even with the repair below
        lengths = self.lengths[order]
        ranks = np.concatenate([[0], np.cumsum(lengths[1:] != lengths[:-1])])[: len(order)] * len(order)
        return self.take(np.sort(ranks + order) - ranks)

    def merges(self) -> np.ndarray:
        """The linkage matrix that joins these edges in order. An edge's start is in the first column's cluster."""
        merges = np.empty((len(self.lengths), 4))
        merges[:, 2] = self.lengths
        number_merges(readonly(self.starts), readonly(self.ends), np.arange(2 * len(merges) + 1), merges)
        return merges


def spanning_tree(
    X: np.ndarray | Space, min_samples: int = 1, metric: Metric = "euclidean", alpha: float = 1.0
) -> Edges:
    """The tree's edges, shortest first, each starting on row 0's side.

    An edge is as long as the largest of distance / `alpha` and its ends' core distances, which are 0 for one sample.
    """
    space = space_of(X, metric)
    min_samples = min(min_samples, len(space))
    if suits_prim(space):
        edges = prim(space, core_distances(space, min_samples) * alpha)
        edges = edges.take(np.argsort(edges.lengths))  # the very sort of scikit-learn, so that ties fall as there
    else:
        assert isinstance(space, Points)
        edges = _through_kd_tree(space, min_samples, alpha).sorted()
    return Edges(edges.starts, edges.ends, edges.lengths / alpha)


def suits_prim(space: Space) -> bool:
    if isinstance(space, Pairwise):
        return True
    n, columns = space.rows.shape
    return space.metric == "euclidean" and n <= PRIM_ROWS and n * n * columns <= PRIM_WORK


def prim(space: Space, cores: np.ndarray) -> Edges:
    """The edges in the order in which the tree grows from row 0."""
    n = len(space)
    frontier = Frontier(np.arange(n)[::-1].copy(), cores[::-1].copy(), np.full(n, np.inf), np.zeros(n, np.intp))
    if isinstance(space, Points):
        admit_all(frontier, space.rows[::-1].T.copy(), np.empty(n))
    else:
        measure = space.measure(slice(0, n)).__getitem__ if n * n <= 8 * BLOCK_CELLS else space.measure
        for outside in range(n - 1, 0, -1):
            newest = frontier.rows[outside]
            admit_nearest(frontier, outside, measure(slice(newest, newest + 1))[0].take(frontier.rows[:outside]))
    return Edges(frontier.sources, frontier.rows, frontier.costs).take(np.arange(n - 2, -1, -1))


def _through_kd_tree(space: Points, min_samples: int, alpha: float) -> Edges:
    distinct = distinct_rows(space.rows)
    index = build_index(distinct.rows, space.norm)
    listed = 6 if space.rows.shape[1] <= 3 else 12  # the dearer a search, the more a longer list saves
    cores, nearest = survey(index, distinct.counts[index.order], min_samples, max(listed, min(min_samples, 16)))
    if alpha != 1:
        cores = space.reduce(space.restore(cores) * alpha)
    edges, rows = _boruvka(index, cores, nearest), distinct.firsts[index.order]
    originals, copies = distinct.copies()  # their edges go first, so that no tie parts a row from its copies
    starts, ends = np.concatenate([originals, rows[edges.starts]]), np.concatenate([copies, rows[edges.ends]])
    lengths = np.concatenate([index.by_row(cores)[distinct.inverse[copies]], edges.lengths])
    degrees = np.bincount(np.concatenate([starts, ends]), minlength=len(space))
    face_away_from_first_row(starts, ends, degrees, np.zeros_like(degrees))
    return Edges(starts, ends, space.restore(lengths))


def _boruvka(index: Index, cores: np.ndarray, nearest: Neighbours) -> Edges:
    """In each round every component but the largest, whose search would be the dearest, takes its cheapest exit."""
    n, count = len(cores), 0
    parents = np.arange(len(index.tree.slack))
    components = parents[:n]
    exits = Exits(np.full(n, UNKNOWN), cores.copy(), np.empty(n))
    edges = Edges(np.empty(n - 1, np.intp), np.empty(n - 1, np.intp), np.empty(n - 1))
    while count < n - 1:
        exits.cheapest.fill(np.inf)
        exits_among_neighbours(components, cores, nearest.indices, nearest.distances, exits)
        exits.cheapest[np.bincount(components).argmax()] = -1
        unsettled = (exits.ends == UNKNOWN) & (exits.costs <= exits.cheapest[components])
        if unsettled.any():
            targets = index.targets(groups=parents)
            index.search(partial(search_exits, index.tree, targets, index.lanes(unsettled), cores=cores, exits=exits))
        starts = _cheapest_exits(components, exits)
        starts = starts[join(parents, starts, exits.ends[starts])]
        new = slice(count, count + len(starts))
        edges.starts[new], edges.ends[new], edges.lengths[new] = starts, exits.ends[starts], exits.costs[starts]
        count = new.stop
    return edges


def _cheapest_exits(components: np.ndarray, exits: Exits) -> np.ndarray:
    """For each component, the first position with its cheapest exit, whichever thread found it."""
    known = np.flatnonzero((exits.ends != UNKNOWN) & (exits.costs <= exits.cheapest[components]))
    np.minimum.at(exits.cheapest, components[known], exits.costs[known])
    known = known[exits.costs[known] == exits.cheapest[components[known]]]
    firsts = np.full(len(components), len(components))
    np.minimum.at(firsts, components[known], known)
    return firsts[firsts < len(components)]
