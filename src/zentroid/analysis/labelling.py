"""The columns that an analysis adds to each row, part by part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from zentroid.algorithms.dbscan import ROLES
from zentroid.analysis.audit.screen import Screen
from zentroid.analysis.audit.space import Space
from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.stability.confidence import Confidence
from zentroid.blocks.chunks import map_chunks
from zentroid.model.model import Model


@dataclass(frozen=True)
class Labeller:
    screen: Screen
    space: Space
    confidence: Confidence
    numbers: np.ndarray  # by label
    groups: np.ndarray | None  # of a table in memory, in its order, where the model alone would not give them back
    roles: np.ndarray | None  # likewise; -1 for a row that was not fitted
    starts: np.ndarray  # where each part begins in the table
    renamed: dict[str, str]  # input columns whose names the added ones need

    @classmethod
    def of(cls, audit: Audit, grouping: Grouping, confidence: Confidence) -> "Labeller":
        table, rows, density, groups, roles = audit.table, audit.table.rows, grouping.clustering.density, None, None
        if grouping.keeps_labels:
            groups = np.empty(len(grouping.labels), np.int32)
            groups[rows.positions] = grouping.numbering.of(grouping.labels)
        if table.is_whole and density is not None:
            roles = np.full(len(grouping.labels), -1)
            roles[rows.positions[rows.fitted]] = density.roles[audit.data.inverse]
        added = [*grouping.model.added_columns, "fitted", "confidence", *["role"] * (roles is not None)]
        renamed = renamed_inputs(table.sample.frame.columns, added)
        numbers = grouping.numbering.numbers
        return cls(table.screen, audit.space, confidence, numbers, groups, roles, table.sample.starts, renamed)

    def label(self, model: Model, number: int, frame: pl.DataFrame) -> pl.DataFrame:
        """The new columns of the part with this number."""
        rows, here = self.screen.read(frame), slice(self.starts[number], self.starts[number] + frame.height)
        placement = model.place(rows.values)._replace(outlier=rows.is_outlier)
        if self.groups is not None:
            placement = placement._replace(group=self.groups[here])
        by_number = np.argsort(self.numbers)
        judged = (placement.group > 0) & (rows.fitted | (rows.missing == 0)) & ~placement.outlier
        confidence = np.full(frame.height, np.nan, np.float32)

        def judge_chunk(chunk: slice) -> None:
            which = slice(None) if judged[chunk].all() else judged[chunk]
            labels = by_number[np.searchsorted(self.numbers, placement.group[chunk][which], sorter=by_number)]
            if len(labels):
                confidence[chunk][which] = self.confidence(self.space.matrix(rows.values[chunk][which]), labels)

        map_chunks(judge_chunk, *rows.values.shape)
        added = model.columns(placement).with_columns(
            pl.Series("fitted", rows.fitted), pl.Series("confidence", confidence.round(3), nan_to_null=True)
        )
        if self.roles is None:
            return added
        roles = pl.Series("role", self.roles[here]).replace_strict(dict(enumerate(ROLES)), default=None)
        return added.with_columns(roles)


def renamed_inputs(inputs: Sequence[str], added: Sequence[str]) -> dict[str, str]:
    """New names for the input columns whose names the added ones need."""
    taken = {*inputs, *added}
    renamed = {}
    for name in inputs:
        if name in added:
            free = f"{name}_input"
            while free in taken:
                free += "_input"
            renamed[name] = free
            taken.add(free)
    return renamed
