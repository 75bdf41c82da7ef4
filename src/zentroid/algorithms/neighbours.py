"""Exact nearest neighbours. Jobs of moderate size do without the k-d tree, which spares a first run compiling it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from zentroid.algorithms.distance_table import kth_lowest, lowest, map_bands
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import Index, build_index
from zentroid.algorithms.spaces import Metric, Points, Space, space_of, spaces_of
from zentroid.blocks.threads import map_threads
from zentroid.kernels.spatial.nearest import nearest_rows, pool_for
from zentroid.kernels.spatial.norms import EUCLIDEAN
from zentroid.kernels.spatial.tree import LEAF
from zentroid.kernels.spatial.walk import Walk

TASK_CELLS = 2**19  # neighbours that one task holds
ALL_PAIRS_WORK = 1.2e9  # pairs x (columns + 8): 10,000 rows of 4 columns, or 5,600 of 30
FEW_ROWS = 64  # on either side; a tree over the other side would cost more than measuring every pair

_SHORT_LIST = 32  # neighbours that cost little more to list than to count
_SLAB = 128  # queries that share their candidates


class Neighbours(NamedTuple):
    """A row for each query, nearest first."""

    indices: np.ndarray
    distances: np.ndarray


def neighbours(X: np.ndarray | Space, k: int, metric: Metric = "euclidean") -> Neighbours:
    """The k nearest *other* rows of every row; all the others if there are fewer. Ties fall as in `nearest_among`."""
    space = space_of(X, metric)
    k = min(k, len(space) - 1)
    found = nearest_in(space, space, k + 1)
    keep = found.indices != np.arange(len(space))[:, None]
    keep[keep.all(axis=1), -1] = False  # a row with many copies need not be on its own list
    return Neighbours(found.indices[keep].reshape(len(space), k), found.distances[keep].reshape(len(space), k))


def nearest_among(
    queries: np.ndarray, reference: np.ndarray, k: int = 1, metric: Metric = "euclidean", **options: Any
) -> Neighbours:
    """The k nearest reference rows of every query row, with their distances; all of them if there are fewer.

    The metric is any that `space_of` takes but "precomputed". Up to ALL_PAIRS_WORK, the first of equally near rows
    wins. Beyond it the k-d tree may choose another, but the same on every processor and thread count.
    """
    k = min(k, len(reference))
    if not len(queries):
        return Neighbours(np.empty((0, k), np.intp), np.empty((0, k)))
    return nearest_in(*spaces_of(queries, reference, metric, **options), k)


def nearest_in(queries: Space, space: Space, k: int) -> Neighbours:
    """`nearest_among` for two spaces of one form, the second with at least k rows."""
    if isinstance(queries, Points) and isinstance(space, Points) and _tree_pays(len(queries), space):
        index = build_index(space.rows, space.norm)
        if queries is space:
            return _sorted_nearest(space, index, index, k)
        distinct = distinct_rows(queries.rows)
        found = _sorted_nearest(space, index, build_index(distinct.rows, space.norm, like=index), k)
        return Neighbours(found.indices[distinct.inverse], found.distances[distinct.inverse])
    if isinstance(queries, Points) and isinstance(space, Points) and len(queries) >= 4 * _SLAB:
        reach = round(len(space) * (k / len(space)) ** (1 / space.columns)) + k  # twice what an even spread needs
        if 2 * reach + _SLAB < len(space) / 2:
            return _nearest_in_slabs(queries, space, k, reach)
    return _nearest_of_all(queries, space, k)


def core_distances(X: np.ndarray | Space, min_samples: int, metric: Metric = "euclidean") -> np.ndarray:
    """The radius at which each row has `min_samples` rows around it, itself included. Memory is linear in the rows."""
    space = space_of(X, metric)
    k = min(min_samples, len(space))
    if k == 1:
        return np.zeros(len(space))
    if not (isinstance(space, Points) and _tree_pays(len(space), space)):
        if k <= _SHORT_LIST:
            return nearest_in(space, space, k).distances[:, -1].copy()
        return np.concatenate(map_bands(lambda rows: kth_lowest(space[rows].distances_to(space), k), len(space), space))
    distinct = distinct_rows(space.rows)
    index = build_index(distinct.rows, space.norm)
    cores, _ = survey(index, distinct.counts[index.order], k, keep=1)
    return space.restore(index.by_row(cores))[distinct.inverse]


def survey(index: Index, counts: np.ndarray, min_samples: int, keep: int) -> tuple[np.ndarray, Neighbours]:
    """By position and reduced: the core distances of rows that occur `counts` times, and their `keep` nearest rows."""
    n = len(counts)
    k, keep, has_copies = min(max(min_samples, keep), n), min(keep, n), counts.max() > 1
    cores, kept = np.zeros(n), Neighbours(np.empty((n, keep), np.int32), np.empty((n, keep)))

    def digest(span: slice, found: np.ndarray, distances: np.ndarray) -> None:
        kept.indices[span], kept.distances[span] = found[:, :keep], distances[:, :keep]
        if min_samples > 1 and has_copies:
            ranks = np.count_nonzero(np.cumsum(counts[found], axis=1) < min_samples, axis=1)
            cores[span] = distances[np.arange(len(ranks)), ranks]
        elif min_samples > 1:
            cores[span] = distances[:, min_samples - 1]

    _search(index, index, k, digest)
    return cores, kept


def _sorted_nearest(space: Points, index: Index, queries: Index, k: int) -> Neighbours:
    result = Neighbours(np.empty((len(queries.order), k), np.intp), np.empty((len(queries.order), k)))

    def digest(span: slice, found: np.ndarray, distances: np.ndarray) -> None:
        rows = queries.order[span]
        result.indices[rows], result.distances[rows] = index.order[found], space.restore(distances)

    _search(index, queries, k, digest)
    return result


def _search(index: Index, queries: Index, k: int, digest: Callable[[slice, np.ndarray, np.ndarray], None]) -> None:
    """Hand `digest` the nearest positions and their reduced distances, for one span of query positions at a time."""
    targets, lanes = index.targets(), queries.lanes()

    def task(leaves: tuple[int, int], walk: Walk) -> None:
        span = slice(leaves[0] * LEAF, min(leaves[1] * LEAF, len(queries.order)))
        shape, pool = (span.stop - span.start, k), pool_for(k, index.tree.tiles.dtype)
        found, distances = np.empty(shape, np.int32), np.empty(shape)
        nearest_rows(index.tree, targets, queries.tree, lanes, leaves, walk, pool, found, distances)
        digest(span, found, distances)

    queries.search(task, among=index, cap=min(512, TASK_CELLS // (LEAF * k)))


def _nearest_of_all(queries: Space, space: Space, k: int) -> Neighbours:
    bands = map_bands(lambda rows: lowest(queries[rows].distances_to(space), k), len(queries), space)
    return Neighbours(*map(np.concatenate, zip(*bands, strict=True)))


def _nearest_in_slabs(queries: Points, space: Points, k: int, reach: int) -> Neighbours:
    """The result of `_nearest_of_all`, sooner where columns are few (Friedman, Baskett and Shustek 1975).

    With the rows sorted along one column, a query is measured against `reach` rows on either side. Only if a row
    beyond them could be nearer, going by that column alone, is it measured against all.
    """
    column = space.rows.var(axis=0).argmax()
    order, asking = (np.argsort(points.rows[:, column]) for points in (space, queries))
    sorted_values = np.concatenate([[-np.inf], space.rows[order, column], [np.inf]])
    result = Neighbours(np.empty((len(queries), k), np.intp), np.empty((len(queries), k)))

    def search(first: int) -> np.ndarray:
        rows = asking[first : first + _SLAB]
        values = queries.rows[rows, column]
        start, stop = np.clip(
            np.searchsorted(sorted_values, values[[0, -1]]) + np.array([-reach, reach]), 0, len(space)
        )
        slab = np.sort(order[start:stop])
        found, distances = lowest(queries[rows].distances_to(space[slab]), k)
        result.indices[rows], result.distances[rows] = slab[found], distances
        margins = np.maximum(np.minimum(values - sorted_values[start], sorted_values[stop + 1] - values), 0)
        return rows[distances[:, -1] >= space.restore(margins**2 if space.norm == EUCLIDEAN else margins)]

    if len(unsure := np.concatenate(map_threads(search, range(0, len(queries), _SLAB)))):
        result.indices[unsure], result.distances[unsure] = _nearest_of_all(queries[unsure], space, k)
    return result


def _tree_pays(queries: int, space: Points) -> bool:
    return min(queries, len(space)) > FEW_ROWS and queries * len(space) * (space.columns + 8) > ALL_PAIRS_WORK
