"""Outliers: rows beyond an empty stretch, and alone there. A long tail has no such stretch, and a group has company."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.kmeans import nearest
from zentroid.blocks.chunks import map_chunks
from zentroid.blocks.threads import map_threads
from zentroid.model.distances import partial_distances
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Number

_FAR = 5.0  # robust standard deviations
_GAP = 1.5  # times as far out as the row before
_FEW = 0.05  # of the rows; more than that are part of the data
_MOST_PROBES = 2000


@dataclass(frozen=True)
class Fence:
    robust: Preparation  # to robust standard deviations from the median
    below: np.ndarray  # per column, how far down is still ordinary
    above: np.ndarray
    radius: float = np.inf  # the same for all columns together
    pockets: np.ndarray | None = None  # rows beyond the fence that hold together
    pocket_radii: np.ndarray | None = None
    tolerance: float = 1.0

    def outlyingness(self, values: np.ndarray) -> np.ndarray:
        """Above 1 for an outlier, and the larger the farther out it lies."""
        return np.concatenate(map_chunks(lambda chunk: self._outlyingness(values[chunk]), *values.shape))

    def farthest_column(self, values: np.ndarray) -> np.ndarray:
        return np.abs(self.deviations(values)).argmax(axis=1)

    @np.errstate(over="ignore")
    def deviations(self, values: np.ndarray) -> np.ndarray:
        z = self.robust.scaled(values)
        z[np.isnan(z)] = 0
        return np.clip(z, -1e100, 1e100, out=z)

    def _outlyingness(self, values: np.ndarray) -> np.ndarray:
        z = self.deviations(values)
        radii = np.sqrt(np.einsum("ij,ij->i", z, z))
        outlyingness = radii / self.radius
        far = np.flatnonzero(radii > _FAR)  # no nearer row can be beyond a column's limit
        outlyingness[far] = np.maximum(
            outlyingness[far], np.maximum(z[far] / self.above, -z[far] / self.below).max(axis=1)
        )
        beyond = np.flatnonzero(outlyingness > 1)
        if self.pockets is not None and self.pocket_radii is not None and len(beyond):
            pocket, squares = nearest(z[beyond], self.pockets)
            outlyingness[beyond[np.sqrt(squares) <= self.pocket_radii[pocket]]] = 0
        return outlyingness / self.tolerance


def fence_for(values: np.ndarray, frequencies: np.ndarray | None, variables: tuple[Number, ...]) -> Fence:
    """`values` are in original units and canonical order."""
    limits = map_threads(lambda j: _column_limits(variables[j], values[:, j], frequencies), range(len(variables)))
    robust, below, above = zip(*limits, strict=True)
    fence = Fence(Preparation(robust), np.array(below), np.array(above))
    radii = np.concatenate(map_chunks(lambda c: np.linalg.norm(fence.deviations(values[c]), axis=1), *values.shape))
    ordinary = radii[fence.outlyingness(values) <= 1]
    floor = max(np.sqrt(len(variables)) + _FAR, _GAP * float(np.median(radii)))
    fence = replace(fence, radius=_limit(np.sort(ordinary[ordinary > floor / _GAP]), floor))
    frequencies = np.ones(len(values)) if frequencies is None else frequencies
    beyond = np.flatnonzero(fence.outlyingness(values) > 1)
    if not len(beyond):
        return fence
    fence = _with_pockets(fence, values[beyond], frequencies[beyond], frequencies.sum())
    outlyingness = fence.outlyingness(values[beyond])
    farthest_first = np.argsort(-outlyingness, kind="stable")
    allowed = max(_FEW * frequencies.sum(), min(frequencies.sum() / 10, 2))
    too_many = np.cumsum(frequencies[beyond][farthest_first]) > allowed
    return replace(fence, tolerance=outlyingness[farthest_first][too_many].max(initial=1) * (1 + 1e-9))


@np.errstate(over="ignore")
def _column_limits(variable: Number, column: np.ndarray, frequencies: np.ndarray | None) -> tuple[Number, float, float]:
    spread = Distribution.of(variable.terms(column)[0], frequencies)
    if not len(spread):
        return variable, np.inf, np.inf
    median, (low, high) = spread.quantile(0.5), spread.inner_range(_FEW)
    if low == high:  # nearly all rows share one value, so the others set the scale
        low, high = Distribution(spread.values, np.ones(len(spread))).inner_range(_FEW)
    sd = (high - low) / 3.29 or spread.span or 1.0  # a normal's middle 90 % span 3.29 standard deviations
    z = (spread.values - median) / sd
    tails = -z[z < -_FAR / _GAP][::-1], z[z > _FAR / _GAP]
    return variable.but(center=median, scale=sd, weight=1.0), _limit(tails[0], _FAR), _limit(tails[1], _FAR)


def _limit(tail: np.ndarray, floor: float) -> float:
    """Where the first gap in an ascending tail begins to count."""
    limits = np.maximum(_GAP * np.r_[0, tail], floor)
    return float(limits[np.argmax(np.r_[tail, np.inf] > limits)]) if np.isfinite(limits).all() else floor


def _with_pockets(fence: Fence, values: np.ndarray, frequencies: np.ndarray, total: float) -> Fence:
    """Company is a few rows as near as ordinary rows are to each other, or twice as many fairly near."""
    step = -(-len(values) // _MOST_PROBES)
    z, frequencies = fence.deviations(values[::step]), frequencies[::step] * step
    remote = np.abs(z).max(axis=1) > 1e6  # would swamp the others' distances in rounding
    z, frequencies = z[~remote], frequencies[~remote]
    if not len(z):
        return fence
    distances = np.sqrt(partial_distances(z, z))
    company = max(5, np.sqrt(total) / 20, 2 * step)
    close = np.full(len(z), 1.5 * np.sqrt(2 * z.shape[1]))
    loose = np.linalg.norm(z, axis=1) / 4
    radii = np.maximum(
        np.where((distances <= close[:, None]) @ frequencies >= company, close, 0),
        np.where((distances <= loose[:, None]) @ frequencies >= 2 * company, loose, 0),
    )
    return replace(fence, pockets=z[radii > 0], pocket_radii=radii[radii > 0]) if radii.any() else fence
