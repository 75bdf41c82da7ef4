"""The sweep as it is reported."""

from dataclasses import replace

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.selection.stage import Selection
from zentroid.analysis.selection.sweep import SweepRow


def sweep_on_all_rows(
    audit: Audit, selection: Selection, grouping: Grouping, withinss: float, totss: float
) -> tuple[SweepRow, ...]:
    """The sweep of a sample, scaled to pass through the exact figures."""
    rows, sizes = selection.sweep.rows(), grouping.tally.fitted
    if audit.table.is_whole and not audit.table.screen.fills_missing:
        return rows
    growth = sizes.sum() / len(audit.data.inverse)
    own = next((row for row in rows if row.k == grouping.k), None)
    if own is None or grouping.clustering is not grouping.unmerged or selection.sweep.path is not selection.path:
        own, factor, totss = None, growth, rows[0].withinss * growth
    else:
        factor = withinss / own.withinss if own.withinss else growth
    sweep: list[SweepRow] = []
    for row in rows:
        value = min(row.withinss * factor, totss) if row.k > 1 else totss
        drop = 1 - value / sweep[-1].withinss if row.drop is not None and sweep[-1].withinss else row.drop
        smallest = int(sizes[1:].min()) if row is own else round(row.smallest * growth)
        sweep.append(replace(row, withinss=value, drop=drop, explained=1 - value / totss, smallest=smallest))
    return tuple(sweep)
