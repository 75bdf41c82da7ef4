"""Islands that hang together by a narrow neck or a thread of noise, which the density tree walks across.

The rows are divided into the basins of small density peaks. Neighbouring basins are joined, the best connected first,
unless far fewer rows lie along their border than in a strip as wide further in.
"""

import numpy as np

from zentroid.algorithms.graph import LINKS, flooded
from zentroid.algorithms.hdbscan import condense
from zentroid.algorithms.neighbours import Neighbours
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.algorithms.views import FEW_DIRECTIONS
from zentroid.analysis.structure.islands import Islands
from zentroid.analysis.structure.valley import shortfall
from zentroid.metrics.partition import closed_up

_FEWEST_ROWS = 20
_NARROW = 0.4  # a neck has to fall below this share of the narrower side, however many rows there are
_WIDTHS = np.array([1, 1.5, 2.2, 3.3, 5])[:, None]  # of the strips, in lengths of a long link
_DEPTHS = np.linspace(0.25, 3, 8)  # where the inner strips begin, in their widths
_HOPS = 25


def cut_at_necks(Z: np.ndarray, near: Neighbours, islands: Islands) -> Islands:
    if Z.shape[1] > FEW_DIRECTIONS or len(Z) < 3 * _FEWEST_ROWS:
        return islands
    near, limit = _shortened(near), 0.3 + np.log(len(Z)) / 2
    labels = closed_up(_basins(Z, near) * (islands.labels.max() + 1) + islands.labels)
    within = islands.labels[near.indices] == islands.labels[:, None]
    links = np.zeros((labels.max() + 1,) * 2)
    np.add.at(links, (labels[np.nonzero(within)[0]], labels[near.indices[within]]), 1)
    links, sizes, necks = links + links.T, np.bincount(labels), np.zeros_like(links)
    while True:
        np.fill_diagonal(links, 0)
        closeness = np.where(necks > 0, 0, links / np.sqrt(np.minimum.outer(sizes, sizes)))
        if not closeness.any():
            break
        a, b = np.divmod(closeness.argmax(), len(sizes))
        if min(sizes[a], sizes[b]) >= _FEWEST_ROWS and (score := neck(near, labels == a, labels == b)) > limit:
            necks[a, b] = necks[b, a] = score
            continue
        labels[labels == b], sizes[a] = a, sizes[a] + sizes[b]
        links[a] = links[:, a] = links[a] + links[b]
        links[b] = links[:, b] = necks[[a, b]] = necks[:, [a, b]] = 0
    # A part with no link to the rest lies beyond a gap that the density tree has found to be chance.
    parted, homes = necks.max(axis=1) > 0, islands.labels
    divided = np.bincount(homes, parted[labels]) > 0
    seeds = np.where(divided[homes], np.where(parted[labels], len(divided) + labels, -1), homes)
    return Islands(closed_up(flooded(Z, near, seeds)), max(islands.score, float(necks.max() / limit) ** 2))


def _shortened(near: Neighbours) -> Neighbours:
    return Neighbours(near.indices[:, : LINKS + 2], near.distances[:, : LINKS + 2])


def _basins(Z: np.ndarray, near: Neighbours) -> np.ndarray:
    scale = max(6, len(Z) // 300)
    tree = condense(spanning_tree(Z, scale).merges(), scale + 4)
    is_peak = np.bincount(tree.parents[1:], minlength=len(tree.parents)) == 0
    return flooded(Z, near, np.where(is_peak[tree.row_clusters], tree.row_clusters, -1))


def neck(near: Neighbours, first: np.ndarray, second: np.ndarray) -> float:
    """Depths are measured along links, so that they follow a shape's bends."""
    near, rows = _shortened(near), np.flatnonzero(first | second)
    links, lengths, side = near.indices[rows], near.distances[rows], second[rows]
    own = np.where(side[:, None], second[links], first[links])
    across = (first | second)[links] & ~own
    depths = np.full(len(first), np.inf)
    depths[rows] = np.where(across, lengths, np.inf).min(axis=1)
    np.minimum.at(depths, links[across], lengths[across])
    hops = np.where(own, lengths, np.inf).T.copy()
    links = links.T.copy()
    for _ in range(_HOPS):
        offered = (depths[links] + hops).min(axis=0)
        if not (offered < depths[rows]).any():
            break
        depths[rows] = np.minimum(depths[rows], offered)

    reach = max(float(np.median(lengths[half, LINKS - 1])) for half in (side, ~side))
    widths, depths = reach * _WIDTHS, depths[rows] - np.minimum(lengths[:, 0], reach)
    sides = [np.sort(depths[half]) for half in (side, ~side)]
    along = np.sum([np.searchsorted(half, widths[:, 0] / 2) for half in sides], axis=0)
    inner = [np.searchsorted(half, widths * (_DEPTHS + 1)) - np.searchsorted(half, widths * _DEPTHS) for half in sides]
    return float(shortfall(along, _NARROW * np.min(np.max(inner, axis=2), axis=0)).max())
