"""The merge loop: neighbouring groups are joined until a density valley parts all that are left (Hennig 2010)."""

import heapq
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.kmeans import nearest
from zentroid.algorithms.neighbours import Neighbours
from zentroid.algorithms.valleys.borders import BorderTest
from zentroid.blocks.threads import stop_if_abandoned

Pair = tuple[int, int]  # of groups, the lower number first


class Merged(NamedTuple):
    groups: np.ndarray  # per piece, counting from 0 without holes
    score: float  # of the clearest valley that is left, or else of the border that came closest to being one

    @property
    def k(self) -> int:
        return int(self.groups.max()) + 1


def merge(
    points: np.ndarray, near: Neighbours, pieces: np.ndarray, test: BorderTest, threshold: float, k: int | None = None
) -> Merged:
    """Joins the pieces, which label the points without holes, across every border that scores at most `threshold`.

    The best connected pair is tested first, and a group that has grown is tested anew. With `k`, merging stops at k
    groups, and goes on across the shallowest valleys if more than k are left.
    """
    groups, valleys, closest = _Groups(points, near, pieces), dict[Pair, float](), 0.0
    while len(groups.members) > (k or 1):
        stop_if_abandoned()
        if pair := groups.best_connected() or groups.nearest_pair(tested=valleys):
            score = test(*(groups.members[group] for group in pair))
            if score > threshold:
                valleys[pair] = score
                continue
            closest = max(closest, score)
        elif k is None:
            break
        else:
            pair = min(valleys, key=valleys.__getitem__)
        valleys = {other: score for other, score in valleys.items() if not {*other} & {*pair}}
        groups.join(*pair)
    return Merged(np.unique(groups.of_piece, return_inverse=True)[1], max(valleys.values(), default=closest))


class _Groups:
    """The groups so far, and a queue of the linked pairs by their strength of links per row of the smaller one."""

    def __init__(self, points: np.ndarray, near: Neighbours, pieces: np.ndarray) -> None:
        sizes = np.bincount(pieces)
        self.of_piece = np.arange(len(sizes))
        self.members = dict(enumerate(np.split(np.argsort(pieces, kind="stable"), np.cumsum(sizes)[:-1])))
        self.means = np.array([points[rows].mean(axis=0) for rows in self.members.values()])
        self.links: dict[int, dict[int, float]] = {group: {} for group in self.members}
        self.queue: list[tuple[float, int, int, int]] = []
        rows, ranks = np.nonzero(pieces[near.indices] != pieces[:, None])
        ends = np.sort([pieces[rows], pieces[near.indices[rows, ranks]]], axis=0)
        pairs, which = np.unique(ends[0] * len(sizes) + ends[1], return_inverse=True)
        # Links weigh more where rows are dense, so that a shape joins up before noise connects it to another.
        strengths = np.bincount(which, 1 / (near.distances[rows, -1] ** 2 + 1e-18))
        for pair, strength in zip(pairs.tolist(), strengths.tolist(), strict=True):
            self._link(pair // len(sizes), pair % len(sizes), strength)

    def best_connected(self) -> Pair | None:
        """Each pair is given once for as long as neither group changes."""
        while self.queue:
            _, a, b, rows = heapq.heappop(self.queue)
            if a in self.members and b in self.members and len(self.members[a]) + len(self.members[b]) == rows:
                return a, b
        return None

    def nearest_pair(self, tested: dict[Pair, float]) -> Pair | None:
        """A group and the one nearest to it, so that groups which no link connects are tested too."""
        found = []
        for group in self.members:
            own = self.of_piece == group
            others, squares = nearest(self.means[own], self.means[~own])
            other = int(self.of_piece[~own][others[squares.argmin()]])
            found.append((squares.min(), (min(group, other), max(group, other))))
        return next((pair for _, pair in sorted(found) if pair not in tested), None)

    def join(self, a: int, b: int) -> None:
        self.members[a] = np.concatenate([self.members[a], self.members.pop(b)])
        self.of_piece[self.of_piece == b] = a
        first, second, self.links[a] = self.links[a], self.links.pop(b), {}
        for other in (first.keys() | second.keys()) - {a, b}:
            self.links[other].pop(b, None)
            self._link(min(a, other), max(a, other), first.get(other, 0) + second.get(other, 0))

    def _link(self, a: int, b: int, strength: float) -> None:
        self.links[a][b] = self.links[b][a] = strength
        sizes = len(self.members[a]), len(self.members[b])
        heapq.heappush(self.queue, (-strength / min(sizes), a, b, sum(sizes)))
