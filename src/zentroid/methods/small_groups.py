"""Small groups far from all other rows, which a plain sample would miss."""

import numpy as np

from zentroid.algorithms.kmeans import nearest, search

_PILOT_ROWS, _CELLS = 3000, 24
_REMOTE = 0.01  # of the rows
_FEWEST = 5
_GAP = 1.4  # the next row is this many times as far from the pocket's middle as its last member
_PROBES = 40


def pockets(X: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Each pocket's rows. They are sought among the rows that a rough k-means fit covers worst."""
    cells = search(X[rng.integers(len(X), size=_PILOT_ROWS)], _CELLS, starts=1, seed=rng, effort=0).best
    centers = cells.centers[cells.sizes > _REMOTE * _PILOT_ROWS]
    squares = nearest(X, centers)[1]
    limit = np.quantile(squares, 1 - _REMOTE)
    remote = np.flatnonzero(squares > limit)
    remote = remote[np.argsort(-squares[remote].astype(np.float32), kind="stable")]
    values, untried, found = X[remote], np.ones(len(remote), bool), []
    for _ in range(_PROBES if len(remote) > _FEWEST else 0):
        if not untried.any():
            break
        probe = untried.argmax()
        untried[probe] = False
        closest = np.argpartition(nearest(values, values[[probe]])[1], _FEWEST)[:_FEWEST]
        pocket = _pocket_round(values[closest].mean(axis=0), values, centers, np.sqrt(limit))
        if len(pocket) and untried[pocket].sum() > len(pocket) / 2:
            found.append(remote[pocket])
        untried[pocket] = False
    return found


def _pocket_round(middle: np.ndarray, values: np.ndarray, centers: np.ndarray, cover: float) -> np.ndarray:
    """The remote rows before the last gap. Rows that are not remote lie within `cover` of a centre."""
    distances = np.sqrt(nearest(values, middle[None])[1])
    order = np.argsort(distances)
    following = np.minimum(np.append(distances[order[1:]], np.inf), np.sqrt(nearest(middle[None], centers)[1]) - cover)
    ends = np.flatnonzero(following > np.maximum(_GAP * distances[order], cover)) + 1
    return order[: ends[-1]] if len(ends) and ends[-1] >= _FEWEST else order[:0]
