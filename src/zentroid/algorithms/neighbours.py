"""Exact nearest neighbours. Small jobs measure every pair, which also spares a first run compiling the tree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.distance_table import SMALL_ROWS, cores_in, distance_table, lowest, table_between
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import Index, build_index
from zentroid.algorithms.spaces import Metric, Pairwise, Points, Space, measure_between, points_of, space_of
from zentroid.kernels.spatial.nearest import nearest_rows, pool_for
from zentroid.kernels.spatial.tree import LEAF
from zentroid.kernels.spatial.walk import Walk

TASK_CELLS = 2**19  # neighbours that one task holds


class Neighbours(NamedTuple):
    """A row for each query, nearest first."""

    indices: np.ndarray
    distances: np.ndarray


def neighbours(X: np.ndarray, k: int, metric: Metric = "euclidean") -> Neighbours:
    """The k nearest *other* rows of every row; all the others if there are fewer."""
    space = space_of(X, metric)
    k = min(k, len(space) - 1)
    if len(space) <= SMALL_ROWS:
        return Neighbours(*lowest(distance_table(space), k))
    if isinstance(space, Points):
        index = build_index(space.rows, space.norm)
        found = _sorted_nearest(space, index, index, k + 1)
    else:
        found = _nearest_in_blocks(space, len(space), k + 1)
    keep = found.indices != np.arange(len(space))[:, None]
    keep[keep.all(axis=1), -1] = False  # a row with many copies need not be on its own list
    return Neighbours(found.indices[keep].reshape(len(space), k), found.distances[keep].reshape(len(space), k))


def nearest_among(queries: np.ndarray, reference: np.ndarray, k: int = 1, metric: Metric = "euclidean") -> Neighbours:
    """The k nearest reference rows of every query row; all of them if there are fewer."""
    k = min(k, len(reference))
    if not len(queries):
        return Neighbours(np.empty((0, k), np.intp), np.empty((0, k)))
    if queries.shape[1] != reference.shape[1]:
        raise ValueError(f"The queries have {queries.shape[1]} columns and the reference has {reference.shape[1]}.")
    space, asking = points_of(reference, metric), points_of(queries, metric)
    if not (space and asking):
        return _nearest_in_blocks(
            Pairwise(len(reference), measure_between(queries, reference, metric)), len(queries), k
        )
    if max(len(space), len(asking)) <= SMALL_ROWS:
        return Neighbours(*lowest(table_between(asking, space), k))
    index, distinct = build_index(space.rows, space.norm), distinct_rows(asking.rows)
    found = _sorted_nearest(space, index, build_index(distinct.rows, space.norm, like=index), k)
    return Neighbours(found.indices[distinct.inverse], found.distances[distinct.inverse])


def core_distances(X: np.ndarray | Space, min_samples: int, metric: Metric = "euclidean") -> np.ndarray:
    """The radius at which each row has `min_samples` rows around it, itself included. Memory is linear in the rows."""
    space = space_of(X, metric)
    k = min(min_samples, len(space))
    if k == 1:
        return np.zeros(len(space))
    if len(space) <= SMALL_ROWS:
        return cores_in(distance_table(space), k)
    if isinstance(space, Pairwise):
        return np.concatenate([np.partition(block, k - 1, axis=1)[:, k - 1].copy() for _, block in space.blocks()])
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


def _nearest_in_blocks(space: Pairwise, count: int, k: int) -> Neighbours:
    result = Neighbours(np.empty((count, k), np.intp), np.empty((count, k)))
    for rows, block in space.blocks(count):
        found = np.argpartition(block, k - 1, axis=1)[:, :k]
        found = np.take_along_axis(found, np.take_along_axis(block, found, axis=1).argsort(axis=1), axis=1)
        result.indices[rows], result.distances[rows] = found, np.take_along_axis(block, found, axis=1)
    return result
