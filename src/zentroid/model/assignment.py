"""New rows given to saved groups, part by part, and what the parts add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.model.drift import drift
from zentroid.model.model import Model

_DRIFT_ROWS = 30_000


class Counts(NamedTuple):
    sizes: Counter[int]  # by group number, 0 being none
    outliers: int
    sample: np.ndarray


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
        return self.model.columns(placement), Counts(sizes, int(placement.outlier.sum()), sample)

    def summed(self, parts: Sequence[Counts]) -> Assignment:
        model, counted = self.model, sum((part.sizes for part in parts), Counter())
        sizes, outliers = {number: counted[number] for number in model.names}, sum(part.outliers for part in parts)
        sample = np.concatenate([part.sample for part in parts])
        moved = drift(model.baseline, model.preparation.variables, sample, sizes, outliers) if model.baseline else []
        return Assignment(sizes, outliers, counted[0], moved)
