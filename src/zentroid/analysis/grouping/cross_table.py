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


def crossed(names: Sequence[str], others: np.ndarray, labels: np.ndarray, order: np.ndarray) -> CrossTable:
    """`others` are positions in `names`, and `order` lists the labels by group number."""
    table = cross_table(others, labels, shape=(len(names), len(order)))[:, order]
    matched = int(table[best_pairing(table)].sum())
    return CrossTable(tuple(names), tuple(map(tuple, table.tolist())), matched, adjusted_rand(table))
