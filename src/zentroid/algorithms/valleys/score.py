"""Whether two groups of numbers have a density valley between them."""

import numpy as np

_PEAK_SHARES = np.array([0.15, 0.35, 0.65, 0.9])  # of a group's rows
_VALLEY_SIZES = np.linspace(0, 1, 8)  # exponents: from one spacing up to 60 % of the smaller group
_TINY = 1e-12


def valley_score(left: np.ndarray, right: np.ndarray, depth: float) -> float:
    """About a z value for the claim that the density between two groups is below `depth` times the lower peak.

    `left` and `right` are the rows' positions on a line that crosses the border. A valley is the widest interval that
    spans the border with a given number of rows, and a peak is the narrowest interval with a given share of a group's
    rows. Their rates of rows are compared by the signed root of the Poisson likelihood ratio. The score is that of the
    best valley against the weaker side's best peak. Intervals come from order statistics, so no bandwidth is needed.
    """
    both, border = np.sort(np.concatenate([left, right])), len(left)
    sizes = np.unique((max(1, 0.6 * min(len(left), len(right))) ** _VALLEY_SIZES).astype(int))
    widths = np.array([(both[border : border + size] - both[border - size : border]).max() for size in sizes])
    against_peaks = [_against_peaks(sizes[:, None], depth * widths[:, None] + _TINY, side) for side in (left, right)]
    return float(np.minimum(*against_peaks).max())


def _against_peaks(in_valley: np.ndarray, valley_widths: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Per valley, its z value against the peak of this side that shows it best."""
    side = np.sort(side)
    spans = np.unique(np.maximum((_PEAK_SHARES * len(side)).astype(int), min(5, len(side) - 1)))
    widths = np.array([(side[span:] - side[:-span]).min() for span in spans]) + _TINY
    in_peak = spans - 1  # the rows at the ends only mark the interval out
    rate = (in_valley + in_peak) / (valley_widths + widths)
    log_ratio = in_valley * np.log(in_valley / (rate * valley_widths)) + in_peak * np.log(in_peak / (rate * widths))
    return (np.sign(rate * valley_widths - in_valley) * np.sqrt(2 * np.abs(log_ratio))).max(axis=1)
