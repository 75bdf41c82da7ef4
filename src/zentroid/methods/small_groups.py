"""The search for small far groups among all rows of a table."""

import numpy as np

from zentroid.algorithms.far_groups import FEWEST_ROWS, FarGroups
from zentroid.algorithms.kmeans import nearest, search

_PILOT_ROWS, _CELLS = 3000, 12
_REMOTE = 0.03  # of the rows
_FAR = 3  # times as far out as the nearest of the remote rows


def small_far_groups(X: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The positions of each one's rows. They are sought among the rows that a rough k-means fit covers worst."""
    if _REMOTE * len(X) < FEWEST_ROWS:
        return []
    pilot = X if len(X) <= _PILOT_ROWS else X[rng.integers(len(X), size=_PILOT_ROWS)]
    cells = search(pilot, _CELLS, starts=1, seed=rng, effort=0).best
    squares = nearest(X, cells.centers[cells.sizes > _REMOTE * len(pilot)])[1]
    limit = np.quantile(squares, 1 - _REMOTE)
    remote = np.flatnonzero(squares > limit)
    is_far = squares[remote] > _FAR**2 * limit
    if len(far := remote[is_far]) < FEWEST_ROWS:
        return []
    groups = FarGroups.among(X[far], np.sqrt(squares[far]), np.ones(len(far)), FEWEST_ROWS).of(X[remote])
    # A set that reaches nearer rows is the end of a long tail.
    return [remote[groups == group] for group in np.setdiff1d(groups[is_far], [-1, *groups[~is_far]])]
