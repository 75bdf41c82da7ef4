"""Ward's hierarchy in linear memory.

Two clusters that are each other's cheapest partner merge whatever happens elsewhere. So all such pairs merge at once,
round after round, and a nearest-neighbour chain finishes when the rounds no longer pay.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import build_index
from zentroid.algorithms.spanning_tree import Edges
from zentroid.kernels.spatial.lanes import EUCLIDEAN
from zentroid.kernels.spatial.ward import cheapest_partners, follow_chain

CHAIN_WORK = 2**23  # clusters x clusters x (columns + 8) below which the chain is the quicker
CALL_WORK = 2**26  # cells that one call of the chain reads, so that Ctrl-C is heard
UNKNOWN = -1


@dataclass(frozen=True)
class _Clusters:
    centres: np.ndarray
    sizes: np.ndarray
    names: np.ndarray  # one row of each
    heights: np.ndarray  # at which each was formed
    partners: np.ndarray  # the cheapest one, or UNKNOWN


def ward_edges(X: np.ndarray) -> Edges:
    """The merges, lowest first, each as an edge between one row of either side."""
    distinct = distinct_rows(X)
    originals, copies = distinct.copies()
    parts, n = [Edges(originals, copies, np.zeros(len(copies)))], len(distinct.rows)
    clusters = _Clusters(_near_zero(distinct.rows), distinct.counts * 1.0, distinct.firsts, np.zeros(n), np.full(n, -1))
    columns = X.shape[1]
    while len(clusters.sizes) ** 2 * (columns + 8) > CHAIN_WORK:
        clusters, merged = _merge_mutual_pairs(clusters)
        parts.append(merged)
        if len(merged.lengths) * (columns + 8) < 200:  # as along a curve whose steps keep growing
            break
    parts += _finish_by_chain(clusters)
    return Edges(
        *(np.concatenate(field) for field in zip(*(vars(part).values() for part in parts), strict=True))
    ).sorted()


def _near_zero(rows: np.ndarray) -> np.ndarray:
    """Shifts columns that lie far from zero, where a centre would lose digits. The subtraction is exact there."""
    first = rows[0]
    far = np.abs(rows - first).max(axis=0) < np.abs(first) / 100
    return rows - first * far


def _merge_mutual_pairs(clusters: _Clusters) -> tuple[_Clusters, Edges]:
    index = build_index(clusters.centres, EUCLIDEAN)
    order, everyone = index.order, np.arange(len(index.order))
    centres, sizes, names, heights = (
        index.tree.rows,
        clusters.sizes[order],
        clusters.names[order],
        clusters.heights[order],
    )
    partners = np.append(index.by_row(everyone), UNKNOWN)[clusters.partners[order]]
    rarity, lanes = 1 / sizes, index.lanes(partners == UNKNOWN)
    search = partial(cheapest_partners, index.tree, index.targets(rarity=rarity), lanes)
    index.search(partial(search, rarity=rarity, partners=partners, costs=np.full(len(order), np.inf)))

    low = np.flatnonzero((partners[partners] == everyone) & (everyone < partners))
    high = partners[low]
    gaps, share = centres[low] - centres[high], sizes[low] / (sizes[low] + sizes[high])
    lengths = np.sqrt(2 * share * sizes[high] * np.einsum("ij,ij->i", gaps, gaps))
    heights[high] = np.maximum(lengths, np.maximum(heights[low], heights[high]))  # rounding must not invert the tree
    sizes[high] += sizes[low]
    stays = np.ones(len(order), bool)
    stays[low] = False
    places, kept = np.cumsum(stays) - 1, np.flatnonzero(stays)
    centres = centres.take(kept, axis=0)
    centres[places[high]] += share[:, None] * gaps
    places[low] = places[high] = UNKNOWN
    merged = Edges(names[low], names[high], heights[high])
    return _Clusters(centres, sizes[kept], names[kept], heights[kept], places[partners[kept]]), merged


def _finish_by_chain(clusters: _Clusters) -> list[Edges]:
    columns, sizes, names, heights = clusters.centres.T.copy(), clusters.sizes, clusters.names, clusters.heights
    chain, parts = np.zeros(len(sizes) + 2, np.intp), []
    while (n := len(sizes)) > 1:
        count = n - 1 if n <= 64 else n // 3  # then the merged ones are cleared away
        pairs, lengths = np.empty((count, 2), np.intp), np.empty(count)
        made = follow_chain(columns, sizes, heights, chain, np.empty(n), pairs, lengths, CALL_WORK // columns.size + 1)
        parts.append(Edges(names[pairs[:made, 0]], names[pairs[:made, 1]], lengths[:made]))
        alive = sizes > 0
        links = chain[1 : chain[0] + 1]
        links[:] = np.cumsum(alive)[links] - 1
        columns, sizes, names, heights = columns.compress(alive, axis=1), sizes[alive], names[alive], heights[alive]
    return parts
