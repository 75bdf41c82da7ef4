"""Ward's hierarchy in linear memory.

Two clusters that are each other's cheapest partner merge whatever happens elsewhere. So all such pairs merge at once,
round after round, and a nearest-neighbour chain finishes when the rounds no longer pay.
"""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.chain import chain_on_centres, chain_on_table
from zentroid.algorithms.distance_table import SMALL_ROWS, distance_table
from zentroid.algorithms.duplicates import distinct_rows
from zentroid.algorithms.kd_tree import build_index
from zentroid.algorithms.spaces import Points
from zentroid.algorithms.spanning_tree import Edges
from zentroid.kernels.spatial.links import UNKNOWN, Prices
from zentroid.kernels.spatial.norms import EUCLIDEAN

_FEWEST_FOR_A_ROUND = 400  # clusters
_LEAST_PROGRESS = 1 / 400  # the share of clusters that has to merge for a round to be cheaper than the chain


@dataclass(frozen=True)
class _Clusters:
    centres: np.ndarray
    sizes: np.ndarray
    names: np.ndarray  # one row of each
    partners: np.ndarray  # the cheapest one, or UNKNOWN


def ward_edges(X: np.ndarray) -> Edges:
    """The merges, each as an edge between one row of either side; parts come before their union."""
    distinct = distinct_rows(X)
    originals, copies = distinct.copies()
    parts, partners = [Edges(originals, copies, np.zeros(len(copies)))], np.full(len(distinct.rows), UNKNOWN)
    clusters = _Clusters(_near_zero(distinct.rows), distinct.counts * 1.0, distinct.firsts, partners)
    while len(clusters.sizes) > _FEWEST_FOR_A_ROUND:
        clusters, merged = _merge_mutual_pairs(clusters)
        parts.append(merged)
        if len(merged.lengths) < _LEAST_PROGRESS * len(clusters.sizes):  # as along a curve whose steps keep growing
            break
    parts.append(_finish_by_chain(clusters.centres, clusters.sizes).between(clusters.names))
    return Edges.concatenate(parts)


def _near_zero(rows: np.ndarray) -> np.ndarray:
    """Shifts columns that lie far from zero, where a centre would lose digits. The subtraction is exact there."""
    first = rows[0]
    far = np.abs(rows - first).max(axis=0) < np.abs(first) / 100
    return rows - first * far


def _merge_mutual_pairs(clusters: _Clusters) -> tuple[_Clusters, Edges]:
    index = build_index(clusters.centres, EUCLIDEAN)
    order, n, everyone = index.order, len(index.order), np.arange(len(index.order))
    centres, sizes, names = index.tree.rows, clusters.sizes[order], clusters.names[order]
    partners = np.append(index.by_row(everyone), UNKNOWN)[clusters.partners[order]]
    prices = Prices(1 / sizes, np.zeros(n), names)  # names outlast a round, and so do the partners chosen by them
    targets = index.targets(rarity=prices.rarity)
    index.link(partners == UNKNOWN, targets, prices, np.full(n, np.inf), partners, np.zeros(n))

    low = np.flatnonzero((partners[partners] == everyone) & (everyone < partners))
    high = partners[low]
    gaps, share = centres.take(low, axis=0) - centres.take(high, axis=0), sizes[low] / (sizes[low] + sizes[high])
    merged = Edges(names[low], names[high], np.sqrt(2 * share * sizes[high] * np.einsum("ij,ij->i", gaps, gaps)))
    sizes[high] += sizes[low]
    stays = np.ones(n, bool)
    stays[low] = False
    places, kept = np.cumsum(stays) - 1, np.flatnonzero(stays)
    centres = centres.take(kept, axis=0)
    centres[places[high]] += share[:, None] * gaps
    places[low] = places[high] = UNKNOWN
    return _Clusters(centres, sizes[kept], names[kept], places[partners[kept]]), merged


def _finish_by_chain(centres: np.ndarray, sizes: np.ndarray) -> Edges:
    if len(sizes) > SMALL_ROWS:
        return chain_on_centres(centres, sizes)
    table = distance_table(Points(centres, EUCLIDEAN, "euclidean"))
    table[:, : len(sizes)] *= np.sqrt(2 / np.add.outer(1 / sizes, 1 / sizes))
    return chain_on_table(table, "ward", sizes)
