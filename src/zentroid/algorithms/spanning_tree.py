"""The minimum spanning tree, under a metric or under mutual reachability: single linkage and HDBSCAN both read it."""

from typing import NamedTuple

import numpy as np

from zentroid.algorithms.boruvka import boruvka
from zentroid.algorithms.distance_table import SMALL_ROWS, distance_table, kth_lowest
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import build_index
from zentroid.algorithms.neighbours import survey
from zentroid.algorithms.spaces import Metric, Points, Space, space_of
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.dendrogram import face_away_from, number_merges
from zentroid.kernels.spatial.links import Links
from zentroid.kernels.spatial.prim import grow_tree


class Edges(NamedTuple):
    """The n - 1 edges of a tree over n rows."""

    starts: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray

    @staticmethod
    def concatenate(parts: "list[Edges]") -> "Edges":
        return Edges(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, order: np.ndarray) -> "Edges":
        return Edges(self.starts[order], self.ends[order], self.lengths[order])

    def between(self, rows: np.ndarray) -> "Edges":
        """The same edges, with `rows[i]` in place of i."""
        return Edges(rows[self.starts], rows[self.ends], self.lengths)

    def sorted(self) -> "Edges":
        """Shortest first; equal edges keep their order."""
        order = np.argsort(self.lengths)  # several times faster than a stable sort, even with the repair below
        lengths = self.lengths[order]
        if not (rises := lengths[1:] != lengths[:-1]).all():
            ranks = np.concatenate([[0], np.cumsum(rises)]) * len(order)
            order = np.sort(ranks + order) - ranks
        return Edges(self.starts[order], self.ends[order], lengths)

    def merges(self) -> np.ndarray:
        """The linkage matrix that joins these edges in order. An edge's start is in the first column's cluster."""
        merges = np.empty((len(self.lengths), 4))
        merges[:, 2] = self.lengths
        number_merges(readonly(self.starts), readonly(self.ends), np.full(2 * len(merges) + 1, -1, np.int32), merges)
        return merges


def spanning_tree(
    X: np.ndarray | Space, min_samples: int = 1, metric: Metric = "euclidean", alpha: float = 1.0
) -> Edges:
    """The tree's edges, shortest first, each starting on row 0's side.

    An edge is as long as the largest of distance / `alpha` and its ends' core distances, which are 0 for one sample.
    """
    space = space_of(X, metric)
    min_samples = min(min_samples, len(space))
    if isinstance(space, Points) and len(space) > SMALL_ROWS:
        return through_kd_tree(space, min_samples, alpha).sorted()
    table = distance_table(space)
    cores = kth_lowest(table, min_samples - 1)  # the diagonal is infinite, so a row does not count itself
    return prim(table if alpha == 1 else np.divide(table, alpha, out=table), cores).sorted()


def prim(table: np.ndarray, cores: np.ndarray | float = 0.0) -> Edges:
    """The edges in the order in which the tree grows from row 0."""
    n, width = table.shape
    floors, costs = np.full(width, np.inf), np.full((1, width), np.inf)
    floors[:n] = cores
    edges = Links(np.empty(n - 1, np.intp), np.empty(n - 1, np.intp), np.empty(n - 1))
    grow_tree(table, floors, costs, np.zeros(width, np.int32), edges)
    return Edges(*edges)


def through_kd_tree(space: Points, min_samples: int = 1, alpha: float = 1.0) -> Edges:
    """The edges unsorted, except that those to copies come first, so that no tie parts a row from its copies."""
    distinct = distinct_rows(space.rows)
    index = build_index(distinct.rows, space.norm)
    listed = 6 if space.rows.shape[1] <= 3 else 12  # the dearer a search, the more a longer list saves
    cores, nearest = survey(index, distinct.counts[index.order], min_samples, max(listed, min(min_samples, 16)))
    if alpha != 1:
        cores = space.reduce(space.restore(cores) * alpha)
    edges = Edges(*boruvka(index, cores, nearest))
    degrees = np.bincount(np.concatenate([edges.starts, edges.ends]))  # scikit-learn's labels show the direction
    face_away_from(index.order.argmin(), edges.starts, edges.ends, degrees, np.zeros_like(degrees))
    edges = edges.between(distinct.firsts[index.order])
    if len(cores) < len(space):
        originals, copies = distinct.copies()
        edges = Edges.concatenate([Edges(originals, copies, index.by_row(cores)[distinct.inverse[copies]]), edges])
    return edges._replace(lengths=space.restore(edges.lengths) / alpha)
