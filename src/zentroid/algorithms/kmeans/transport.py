"""The cheapest assignment of rows to groups whose sizes have limits, for costs that stand still."""

from typing import NamedTuple

import numpy as np

from zentroid.algorithms.kmeans.assignment import require_finite
from zentroid.algorithms.kmeans.prediction import Costs, row_chunks
from zentroid.blocks.threads import map_threads, stop_if_abandoned
from zentroid.errors import InputError
from zentroid.kernels.jit import readonly
from zentroid.kernels.transport import PAUSED, SOLVED, Network, route, two_lowest

_CELLS = 2**17  # costs that stay in the cache
_WORK_PER_CALL = 10**8


class Limits(NamedTuple):
    """The fewest and the most rows that each group may have."""

    least: int
    most: int

    @classmethod
    def of(cls, size_min: int | None, size_max: int | None, n: int, k: int) -> "Limits":
        """No group is left empty, as long as there are rows for all."""
        if size_min is not None and size_min * k > n:
            raise InputError(
                "{k} groups of at least {size} rows need more than the {rows} rows that there are. "
                "Lower the least size to {possible}, or ask for fewer groups.",
                k=k,
                size=size_min,
                rows=n,
                possible=n // k,
            )
        if size_max is not None and size_max * k < n:
            raise InputError(
                "{k} groups of at most {size} rows cannot hold the {rows} rows that there are. "
                "Raise the largest size to {possible}, or ask for more groups.",
                k=k,
                size=size_max,
                rows=n,
                possible=-(-n // k),
            )
        return cls(int(max(size_min or 0, min(n // k, 1))), n if size_max is None else int(min(size_max, n)))

    def hold(self, sizes: np.ndarray) -> bool:
        return bool(self.least <= sizes.min() and sizes.max() <= self.most)


class Assignment(NamedTuple):
    labels: np.ndarray
    offsets: np.ndarray  # per group; a row's cost plus the offset is lowest in its own group


def assign_within_limits(costs: np.ndarray, size_min: int | None, size_max: int | None) -> Assignment:
    """The labels with the least total of the finite `costs` (rows x groups), under limits on every group's rows.

    `argmin(costs + offsets)` gives the labels back, but for rows that tie exactly, as copies of one row that the limits
    part do. Groups that no limit touches have the offset 0.
    """
    costs = np.ascontiguousarray(costs, np.float64)
    if not np.isfinite(costs).all():
        raise ValueError("The costs of an assignment have to be finite.")
    n, k = costs.shape
    return transport(costs.__getitem__, n, Limits.of(size_min, size_max, n, k), np.zeros(k), strict=True)


def transport(costs: Costs, n: int, limits: Limits, offsets: np.ndarray, strict: bool = False) -> Assignment:
    """The cheapest assignment, found the sooner the nearer `offsets` are to its own.

    It leaves some rows exactly on a border, unless it is to be `strict`. Among many rows, only those near a border
    take part in the flow; that is exact as long as the offsets shift by less than the others' margin.
    """
    k = len(offsets)
    if few := n * k <= _CELLS:
        costs = costs(slice(0, n)).__getitem__
    labels, gaps = _cheapest(costs, n, offsets)
    require_finite(np.minimum(gaps, 0).sum())  # NaN where no cost of a row is finite
    sizes = np.bincount(labels, minlength=k)
    if not offsets.any() and limits.hold(sizes):
        return Assignment(labels, offsets)
    count = n if few else max(_CELLS // k, n // 32)
    while True:
        margin = np.partition(gaps, count)[count] if 2 * count < n else np.inf
        movable = slice(0, n) if margin == np.inf else np.flatnonzero(gaps < margin)
        network = Network.of(readonly(costs(movable)), labels[movable].copy(), offsets, sizes, *limits)
        if _solve(network) and (spare := margin - np.ptp(network.offsets[:k] - offsets)) > 0:
            labels[movable] = network.labels
            return Assignment(labels, _off_the_borders(network, spare) if strict else _relative_to_sink(network))
        if margin == np.inf:
            raise ValueError("The costs are too large to add up. Rescale them.")
        count *= 4


def _cheapest(costs: Costs, n: int, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group with the lowest cost plus offset, and the gap to the next."""
    labels, gaps, offsets = np.empty(n, np.int32), np.empty(n), readonly(offsets, np.float64)
    parts = row_chunks(n, len(offsets) + 16)
    map_threads(lambda rows: two_lowest(readonly(costs(rows)), offsets, labels[rows], gaps[rows]), parts)
    return labels, gaps


def _solve(network: Network) -> bool:
    while (status := route(network, _WORK_PER_CALL // (len(network.offsets) + 30) ** 2 + 1)) == PAUSED:
        stop_if_abandoned()
    return status == SOLVED


def _relative_to_sink(network: Network) -> np.ndarray:
    """With the signs that the flows imply, which rounding may have blurred."""
    offsets = network.offsets[:-1] - network.offsets[-1]
    offsets[np.where(offsets > 0, network.flows < network.most, network.flows > network.least)] = 0
    return offsets


def _off_the_borders(network: Network, spare: float) -> np.ndarray:
    """Offsets under which no row ties that need not, none of them shifted by more than `spare` against another.

    The shortest paths from any one group give offsets that keep every row in place, and leave no row tied towards that
    group. So their mean over all groups leaves none tied at all.
    """
    offsets, k = _relative_to_sink(network), len(network.flows)
    slack = np.maximum(network.edges[1, :, :k] + offsets - offsets[:, None], 0)
    free = (network.least < network.flows) & (network.flows < network.most)
    paths = np.minimum(slack, min(spare, max(slack[np.isfinite(slack)].max(initial=0), np.ptp(offsets))))
    paths[np.outer(free, free) | np.eye(k, dtype=bool)] = 0
    for through in range(k):  # Floyd and Warshall
        np.minimum(paths, paths[:, through, None] + paths[through], out=paths)
    offsets -= paths.mean(axis=0)
    return offsets - (offsets[free][0] if free.any() else offsets.min())
