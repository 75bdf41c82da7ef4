"""Missing values among correlated numbers: their distribution given the rest of the row (Ghahramani and Jordan 1994).

With P the inverse covariance and M a row's missing columns, they are normal with the covariance inv(P[M, M]). The
density of the observed values is that of the row filled with the conditional means, over the peak of that normal.
"""

import math

import numpy as np

from zentroid.kernels.jit import kernel
from zentroid.kernels.mixture import TILE


@kernel(allocates=False)
def condition(
    numbers: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    means: np.ndarray,
    precisions: np.ndarray,
    fills: np.ndarray,
    joint: np.ndarray,
    products: np.ndarray,
    inverse: np.ndarray,
    pulls: np.ndarray,
) -> None:
    """Row `rows[i]` misses `columns[starts[i]:starts[i + 1]]`.

    Without `products`, set `fills` to the conditional means less the anchor, and correct the log densities in `joint`.
    Otherwise `joint` holds responsibilities, and the conditional covariances are added to the `products` by them.
    """
    (k, d), groups = means.shape, precisions.shape[0]
    log_determinant = 0.0
    for entry in range(rows.size):
        row, first, count = rows[entry], starts[entry], starts[entry + 1] - starts[entry]
        for component in range(k):
            group = component % groups
            if component == group:
                for a in range(count):
                    for b in range(count):
                        inverse[a, b] = precisions[group, columns[first + a], columns[first + b]]
                log_determinant = 0.0
                for pivot in range(count):  # Gauss-Jordan in place
                    diagonal = inverse[pivot, pivot]
                    log_determinant += math.log(diagonal / (2 * math.pi))
                    inverse[pivot, pivot] = 1.0
                    for b in range(count):
                        inverse[pivot, b] /= diagonal
                    for a in range(count):
                        if a != pivot:
                            factor, inverse[a, pivot] = inverse[a, pivot], 0.0
                            for b in range(count):
                                inverse[a, b] -= factor * inverse[pivot, b]
            if products.size:
                share = joint[row // TILE, component, row % TILE]
                for a in range(count):
                    for b in range(a + 1):
                        products[group, columns[first + a], columns[first + b]] += share * inverse[a, b]
                continue
            joint[row // TILE, component, row % TILE] -= 0.5 * log_determinant
            for a in range(count):
                column, pull = columns[first + a], 0.0
                for j in range(d):
                    apart = numbers[row, j] - means[component, j]
                    pull += precisions[group, column, j] * apart if apart == apart else 0.0
                pulls[a] = pull
            for a in range(count):
                column = columns[first + a]
                fill = means[component, column] - means[group, column]
                for b in range(count):
                    fill -= inverse[a, b] * pulls[b]
                fills[component, first + a] = fill
