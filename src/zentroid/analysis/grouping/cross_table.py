"""Other labels against the groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zentroid.metrics.agreement import adjusted_rand, best_pairing, cross_table


@dataclass(frozen=True)
class CrossTable:
    labels: tuple[str, ...]
    table: tuple[tuple[int, ...], ...]  # a row per label, a column per group in the order of Result.groups
    matched: int  # rows under the best one-to-one pairing
    ari: float

    @classmethod
    def of(cls, names: Sequence[str], table: np.ndarray) -> "CrossTable":
        matched = int(table[best_pairing(table)].sum())
        return cls(tuple(names), tuple(map(tuple, table.tolist())), matched, adjusted_rand(table))

    def joined(self, columns: np.ndarray) -> "CrossTable":
        """With each column j added into the column columns[j]."""
        return self.of(self.labels, np.array(self.table) @ (columns[:, None] == np.arange(columns.max() + 1)))


def crossed(names: Sequence[str], others: np.ndarray, labels: np.ndarray, order: np.ndarray) -> CrossTable:
    """`others` are positions in `names`, and `order` lists the labels by group number."""
    return CrossTable.of(names, cross_table(others, labels, shape=(len(names), len(order)))[:, order])
