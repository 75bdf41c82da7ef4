"""Group numbers: by size, or carried over from a previous model."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from zentroid.analysis.grouping.cross_table import CrossTable, crossed
from zentroid.analysis.grouping.tally import Totals
from zentroid.findings import Finding
from zentroid.metrics.agreement import best_pairing, cross_table
from zentroid.metrics.partition import overlaps
from zentroid.model.model import Model, SavedGroup

_LEAST_JACCARD = 0.2


@dataclass(frozen=True)
class Numbering:
    numbers: np.ndarray  # by label
    highest: int
    carried: dict[int, SavedGroup] = field(default_factory=dict)  # by number
    moves: CrossTable | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def order(self) -> np.ndarray:
        """The labels, by number."""
        return np.argsort(self.numbers)

    def one(self, label: int) -> int:
        return int(self.numbers[label])

    def of(self, labels: np.ndarray) -> np.ndarray:
        return np.append(self.numbers, 0)[labels]  # label -1 is no group


def by_size(totals: Totals) -> Numbering:
    """Largest first. Of equal ones the more central comes first, and the columns' order in the table has no say."""
    weights, centers = totals.sums.weight, totals.centers_sd[:, np.argsort(totals.preparation.coordinate_names)]
    ties = (*centers.T[::-1].round(9), np.linalg.norm(centers, axis=1).round(9))
    order = np.lexsort((*ties, -np.round(weights / weights.sum(), 12)))
    return Numbering(np.argsort(order) + 1, len(order))


def old_labels(previous: Model, frame: pl.DataFrame, labels: np.ndarray) -> np.ndarray:
    """Per row of the frame, the position of its group in the previous model; -1 where it has no label now.

    A row that fits no old group is no evidence for the nearest one, and gets the position after the last.
    """
    placement, old_numbers = previous.place(frame), np.array(list(previous.names))
    by_number = np.argsort(old_numbers)
    old = by_number[np.searchsorted(old_numbers, placement.group, sorter=by_number)]
    old[placement.outlier | (placement.group == 0)] = len(old_numbers)
    old[labels < 0] = -1
    return old


def carried_over(sized: Numbering, previous: Model, old: np.ndarray, labels: np.ndarray) -> Numbering:
    """A group keeps the number of the old group into which the old model puts its rows. `old` are their old labels."""
    old_numbers = np.array(list(previous.names))
    table = cross_table(old, labels, shape=(len(old_numbers) + 1, len(sized.numbers)))
    shared, jaccard = table[:-1], overlaps(table)[:-1]
    smaller = np.minimum.outer(shared.sum(axis=1), table.sum(axis=0))
    jaccard[(jaccard < _LEAST_JACCARD) | (2 * shared < smaller)] = 0

    numbers = np.zeros(len(sized.numbers), int)
    for before, now in zip(*best_pairing(jaccard), strict=True):
        if jaccard[before, now]:
            numbers[now] = old_numbers[before]
    carried = {group.group: group for group in previous.groups if group.group in numbers}
    gone = {number: name for number, name in previous.names.items() if number not in numbers}
    highest = max(previous.highest_number, int(old_numbers.max()))
    new = sized.order[numbers[sized.order] == 0]
    numbers[new] = highest + 1 + np.arange(len(new))

    findings = [Finding("groups_new", groups=new.tolist())] if len(new) else []
    if gone:
        findings.append(Finding("groups_gone", numbers=list(gone), names=list(gone.values())))
    names = [*previous.names.values(), ""][: max(old.max() + 1, len(old_numbers))]
    moves = crossed(names, old, labels, np.argsort(numbers))
    return Numbering(numbers, highest + len(new), carried, moves, tuple(findings))
