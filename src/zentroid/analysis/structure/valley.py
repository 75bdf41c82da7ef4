"""Whether the rows thin out between two bell-shaped groups."""

import numpy as np

_WIDTHS = np.array([0.2, 0.3, 0.45, 0.65])[:, None]  # of the windows, with the two means 1 apart
_PLACES = np.linspace(-0.25, 1.25, 31)
SHALLOW, MARKED, DEEP = 0.85, 0.72, 0.55

_BREADTH = 5  # of a group, in standard deviations


def shortfall(count: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The z value of the difference between two Poisson counts, by Anscombe's transform."""
    return np.sqrt(2 * expected + 0.75) - np.sqrt(2 * count + 0.75)


def valley(first: np.ndarray, second: np.ndarray, covariance: np.ndarray, freedom: float, depth: float) -> float:
    """About a z value: the emptiest window between the groups against the lower of the fullest on either side.

    The rows are projected on the line that parts them best, each on the line that the others give. However many
    rows there are, a valley scores only once it falls below the share `depth` of the lower peak.
    """
    means = first.mean(axis=0), second.mean(axis=0)
    precision = np.linalg.inv(covariance)
    direction = precision @ (means[1] - means[0])
    length = float(direction @ (means[1] - means[0])) or 1.0
    places = []
    for end, rows in enumerate((first, second)):
        offsets, others = rows - means[end], max(len(rows) - 1, 1)
        pull = ((offsets @ precision) * offsets).sum(axis=1)
        along = (offsets @ direction + (1 - 2 * end) * pull / others) / np.maximum(1 - pull / freedom, 0.3)
        places.append(end + along / length)
    ordered = np.sort(np.concatenate(places))
    counts = np.searchsorted(ordered, _PLACES + _WIDTHS / 2) - np.searchsorted(ordered, _PLACES - _WIDTHS / 2)
    peaks = np.minimum(np.maximum.accumulate(counts, axis=1), np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1])
    # A gap wider than the groups themselves would hold more rows than they do.
    remoteness = np.clip(np.sqrt(length) * _WIDTHS / _BREADTH, 1, 2)
    scores = shortfall(counts, depth * peaks * remoteness)
    astray = np.maximum((places[0] > _PLACES[:, None]).mean(axis=1), (places[1] < _PLACES[:, None]).mean(axis=1))
    return float(scores[:, astray <= astray.min() + 0.08].max())
