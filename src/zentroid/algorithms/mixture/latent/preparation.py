"""What a caller does to numbers before a latent class analysis, and again to the rows that it assigns later."""

import numpy as np

from zentroid.algorithms.distribution import Distribution

CLIP = 4.0  # z-scores are clipped here, so that no component is spent on an outlier
_BINS = 5


def bin_edges(column: Distribution) -> np.ndarray:
    """Edges between bins of about equal weight, at most five. Equal values share a bin.

    A number with one value in over half of its rows is best passed as a rating of these bins, because a Gaussian would
    spend a component on that value. The other values are then spread over the bins that are left.
    """
    counts = np.minimum(column.counts, (column.total - column.counts) / (_BINS - 1) + np.finfo(float).tiny)
    bins = (_BINS * (counts.cumsum() - counts / 2) / counts.sum()).astype(int)
    lasts = np.flatnonzero(np.diff(bins))
    return (column.values[lasts] + column.values[lasts + 1]) / 2


def binned(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Codes from 0 to len(edges), and -1 for NaN."""
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))
