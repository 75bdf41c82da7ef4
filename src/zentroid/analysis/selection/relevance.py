"""Whether the natural groups are an answer, or only a detail of a table that still needs dividing."""

import numpy as np

from zentroid.analysis.selection.choice import merits
from zentroid.analysis.selection.segments import LARGE, segments
from zentroid.analysis.selection.sweep import Sweep
from zentroid.analysis.structure.natural import Natural
from zentroid.methods.data import FEW_DIMENSIONS, Sample
from zentroid.metrics.partition import group_means

_NEARLY_ALL = 0.9  # of the rows
_VARIED = 0.4  # of the total sum of squares
_FEW_COLUMNS, _CARRY = 0.2, 0.8  # of the columns, and of the sum of squares between the groups
_FAR_MORE = 1.5


def groups_matter(natural: Natural, sweep: Sweep) -> bool:
    """Not if they dissolve, are a quirk of a few columns, leave the bulk whole, or follow from the segments."""
    sample = sweep.path.data.sample
    if natural.k == 1 or natural.dissolves or natural.k not in sweep.steps:
        return False
    between = _between_by_column(sample, natural.labels)
    carried = np.sort(between)[::-1][: int(_FEW_COLUMNS * len(between))].sum()
    swept = _between_by_column(sample, sweep.path.data.sampled(sweep.steps[natural.k].labels))
    is_quirk = carried > _CARRY * between.sum() and swept.sum() > _FAR_MORE * between.sum()
    return not (is_quirk or _leave_the_bulk_whole(natural, sample) or _follow_from_segments(natural, sweep))


def _follow_from_segments(natural: Natural, sweep: Sweep) -> bool:
    """Segments that respect the valleys say more, and change less with a few rows. Gaussians and shapes stay whole."""
    data = sweep.path.data
    if natural.is_gaussian or data.X.shape[1] <= FEW_DIMENSIONS:
        return False
    k, merit = segments(sweep, None), merits(sweep.rows(), first_cut=1)
    is_better = merit.get(k, 0) > merit.get(natural.k, 0)  # and not merely preferred for its sizes
    return is_better and natural.is_divided_by(data.sampled(sweep.steps[k].labels))


def _leave_the_bulk_whole(natural: Natural, sample: Sample) -> bool:
    """A single Gaussian or a shape in the plane is one thing however large it is, unless it is nearly everything."""
    masses = np.bincount(natural.labels, sample.weights)
    in_largest = natural.labels == masses.argmax()
    is_one_thing = natural.is_gaussian or sample.values.shape[1] < FEW_DIMENSIONS
    is_large = masses.max() > (_NEARLY_ALL if is_one_thing else LARGE) * masses.sum()
    within = _sum_of_squares(sample.values[in_largest], sample.weights[in_largest])
    return bool(is_large and within > _VARIED * _sum_of_squares(sample.values, sample.weights))


def _between_by_column(sample: Sample, labels: np.ndarray) -> np.ndarray:
    means, masses = group_means(sample.values, sample.weights, labels)
    return masses @ (means - masses @ means / masses.sum()) ** 2


def _sum_of_squares(X: np.ndarray, weights: np.ndarray) -> float:
    return float((weights @ (X - weights @ X / weights.sum()) ** 2).sum())
