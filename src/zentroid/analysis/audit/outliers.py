"""Outliers: rows beyond an empty stretch, and alone there. A long tail has no such stretch, and a group has company."""

from dataclasses import dataclass, replace

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.far_groups import FEWEST_ROWS, FarGroups
from zentroid.blocks.chunks import map_chunks
from zentroid.blocks.threads import map_threads
from zentroid.model.preparation import Preparation
from zentroid.model.variables import Number

_FAR = 5.0  # robust standard deviations
_GAP = 1.5  # times as far out as the row before
_FEW = 0.05  # of the rows; more than that are part of the data


@dataclass(frozen=True)
class Fence:
    robust: Preparation  # to robust standard deviations from the median
    below: np.ndarray  # per column, how far down is still ordinary
    above: np.ndarray
    radius: float = np.inf  # the same for all columns together
    far_groups: FarGroups | None = None  # rows beyond the fence that hold together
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
        if self.far_groups is not None:
            outlyingness[beyond[self.far_groups.of(z[beyond]) >= 0]] = 0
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
    fence = _with_far_groups(fence, values[beyond], frequencies[beyond], frequencies.sum())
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


def _with_far_groups(fence: Fence, values: np.ndarray, frequencies: np.ndarray, total: float) -> Fence:
    """`values` are the rows beyond the fence. The larger the table, the more of them it takes to make a group."""
    z = fence.deviations(values)
    distances = np.linalg.norm(z, axis=1)
    if not (measurable := distances < 1e6).any():  # farther rows would swamp the others' distances in rounding
        return fence
    fewest = max(FEWEST_ROWS, np.sqrt(total) / 20)
    groups = FarGroups.among(z[measurable], distances[measurable], frequencies[measurable], fewest)
    return replace(fence, far_groups=groups)
