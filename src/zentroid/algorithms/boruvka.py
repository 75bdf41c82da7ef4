"""Borůvka's algorithm: in each round, every group of rows joins another by its cheapest link.

Most of those links are on the lists of nearest rows. A row searches the tree only if one off its list could be cheaper.
"""

import numpy as np

from zentroid.algorithms.kd_tree import Index, join
from zentroid.algorithms.neighbours import Neighbours
from zentroid.kernels.spatial.links import PLAIN, UNKNOWN, Links, Prices, sift_links


def boruvka(index: Index, cores: np.ndarray, nearest: Neighbours) -> Links:
    """The spanning tree between positions. A link costs the largest of its length and its ends' cores, all reduced."""
    n, count = nearest.indices.shape
    floors = np.maximum(cores, nearest.distances[:, -1])
    listed = Links(np.arange(n, dtype=np.int32).repeat(count), nearest.indices.ravel(), nearest.distances.ravel())
    parents, roots, rounds = np.arange(len(index.tree.slack)), np.arange(n), []
    groups, prices, ends = parents[:n], Prices(np.full(n, PLAIN), cores, roots), np.empty(n, np.intp)
    exits = Links(np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n))
    while len(roots) > 1:
        exits.costs[roots] = np.inf
        kept = sift_links(listed, groups, cores, exits)
        listed = Links(*(field[:kept] for field in listed))
        largest = np.bincount(groups[:: n // 1000 + 1]).argmax()
        exits.costs[largest] = -1  # its search would be the dearest, and the others' links suffice
        unsure = floors < exits.costs[groups]
        if len(rows := np.flatnonzero(unsure)):
            ends[rows] = UNKNOWN
            index.link(unsure, index.targets(groups=parents), prices, exits.costs.copy(), ends, floors)
            rows = rows[ends[rows] != UNKNOWN]
            sift_links(Links(rows.astype(np.int32), ends[rows].astype(np.int32), floors[rows]), groups, cores, exits)
        chosen = roots[roots != largest]
        chosen = chosen[join(parents, exits.starts[chosen], exits.ends[chosen])]
        rounds.append([field[chosen] for field in exits])
        roots = roots[parents[roots] == roots]
    return Links(*map(np.concatenate, zip([field[:0] for field in exits], *rounds, strict=True)))
