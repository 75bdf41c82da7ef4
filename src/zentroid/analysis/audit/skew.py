"""Which columns are clustered on a log scale."""

import numpy as np

from zentroid.algorithms.distribution import Distribution

_CREDIT_NOTES = 0.02  # of the rows
_LOPSIDED = 3  # the upper tail is this many times as long as the lower: an exponential has 3.6, a normal 1
_STILL_GROWING = 0.25  # a tail goes on past its 95th percentile (an exponential by 0.7), while a second group ends
_LEAP = 0.5  # of the tail's length in logs, if the "tail" is really a distant group
_TAIL = np.linspace(0.5, 0.95, 19)


def is_loggable(column: Distribution, is_net: bool = False) -> bool:
    """Amounts, among which a few credit notes may be negative. A log's net sums are amounts in any case."""
    negative = column[column.values < 0].total
    share = 0.5 if is_net else _CREDIT_NOTES
    return (
        len(column) > 1 and column.values[-1] > 0 and negative <= max(share * column.total, min(column.total / 25, 2))
    )


def is_skewed(column: Distribution) -> bool:
    """With a long upper tail that logs mend. Quantiles decide, so that a few outliers do not."""
    positive = column[column.values > 0]
    if len(positive) < 15:
        return False
    (low, high), median = positive.inner_range(0.05), positive.quantile(0.5)
    if not low < median < high:
        return False
    if positive.quantile(0.99) - high < _STILL_GROWING * (high - median):
        return False
    before = (high - median) / (median - low)
    after = np.log(high / median) / np.log(median / low)
    steps = np.diff(np.log(positive.quantiles(_TAIL)))
    return bool(before >= _LOPSIDED and after <= before / 2 and steps.max() <= _LEAP * steps.sum())


def log_offset(column: Distribution) -> float:
    """What is added before taking logs. It follows the unit, and keeps zeros and tiny values from forming a tail."""
    return column[column.values > 0].quantile(0.05) / 2
