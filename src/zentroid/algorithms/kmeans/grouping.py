"""Hartigan's descent where comparing all rows with all centres is dear: each row keeps a short list of near groups."""

from typing import Any

import numpy as np

from zentroid.algorithms.kmeans.prediction import row_chunks
from zentroid.algorithms.kmeans.sample import Sample
from zentroid.algorithms.kmeans.sparse import compressed, dense, is_sparse
from zentroid.blocks.threads import map_threads, stop_if_abandoned
from zentroid.kernels.shortlist import Groups, Lists, enlist, move_rows, place_rows
from zentroid.kernels.tiles import aligned_zeros

_LISTED = 3
_BATCHES = 8


class Grouping:
    """Groups of a sample's rows, in its own units."""

    def __init__(self, sample: Sample, k: int, listed: int = _LISTED) -> None:
        rows, n = sample.rows, len(sample)
        self.sample, self.passes = sample, 0
        self._rows: tuple[Any, ...] = compressed(rows)[::-1] if is_sparse(rows) else (rows, None, None)
        sums = aligned_zeros(k * rows.shape[1], rows.dtype).reshape(k, -1)
        (lengths, sizes, gains), (counts, changed) = np.zeros((3, k)), np.zeros((2, k), np.int64)
        self.groups = Groups(sums, lengths, sizes, counts, changed, gains, np.zeros(1, np.int64))
        groups, squares = np.zeros((n, listed), np.int32), np.full((n, listed), np.inf)
        self.lists = Lists(np.full(n, -1, np.int32), np.zeros(n), np.full(n, -1), groups, squares)

    @classmethod
    def around(cls, sample: Sample, centers: np.ndarray) -> "Grouping":
        grouping = cls(sample, len(centers))
        grouping._offer(np.arange(len(centers)), centers)
        return grouping._placed()

    @classmethod
    def seeded(cls, sample: Sample, k: int, rng: np.random.Generator) -> "Grouping":
        """By k-means++, a batch of centres at a time (as Bahmani et al. 2012), which fills the lists on the way."""
        grouping, closest = cls(sample, k), np.ones(len(sample))
        for batch in np.array_split(np.arange(k), min(k, _BATCHES)):
            rows = np.resize(drawn_order(sample.weights * closest, rng), len(batch))
            grouping._offer(batch, dense(sample.rows[rows]))
            closest = grouping.lists.squares.min(axis=1)
        return grouping._placed()

    @property
    def means(self) -> np.ndarray:
        sums, sizes = self.groups.sums, self.groups.sizes
        return sums / np.where(self.groups.counts > 0, sizes, np.inf).astype(sums.dtype)[:, None]

    @property
    def sizes(self) -> np.ndarray:
        return self.groups.sizes

    @property
    def inertia(self) -> float:
        """As of the last pass."""
        return float((self.sample.weights * self.lists.own).sum())

    def copy(self) -> "Grouping":
        twin = Grouping(self.sample, len(self.sizes))
        for mine, its in zip((*self.groups, *self.lists), (*twin.groups, *twin.lists), strict=True):
            its[...] = mine
        return twin

    def place(self, labels: np.ndarray) -> None:
        place_rows(*self._rows, self.sample.weights, self.groups, self.lists, labels.astype(np.int32))

    def descend(self, most_passes: int, enough: float) -> None:
        """Until a pass gains no more than `enough`."""
        for _ in range(most_passes):
            stop_if_abandoned()
            self.passes += 1
            if move_rows(*self._rows, self.sample.weights, self.groups, self.lists) <= enough:
                break

    def relist(self, groups: np.ndarray) -> None:
        """Measure all rows against these groups again."""
        stale = np.zeros(len(self.groups.sizes), bool)
        stale[groups] = True
        self.lists.squares[stale[self.lists.groups] | (self.lists.groups == self.lists.labels[:, None])] = np.inf
        self._offer(groups, self.means[groups])

    def _offer(self, groups: np.ndarray, centers: np.ndarray) -> None:
        squares, chunks = self.sample.squares_from(centers), row_chunks(len(self.sample), len(groups) + 64)
        map_threads(lambda rows: enlist(squares(rows), groups, rows.start, self.lists), chunks)

    def _placed(self) -> "Grouping":
        self.place(self.lists.groups[np.arange(len(self.sample)), self.lists.squares.argmin(axis=1)])
        return self


def drawn_order(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The order in which draws without replacement would come up."""
    return np.argsort(-chances / rng.exponential(size=len(chances)), kind="stable")
