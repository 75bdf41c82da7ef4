"""DBSCAN (Ester, Kriegel, Sander and Xu 1996) in linear memory, with groups that do not depend on the row order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from zentroid.algorithms.duplicates import distinct_rows, row_hashes
from zentroid.algorithms.hierarchy import in_order_of_appearance
from zentroid.algorithms.kd_tree import build_index, join
from zentroid.algorithms.spaces import Metric, Points, Space, space_of
from zentroid.kernels.spatial.density import connect_cores, weigh_neighbourhoods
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


@dataclass(frozen=True)
class Neighbourhoods:
    """All pairs within eps that start in some consecutive rows, ordered by their start."""

    rows: slice
    starts: np.ndarray
    ends: np.ndarray
    distances: np.ndarray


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

    def within_eps(rows: slice, block: np.ndarray) -> Neighbourhoods:
        starts, ends = np.nonzero(block <= eps)
        return Neighbourhoods(rows, starts + rows.start, ends, block[starts, ends])

    def identity(row: int) -> np.ndarray:
        if isinstance(X, np.ndarray) and metric != "precomputed":
            return X[row]
        return np.sort(space.measure(slice(row, row + 1), 0)[0])

    return from_neighbourhoods((within_eps(*block) for block in space.blocks()), min_samples, weights, identity)


def from_neighbourhoods(
    blocks: Iterable[Neighbourhoods], min_samples: float, weights: np.ndarray, identity: Callable[[int], np.ndarray]
) -> DenseGroups:
    """One pass over the blocks, in row order. Of equally near core rows, the one whose `identity` sorts first wins."""
    parents, core = np.arange(len(weights)), np.zeros(len(weights), bool)
    sparse = []  # the neighbourhoods of rows that are not core, which are small
    for block in blocks:
        rows, starts, ends = block.rows, block.starts, block.ends
        core[rows] = np.bincount(starts - rows.start, weights[ends], rows.stop - rows.start) >= min_samples
        from_core = core[starts]
        linked = from_core & core[ends]  # a pair that ends in a later block comes up again there
        join(parents, starts[linked], ends[linked])
        sparse.append((starts[~from_core], ends[~from_core], block.distances[~from_core]))
    starts, ends, distances = (np.concatenate(field) for field in zip(*sparse, strict=True))
    starts, ends, distances = (field[core[ends]] for field in (starts, ends, distances))
    least = np.full(len(core), np.inf)
    np.minimum.at(least, starts, distances)
    starts, ends = (field[distances == least[starts]] for field in (starts, ends))
    anchors = np.where(core, np.arange(len(core)), NOISE)
    anchors[starts] = ends
    torn = np.isin(starts, starts[parents[ends] != parents[anchors[starts]]])
    key = cache(lambda row: identity(row).tolist())
    for row, rival in zip(starts[torn].tolist(), ends[torn].tolist(), strict=True):
        anchors[row] = min(anchors[row], rival, key=key)
    return _numbered(np.where(anchors == NOISE, NOISE, parents[anchors]), core)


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
    join(cores.parents, anchors[:0], anchors[:0])
    groups = np.where(anchors == NOISE, NOISE, cores.parents[anchors])
    return _numbered(index.by_row(groups)[distinct.inverse], index.by_row(core)[distinct.inverse])


def _numbered(groups: np.ndarray, core: np.ndarray) -> DenseGroups:
    numbers, of_cores = np.full(len(groups) + 1, NOISE), groups[core]
    numbers[of_cores] = in_order_of_appearance(of_cores)
    return DenseGroups(numbers[groups], core)
