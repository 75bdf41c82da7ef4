"""The best centres for one column, by dynamic programming."""

import numpy as np

from zentroid.algorithms.kmeans.sample import Sample
from zentroid.blocks.threads import stop_if_abandoned
from zentroid.kernels.intervals import add_interval

_MOST_CELLS = 2**24  # of the programme's table


def is_solvable(sample: Sample, k: int) -> bool:
    return len(sample.origin) == 1 and 1 < k < len(sample) and k * len(sample) <= _MOST_CELLS


def best_intervals(sample: Sample, k: int) -> np.ndarray:
    """Their centres, in the units of the data. A sample of one column is sorted."""
    values, weights, n = sample.rows[:, 0].astype(float), sample.weights.astype(float), len(sample)
    terms = np.column_stack([weights, weights * values, weights * values * values])
    # Summed outwards from the middle, so that outliers cost the sums between them no digits.
    below, above = terms[: n // 2][::-1].cumsum(axis=0)[::-1], terms[n // 2 :].cumsum(axis=0)
    moments = np.concatenate([-below, np.zeros((1, 3)), above])
    starts, inertias = np.zeros((k + 1, n + 1), np.int32), np.append(0, np.full(n, np.inf))
    for groups in range(1, k + 1):
        stop_if_abandoned()
        before, inertias = inertias, np.zeros(n + 1)
        add_interval(moments, before, starts[groups - 1], inertias, starts[groups])
    edges = [n]
    for groups in range(k, 0, -1):
        edges.insert(0, starts[groups, edges[0]])
    sums = np.add.reduceat(terms, edges[:-1])
    return sample.outward(sums[:, 1:2] / sums[:, :1])
