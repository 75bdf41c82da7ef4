"""A column's distribution as counts, and the tests of whether two sets of counts differ."""

import msgspec
import numpy as np

# Of a column's values, moved into other bins; a shift of a quarter of a standard deviation does that.
MOVED_ROWS = 0.10


class Histogram(msgspec.Struct, frozen=True):
    counts: tuple[int, ...]  # per bin or level
    missing: int
    # For numbers. The edges are means of many rows, and so give no row away.
    edges: tuple[float, ...] = ()
    mean: float = 0.0
    sd: float = 0.0
    magnitude: float = 0.0  # mean absolute value of the middle half


def beyond_chance(before: np.ndarray, now: np.ndarray, alpha: float) -> bool:
    """The G-test that two sets of counts share one distribution, rejected at this significance level."""
    from scipy.special import chdtrc, xlogy

    table = np.array([before, now], float)[:, before + now > 0]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return bool(table.shape[1] > 1 and chdtrc(table.shape[1] - 1, 2 * xlogy(table, table / expected).sum()) < alpha)


def moved_share(before: np.ndarray, now: np.ndarray) -> float:
    """The total variation distance: the share of rows that would have to move to other bins."""
    return float(np.abs(before / before.sum() - now / now.sum()).sum() / 2)


def has_drifted(before: np.ndarray, now: np.ndarray, alpha: float) -> bool:
    """Beyond chance, and by enough to matter."""
    return moved_share(before, now) >= MOVED_ROWS and beyond_chance(before, now, alpha)
