"""New rows given to saved groups, part by part, and what the parts add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.model.drift import drift
from zentroid.model.model import Model

_DRIFT_ROWS = 30_000
_LEVELS_NAMED = 3


class Counts(NamedTuple):
    sizes: Counter[int]  # by group number, 0 being none
    outliers: int
    sample: np.ndarray
    unseen: Counter[tuple[str, str]]  # cells by column and text


@dataclass(frozen=True)
class Assignment:
    sizes: dict[int, int]
    outliers: int
    ungrouped: int
    drift: list[Finding]


@dataclass(frozen=True)
class AssignmentJob:
    """Called on each part of a table, in any process; `summed` then joins what the parts gave."""

    model: Model
    rows: int  # of the whole table, roughly

    def __call__(self, number: int, frame: pl.DataFrame) -> tuple[pl.DataFrame, Counts]:
        """A numbered part's new columns, and its counts."""
        placement, preparation = self.model.place(frame), self.model.preparation
        wanted = min(frame.height, -(-frame.height * _DRIFT_ROWS // max(self.rows, 1)))
        drawn = np.sort(np.random.default_rng(number).choice(frame.height, wanted, replace=False))
        sample = preparation.read(frame[preparation.names][drawn])
        sizes = Counter(dict(pl.Series("group", placement.group).value_counts().iter_rows()))
        incomplete = frame[preparation.names].filter(placement.incomplete)
        unseen = Counter[tuple[str, str]]()
        for variable in preparation.variables if incomplete.height else ():
            texts = variable.unseen(incomplete.get_column(variable.name)).rename("text").value_counts(sort=True)
            unseen.update({(variable.name, text): count for text, count in texts.iter_rows()})
        return self.model.columns(placement), Counts(sizes, int(placement.outlier.sum()), sample, unseen)

    def summed(self, parts: Sequence[Counts]) -> Assignment:
        model, counted = self.model, sum((part.sizes for part in parts), Counter())
        sizes, outliers = {number: counted[number] for number in model.names}, sum(part.outliers for part in parts)
        sample = np.concatenate([part.sample for part in parts])
        moved = drift(model.baseline, model.preparation.variables, sample, sizes, outliers) if model.baseline else []
        unseen = _unseen_levels(sum((part.unseen for part in parts), Counter()))
        return Assignment(sizes, outliers, counted[0], [*unseen, *moved])


def _unseen_levels(cells: Counter[tuple[str, str]]) -> Iterator[Finding]:
    by_column = defaultdict[str, list[tuple[int, str]]](list)
    for (column, text), count in cells.items():
        by_column[column].append((-count, text))
    for column, counted in by_column.items():
        commonest = [text for _, text in sorted(counted)[:_LEVELS_NAMED]]
        yield Finding("unseen_levels", column=column, count=-sum(count for count, _ in counted), levels=commonest)
