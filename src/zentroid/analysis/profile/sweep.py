"""The sweep as it is reported."""

from dataclasses import replace

from zentroid.analysis.fit import Fit
from zentroid.analysis.judgement.records import SweepRow


def sweep_on_all_rows(fit: Fit, withinss: float, totss: float) -> tuple[SweepRow, ...]:
    """The sweep of a sample, scaled to pass through the exact figures."""
    judgement, sizes = fit.judgement, fit.tally.fitted
    if fit.extent.is_whole and not fit.extent.screen.fills_gaps:
        return judgement.sweep
    growth = sizes.sum() / len(judgement.labels)
    own = next((row for row in judgement.sweep if row.k == judgement.k), None)
    if own is None or judgement.sweep_method != judgement.method:
        own, factor, totss = None, growth, judgement.sweep[0].withinss * growth
    else:
        factor = withinss / own.withinss if own.withinss else growth
    sweep: list[SweepRow] = []
    for row in judgement.sweep:
        value = min(row.withinss * factor, totss) if row.k > 1 else totss
        drop = 1 - value / sweep[-1].withinss if row.drop is not None and sweep[-1].withinss else row.drop
        smallest = int(sizes[1:].min()) if row is own else round(row.smallest * growth)
        sweep.append(replace(row, withinss=value, drop=drop, explained=1 - value / totss, smallest=smallest))
    return tuple(sweep)
