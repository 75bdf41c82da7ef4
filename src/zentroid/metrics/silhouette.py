"""The exact silhouette of every row (Rousseeuw 1987), in memory that grows with the rows alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from zentroid.blocks.threads import map_threads
from zentroid.kernels.silhouette import Runs, sum_distances
from zentroid.kernels.simd import LANES
from zentroid.kernels.tiles import aligned_zeros, as_tiles

_RUN = 32  # distances added in float32 before the sum goes on in float64
_FEW_ROWS = 1024  # up to here float64 costs a millisecond or two


def silhouettes(
    X: np.ndarray, labelings: Sequence[ArrayLike] | np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """One row of Euclidean silhouettes per labeling, to within 1e-6.

    A row labelled -1 is left out and gets NaN. A row alone in its group gets 0, as do all rows of a labeling with
    one group. Integer weights equal repeated rows.
    """
    if not len(X) or not len(labelings):
        return np.empty((len(labelings), len(X)))
    labels = np.asarray(labelings)
    if labels.shape[1:] != (len(X),):
        raise ValueError(f"Labelings of shape {labels.shape} do not fit {len(X)} rows.")
    order = np.lexsort(labels[::-1])
    weights = np.ones(len(X)) if weights is None else np.asarray(weights, np.float64)[order]
    groups = _Groups(labels[:, order], weights)
    rows = _centered(X[order])

    own, other = np.empty(labels.shape), np.empty(labels.shape)
    pending = np.arange(len(X))
    if len(X) > _FEW_ROWS:
        own, other = groups.mean_distances(rows.astype(np.float32), pending)
        # Rounding moves a row by up to 6e-8 of its length, which has to vanish beside its mean distances.
        lengths = np.sqrt(np.einsum("nd,nd->n", rows, rows))
        pending = np.flatnonzero((np.maximum(own, other) < np.maximum(lengths / 8, 1e-10)).any(axis=0))
    if len(pending):
        own[:, pending], other[:, pending] = groups.mean_distances(rows, pending)

    with np.errstate(invalid="ignore"):
        scores = np.nan_to_num((other - own) / np.maximum(own, other))
    result = np.empty_like(scores)
    result[:, order] = scores
    result[labels < 0] = np.nan
    return result


def _centered(X: np.ndarray) -> np.ndarray:
    """Around the median and within -1 and 1; silhouettes depend on neither place nor scale."""
    rows = np.subtract(X, np.median(X[:: len(X) // 256 + 1], axis=0), dtype=np.float64, order="C")
    rows /= max(rows.max(), -rows.min()) or 1.0
    return rows


class _Groups:
    """The groups of all labelings under one numbering, for rows sorted by their labels."""

    def __init__(self, labels: np.ndarray, weights: np.ndarray) -> None:
        n = labels.shape[1]
        starts_run = np.arange(n) % _RUN == 0
        starts_run[1:] |= (labels[:, 1:] != labels[:, :-1]).any(axis=0)
        self.edges = np.append(np.flatnonzero(starts_run), n)
        numbered = [np.unique(labeling, return_inverse=True) for labeling in labels]
        self.firsts = np.cumsum([0, *(len(names) for names, _ in numbered)])
        self.numbers = np.array([numbers for _, numbers in numbered]) + self.firsts[:-1, None]
        self.sizes = np.concatenate([np.bincount(numbers, weights) * (names >= 0) for names, numbers in numbered])
        self.weights = weights

    def mean_distances(self, rows: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the chosen rows in each labeling: to the rest of their group (NaN if none), and to the nearest other."""
        unit, count = self.weights.max() or 1.0, len(self.sizes)
        groups = np.ascontiguousarray(self.numbers[:, self.edges[:-1]].T)
        runs = Runs(rows, (self.weights / unit).astype(rows.dtype), self.edges, groups)

        def measure(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            tiles = as_tiles(rows[part])
            sums = aligned_zeros(len(tiles) * count * LANES, np.float64).reshape(-1, count, LANES)
            sum_distances(tiles, runs, sums)
            sums = sums.transpose(1, 0, 2).reshape(count, -1)[:, : len(part)] * unit
            mine = self.numbers[:, part], np.arange(len(part))
            company = self.sizes[mine[0]] - np.minimum(self.weights[part], 1)
            own = sums[mine] / np.where(company > 0, company, np.nan)
            means = np.divide(sums, self.sizes[:, None], out=np.full_like(sums, np.inf), where=self.sizes[:, None] > 0)
            means[mine] = np.inf
            return own, np.minimum.reduceat(means, self.firsts[:-1])

        # Parts that stay in the cache, and that end soon enough for Ctrl-C.
        tiles_at_once = max(1, min(16, 2**13 // count, 2**12 // rows.shape[1], 2**26 // (rows.size + 16 * len(rows))))
        size = tiles_at_once * LANES
        parts = map_threads(measure, [chosen[first : first + size] for first in range(0, len(chosen), size)])
        own, other = np.concatenate(parts, axis=2)
        return own, other
