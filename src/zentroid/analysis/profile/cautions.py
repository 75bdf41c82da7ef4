"""Findings about the groups, the table, and the rows and columns that were not fitted as they stood."""

from collections.abc import Iterator

import numpy as np

from zentroid.analysis.audit.redundancy import deciding_column, redundant_columns
from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.options import Options
from zentroid.analysis.profile.members import Members
from zentroid.findings import Finding
from zentroid.methods.data import Data
from zentroid.model.assigners import LatentClasses
from zentroid.model.distances import partial_distances

_FAITHFUL = 0.99
_MANY_COLUMNS = 20
_NO_CONTRAST = 0.65  # the distance to the nearest row over the typical distance
_FEW_ROWS = 50


def about_groups(data: Data, labels: np.ndarray) -> Iterator[Finding]:
    sizes = np.bincount(labels + 1, data.frequencies.clip(data.counts)).round().astype(int)
    if noise := int(data.counts[labels < 0].sum()):
        yield Finding("noise", count=noise, share=noise / len(data.inverse))
    if len(tiny := np.flatnonzero(sizes[1:] <= 2)):
        yield Finding("tiny_groups", groups=tiny.tolist(), sizes=sizes[1:][tiny].tolist())


def about_table(data: Data, separated: bool) -> Iterator[Finding]:
    n, d = data.sample.values.shape
    if n < _FEW_ROWS and not separated:
        yield Finding("few_rows", rows=len(data.inverse), columns=d)
    if d >= _MANY_COLUMNS and n > 2:
        few = data.sample.values[:: n // 500 + 1]
        distances = np.sqrt(np.sort(partial_distances(few, few), axis=1)[:, 1:])
        contrast = float(np.median(distances[:, 0]) / (np.median(distances) or 1))
        if contrast > _NO_CONTRAST:
            yield Finding("many_columns", columns=d, contrast=round(contrast, 4))


def about_rows(audit: Audit, grouping: Grouping) -> Iterator[Finding]:
    tally, names, screen = grouping.tally, audit.space.preparation.names, audit.table.screen
    if tally.outliers:
        keys = [row.key if isinstance(row.key, str) else str(row.key + 1) for row in tally.farthest]
        columns = [names[row.column] for row in tally.farthest]
        numbered = [isinstance(row.key, int) for row in tally.farthest]
        yield Finding("outliers", count=tally.outliers, key=screen.key, rows=keys, numbered=numbered, columns=columns)
    per_column = {name: int(count) for name, count in zip(names, tally.missing, strict=True) if count}
    filled, assigned, ungrouped = tally.incomplete.tolist()
    if filled:
        left_open = isinstance(grouping.model.assigner, LatentClasses)
        yield Finding("gaps_filled", count=filled, per_column=per_column, left_open=left_open)
    if assigned or ungrouped:
        count, filling = assigned + ungrouped, screen.fills_missing
        yield Finding("gaps_left_out", count=count, assigned=assigned, per_column=per_column, filling=filling)
    if tally.weightless:
        yield Finding("weightless_rows", count=tally.weightless)
    if not audit.table.is_whole:
        yield Finding("streamed", rows=tally.rows, sample=audit.table.sample.frame.height)
    if grouping.model.agreement < _FAITHFUL:
        yield Finding("prototype_agreement", share=grouping.model.agreement)


def about_columns(grouping: Grouping, members: Members, options: Options) -> Iterator[Finding]:
    names = grouping.model.preparation.coordinate_names
    if options.pca is None and not grouping.model.preparation.nominal:
        yield from redundant_columns(members.scaled, names)
    if options.scale == "none":
        yield from deciding_column(grouping.totals.variances, names)
