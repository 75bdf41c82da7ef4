"""HDBSCAN (Campello, Moulavi and Sander 2013), with its settings chosen where the user gave none."""

from dataclasses import dataclass

import numpy as np

from zentroid.algorithms.hdbscan import CondensedTree, condense, label, select
from zentroid.algorithms.spanning_tree import spanning_tree
from zentroid.errors import InputError
from zentroid.methods.base import Clustering, Guide, Method
from zentroid.methods.data import Data, Sample
from zentroid.methods.path import Path, UnweightedPath


@dataclass(frozen=True)
class HDBSCAN(Method):
    metric: str | None = None
    min_samples: int | None = None
    min_cluster_size: int | None = None

    name = "hdbscan"
    finds_k = True

    def path(self, data: Data, guide: Guide) -> Path:
        return _HDBSCANPath(self, data, guide)


class _HDBSCANPath(UnweightedPath):
    method: HDBSCAN

    def __init__(self, method: HDBSCAN, data: Data, guide: Guide) -> None:
        super().__init__(method, data, guide)
        rows = len(self.sample.rows)
        if method.min_cluster_size is None:
            self.smallest_share = min(max(10 / rows, 1 / max(50, 4 * guide.k)), 1 / 5)
        else:
            self.smallest_share = method.min_cluster_size / data.frequencies.sum()
        self.tree = self._tree(self.sample.values)
        self.own = _labelled(self.tree, select(self.tree))

    def own_choice(self, k_max: int | None) -> tuple[Clustering, str]:
        return self.extended(self.own), "density"

    def fit(self, k: int) -> Clustering:
        found = self.own if k == self.own.k else _labelled(self.tree, _most_stable(self.tree, k))
        if found.k != k:
            raise InputError(
                "HDBSCAN finds at most {most} groups here, not {k}. Lower --min-cluster-size, or leave out -k.",
                most=found.k,
                k=k,
            )
        return found

    def refit(self, like: Clustering, sample: Sample, labels: np.ndarray, seed: int) -> np.ndarray:
        tree = self._tree(sample.values)
        return _labelled(tree, select(tree) if like.k == self.own.k else _most_stable(tree, like.k)).labels

    def _tree(self, X: np.ndarray) -> CondensedTree:
        smallest = max(2, round(self.smallest_share * len(X)))
        min_samples = self.method.min_samples or self.method.min_cluster_size or min(smallest, 10)
        return condense(spanning_tree(self.metric.points(X), min_samples, self.metric.base).merges(), smallest)


def _labelled(tree: CondensedTree, clusters: np.ndarray) -> Clustering:
    """Where no cluster stands out, all rows are one group."""
    return Clustering(label(tree, clusters).labels if clusters.any() else np.zeros(len(tree.row_clusters), np.intp))


def _most_stable(tree: CondensedTree, k: int) -> np.ndarray:
    """The k clusters, none inside another, with the greatest excess of mass; fewer if the tree has no more leaves."""
    best: list[dict[int, tuple[float, list[int]]]] = [{0: (0.0, [])} for _ in tree.parents]
    for cluster in range(len(best) - 1, 0, -1):
        own, parent = best[cluster], tree.parents[cluster]
        own[1] = max(own.get(1, (-1.0, [])), (float(tree.stabilities[cluster]), [cluster]))
        joined: dict[int, tuple[float, list[int]]] = {}
        for count, (mass, clusters) in best[parent].items():
            for more, (more_mass, others) in own.items():
                if count + more <= k:
                    joined[count + more] = max(
                        joined.get(count + more, (-1.0, [])), (mass + more_mass, clusters + others)
                    )
        best[parent] = joined
    return np.array(sorted(best[0][max(best[0])][1]) if k > 1 else [], np.intp)
