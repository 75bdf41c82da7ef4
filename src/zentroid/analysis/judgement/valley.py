"""Whether the rows thin out between two bell-shaped groups."""

import numpy as np

_WIDTHS = np.array([0.2, 0.3, 0.45, 0.65])[:, None]  # of the windows, with the two means 1 apart
_PLACES = np.linspace(-0.25, 1.25, 31)
_SHALLOW = 0.85  # a valley has to fall below this share of the lower peak, however many rows there are


def valley(first: np.ndarray, second: np.ndarray, covariance: np.ndarray, freedom: float) -> float:
    """About a z value: the emptiest window between the groups against the lower of the fullest on either side.

    The rows are projected on the line that parts them best, each on the line that the others give.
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
    scores = np.sqrt(2 * _SHALLOW * peaks + 0.75) - np.sqrt(2 * counts + 0.75)
    astray = np.maximum((places[0] > _PLACES[:, None]).mean(axis=1), (places[1] < _PLACES[:, None]).mean(axis=1))
    return float(scores[:, astray <= astray.min() + 0.08].max())
