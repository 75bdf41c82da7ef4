"""The exact silhouette of every row (Rousseeuw 1987), in memory that grows with the rows alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zentroid.algorithms.distance_table import CACHED_CELLS
from zentroid.algorithms.hierarchy import members_of
from zentroid.algorithms.spaces import Metric, Points, Space, space_of
from zentroid.blocks.threads import map_threads, stop_if_abandoned
from zentroid.kernels.jit import readonly
from zentroid.kernels.silhouette import Runs, add_to_groups, sum_distances
from zentroid.kernels.simd import LANES
from zentroid.kernels.spatial.norms import EUCLIDEAN
from zentroid.kernels.tiles import aligned_zeros, as_tiles

Sums = Callable[[np.ndarray], np.ndarray]  # for some rows: their weighted distances to each group, as (group, row)

_SQUARED = ("sqeuclidean", "cosine", "correlation")  # squared Euclidean distances, the last two on a sphere
_RUN = 32  # distances added in float32 before the sum goes on in float64
_FEW_ROWS = 1024  # up to here float64 costs a millisecond or two


def silhouettes(
    X: np.ndarray | Space,
    labelings: Sequence[ArrayLike] | np.ndarray,
    weights: np.ndarray | None = None,
    metric: Metric = "euclidean",
    **options: Any,
) -> np.ndarray:
    """One row of silhouettes per labeling, to within 1e-6, under any metric that `space_of` takes.

    A row labelled -1 is left out and gets NaN. A row alone in its group gets 0, as do all rows of a labeling with
    one group. Integer weights equal repeated rows.
    """
    if not len(X) or not len(labelings):
        return np.empty((len(labelings), len(X)))
    labels = np.asarray(labelings)
    if labels.shape[1:] != (len(X),):
        raise ValueError(f"Labelings of shape {labels.shape} do not fit {len(X)} rows.")
    weights = np.ones(len(X)) if weights is None else np.asarray(weights, np.float64)
    if isinstance(X, np.ndarray) and metric in ("euclidean", "l2") and not options:
        scores = _euclidean(X, labels, weights)
    elif isinstance(space := space_of(X, metric, **options), Points) and space.metric in _SQUARED:
        scores = _through_means(_centered(space.rows), Groups(labels, weights))
    else:
        scores = _through_all_pairs(space, Groups(labels, weights))
    scores[labels < 0] = np.nan
    return scores


class Groups:
    """The groups of all labelings under one numbering."""

    def __init__(self, labels: np.ndarray, weights: np.ndarray) -> None:
        numbered = [np.unique(labeling, return_inverse=True) for labeling in labels]
        self.firsts = np.cumsum([0, *(len(names) for names, _ in numbered)])
        self.numbers = np.array([numbers for _, numbers in numbered]) + self.firsts[:-1, None]
        self.sizes = np.concatenate([np.bincount(numbers, weights) * (names >= 0) for names, numbers in numbered])
        self.weights = weights

    def scores(self, sums_of: Sums, at_once: int | None = None) -> np.ndarray:
        """Every row's silhouette in each labeling."""
        at_once = at_once or CACHED_CELLS // len(self.sizes) + 1
        return _contrast(*self.mean_distances(sums_of, np.arange(len(self.weights)), at_once))

    def mean_distances(self, sums_of: Sums, chosen: np.ndarray, at_once: int) -> tuple[np.ndarray, np.ndarray]:
        """For the chosen rows in each labeling: to the rest of their group (NaN if none), and to the nearest other."""

        def measure(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            sums, mine = sums_of(part), (self.numbers[:, part], np.arange(len(part)))
            company = self.sizes[mine[0]] - np.minimum(self.weights[part], 1)
            own = sums[mine] / np.where(company > 0, company, np.nan)
            means = np.divide(sums, self.sizes[:, None], out=np.full_like(sums, np.inf), where=self.sizes[:, None] > 0)
            means[mine] = np.inf
            return own, np.minimum.reduceat(means, self.firsts[:-1])

        own, other = np.concatenate(
            map_threads(measure, np.split(chosen, range(at_once, len(chosen), at_once))), axis=2
        )
        return own, other


def _contrast(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((other - own) / np.maximum(own, other))


def _centered(X: np.ndarray) -> np.ndarray:
    """Around the median and within -1 and 1; silhouettes depend on neither place nor scale."""
    rows = np.subtract(X, np.median(X[:: len(X) // 256 + 1], axis=0), dtype=np.float64, order="C")
    rows /= np.ldexp(2.0, np.frexp(max(rows.max(), -rows.min()))[1] - 1)  # by a power of two, which rounds nothing
    return rows


def _euclidean(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """In single precision, and again in double precision for the rows where that may be too coarse."""
    order = np.lexsort(labels[::-1])
    groups, rows = Groups(labels[:, order], weights[order]), _centered(X[order])
    own, other = np.empty(labels.shape), np.empty(labels.shape)
    pending = np.arange(len(X))
    if len(X) > _FEW_ROWS:
        own, other = _euclidean_means(rows.astype(np.float32), groups, pending)
        # Rounding moves a row by up to 6e-8 of its length, which has to vanish beside its mean distances.
        lengths = np.sqrt(np.einsum("nd,nd->n", rows, rows))
        pending = np.flatnonzero((np.maximum(own, other) < np.maximum(lengths / 8, 1e-10)).any(axis=0))
    if len(pending):
        own[:, pending], other[:, pending] = _euclidean_means(rows, groups, pending)
    scores = np.empty(labels.shape)
    scores[:, order] = _contrast(own, other)
    return scores


def _euclidean_means(rows: np.ndarray, groups: Groups, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Groups.mean_distances` for rows that are sorted by their labels."""
    starts_run = np.arange(len(rows)) % _RUN == 0
    starts_run[1:] |= (groups.numbers[:, 1:] != groups.numbers[:, :-1]).any(axis=0)
    edges, unit, count = (
        np.append(np.flatnonzero(starts_run), len(rows)),
        groups.weights.max() or 1.0,
        len(groups.sizes),
    )
    numbers = np.ascontiguousarray(groups.numbers[:, edges[:-1]].T)
    runs = Runs(rows, (groups.weights / unit).astype(rows.dtype), edges, numbers)

    def sums_of(part: np.ndarray) -> np.ndarray:
        tiles = as_tiles(rows[part])
        sums = aligned_zeros(len(tiles) * count * LANES, np.float64).reshape(-1, count, LANES)
        sum_distances(tiles, runs, sums)
        return sums.transpose(1, 0, 2).reshape(count, -1)[:, : len(part)] * unit

    # Parts that stay in the cache, and that end soon enough for Ctrl-C.
    tiles_at_once = max(1, min(16, 2**13 // count, 2**12 // rows.shape[1], 2**26 // (rows.size + 16 * len(rows))))
    return groups.mean_distances(sums_of, chosen, tiles_at_once * LANES)


def _through_means(rows: np.ndarray, groups: Groups) -> np.ndarray:
    """The mean squared distance to a group is that to its mean plus its variance, so no pairs need measuring."""
    means, variances = np.zeros((len(groups.sizes), rows.shape[1])), np.zeros(len(groups.sizes))
    for numbers in groups.numbers:
        for members in members_of(numbers):
            if groups.sizes[group := numbers[members[0]]]:
                shares, offsets = groups.weights[members] / groups.sizes[group], rows[members] - rows[members[0]]
                shift = (offsets * shares[:, None]).sum(axis=0)  # from a member, so that identical rows give exactly 0
                means[group] = rows[members[0]] + shift
                variances[group] = (np.square(offsets - shift).sum(axis=1) * shares).sum()
    points, centres = (Points(values, EUCLIDEAN, "sqeuclidean") for values in (rows, means))
    return groups.scores(
        lambda part: ((points[part].distances_to(centres)[:, : len(means)] + variances) * groups.sizes).T
    )


def _through_all_pairs(space: Space, groups: Groups) -> np.ndarray:
    height, numbers, weights = CACHED_CELLS // LANES, readonly(groups.numbers.T), readonly(groups.weights)

    def sums_of(part: np.ndarray) -> np.ndarray:
        sums, chosen = np.zeros((len(groups.sizes), LANES)), space[part]
        for band in (slice(start, start + height) for start in range(0, len(space), height)):
            stop_if_abandoned()
            add_to_groups(space[band].distances_to(chosen), weights[band], numbers[band], sums)
        return sums[:, : len(part)]

    return groups.scores(sums_of, LANES)
