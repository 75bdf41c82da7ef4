"""DBSCAN (Ester, Kriegel, Sander and Xu 1996) in linear memory, with groups that do not depend on the row order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.duplicates import distinct_rows, row_hashes
from zentroid.algorithms.hierarchy import follow_to_end, in_order_of_appearance
from zentroid.algorithms.kd_tree import build_index, join
from zentroid.algorithms.spaces import BLOCK_CELLS, Metric, Points, Space, space_of
from zentroid.kernels.jit import readonly
from zentroid.kernels.spatial.density import absorb_lists, connect_cores, weigh_neighbourhoods
from zentroid.kernels.spatial.links import PLAIN, Prices

NOISE = -1
ROLES = ("noise", "border", "core")


@dataclass(frozen=True)
class DenseGroups:
    labels: np.ndarray  # from 0 in order of each group's first core row, or NOISE
    core: np.ndarray  # per row, whether it is one

    @property
    def roles(self) -> np.ndarray:
        """Per row, an index into ROLES."""
        return (self.labels != NOISE).astype(np.int8) + self.core


class Neighbourhoods(NamedTuple):
    """The rows within eps of some rows, one list after the other."""

    counts: np.ndarray
    ends: np.ndarray
    distances: np.ndarray | None = None


Lister = Callable[[slice | np.ndarray, bool], Neighbourhoods]  # for these rows, with distances or without


def dbscan(
    X: np.ndarray | Space,
    eps: float,
    min_samples: float = 5,
    metric: Metric = "euclidean",
    weights: np.ndarray | None = None,
) -> DenseGroups:
    """A row is core if the rows within `eps`, itself included, weigh `min_samples`. Others join their nearest core."""
    space = space_of(X, metric)
    weights = np.ones(len(space)) if weights is None else np.asarray(weights, np.float64)
    if isinstance(space, Points):
        return _through_kd_tree(space, float(space.reduce(float(eps))), float(min_samples), weights)

    def around(rows: slice | np.ndarray, measured: bool) -> Neighbourhoods:
        block = space.measure(space.rows[rows], space.rows)
        pairs, firsts = np.flatnonzero(block <= eps), np.arange(len(block) + 1) * len(space)
        counts = np.diff(np.searchsorted(pairs, firsts))
        return Neighbourhoods(counts, pairs - firsts[:-1].repeat(counts), block.take(pairs) if measured else None)

    def identity(row: int) -> np.ndarray:
        if isinstance(X, np.ndarray) and metric != "precomputed":
            return X[row]
        return np.sort(space.measure(space.rows[[row]], space.rows)[0])

    return from_neighbourhoods(around, BLOCK_CELLS // len(space) + 1, min_samples, weights, identity)


def from_neighbourhoods(
    around: Lister, step: int, min_samples: float, weights: np.ndarray, identity: Callable[[int], np.ndarray]
) -> DenseGroups:
    """One pass, `step` rows at a time. Of equally near core rows, the one whose `identity` sorts first wins."""
    n, weights = len(weights), readonly(weights, np.float64)
    parents, core, thin = np.arange(n), np.zeros(n, bool), []
    for first in range(0, n, step):
        rows = slice(first, min(first + step, n))
        counts, ends, _ = around(rows, False)
        absorb_lists(
            first, readonly(counts, np.intp), readonly(ends, np.intp), weights, float(min_samples), core, parents
        )
        others = np.flatnonzero(~core[rows])  # their lists are short, so they can be kept
        thin.append(((first + others).repeat(counts[others]), ends[(~core[rows]).repeat(counts)]))
    starts, ends = map(np.concatenate, zip(*thin, strict=True))
    starts, ends, parents = starts[core[ends]], ends[core[ends]], follow_to_end(parents)
    anchors = np.where(core, np.arange(n), NOISE)
    anchors[starts] = ends
    torn = np.unique(starts[parents[ends] != parents[anchors[starts]]])  # within reach of several groups
    for batch in np.split(torn, range(step, len(torn), step)) if len(torn) else ():
        _settle(batch, around(batch, True), core, identity, anchors)
    return _numbered(np.where(anchors == NOISE, NOISE, parents[anchors]), core)


def _settle(
    rows: np.ndarray,
    lists: Neighbourhoods,
    core: np.ndarray,
    identity: Callable[[int], np.ndarray],
    anchors: np.ndarray,
) -> None:
    """Anchor each of these rows to its nearest core row."""
    assert lists.distances is not None
    starts, ends, gaps = (field[core[lists.ends]] for field in (rows.repeat(lists.counts), lists.ends, lists.distances))
    least = np.full(len(core), np.inf)
    np.minimum.at(least, starts, gaps)
    starts, ends = (field[gaps == least[starts]] for field in (starts, ends))
    anchors[starts] = ends
    tied = anchors[starts] != ends
    for row, rival in zip(starts[tied], ends[tied], strict=True):
        anchors[row] = min(anchors[row], rival, key=lambda end: identity(end).tolist())


def _through_kd_tree(space: Points, radius: float, min_samples: float, weights: np.ndarray) -> DenseGroups:
    distinct = distinct_rows(space.rows)
    index = build_index(distinct.rows, space.norm)
    tree, n = index.tree, len(index.order)
    weights, totals = np.bincount(distinct.inverse, weights)[index.order], np.zeros(n)
    enough = min_samples if weights.min() >= 0 else np.inf  # a negative weight can take back what was reached
    weigh = partial(weigh_neighbourhoods, tree, index.targets(), index.lanes())
    index.search(partial(weigh, radius=radius, enough=enough, weights=weights, totals=totals))

    core = totals >= min_samples
    cores, anchors = index.targets(core), np.where(core, np.arange(n), NOISE)
    # Ties go by the rows' contents, which no row order changes.
    prices = Prices(np.full(n, PLAIN), np.zeros(n), row_hashes(tree.rows).view(np.int64))
    index.link(~core, cores, prices, np.full(n, radius), anchors, np.zeros(n))
    index.search(partial(connect_cores, tree, cores, index.lanes(core), radius=radius))
    join(cores.parents, anchors[:0], anchors[:0])  # only flattens
    groups = np.where(anchors == NOISE, NOISE, cores.parents[anchors])
    return _numbered(index.by_row(groups)[distinct.inverse], index.by_row(core)[distinct.inverse])


def _numbered(groups: np.ndarray, core: np.ndarray) -> DenseGroups:
    numbers, of_cores = np.full(len(groups) + 1, NOISE), groups[core]
    numbers[of_cores] = in_order_of_appearance(of_cores)
    return DenseGroups(numbers[groups], core)
