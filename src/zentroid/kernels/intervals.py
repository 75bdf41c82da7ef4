"""Exact k-means in one column, where the best groups are intervals (Grønlund et al. 2017, the O(k n log n) method)."""

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.simd import item, put


@kernel(allocates=False)
def add_interval(
    moments: np.ndarray, before: np.ndarray, floors: np.ndarray, after: np.ndarray, starts: np.ndarray
) -> None:
    """One layer of the dynamic programme. All arrays have an entry for each count of sorted values, from 0 to n.

    `moments` holds running sums of weights, weighted values and weighted squares. `before` is the least inertia of the
    first values in some number of groups, and `floors` where the last of those starts. `after` and `starts` get the
    same for one group more. Starts rise with the count, so those found for two counts bound all between them.
    """
    n, stride = before.size - 1, 1
    while 2 * stride <= n:
        stride *= 2
    while stride:
        for end in range(stride, n + 1, 2 * stride):
            first = max(item(starts, end - stride), item(floors, end))
            last = min(item(starts, end + stride), end - 1) if end + stride <= n else end - 1
            best, lowest = min(first, last), np.inf
            for start in range(best, last + 1):
                weight = item(moments, 3 * end) - item(moments, 3 * start)
                values = item(moments, 3 * end + 1) - item(moments, 3 * start + 1)
                squares = item(moments, 3 * end + 2) - item(moments, 3 * start + 2)
                inertia = item(before, start) + (squares - values * values / weight if weight > 0 else 0.0)
                if inertia < lowest:
                    best, lowest = start, inertia
            put(after, end, lowest)
            put(starts, end, best)
        stride //= 2
