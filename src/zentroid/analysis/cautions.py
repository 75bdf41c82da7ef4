"""Findings about the rows that were not fitted as they stood, and about what the result hangs on."""

from collections.abc import Iterator

import numpy as np

from zentroid.analysis.audit.redundancy import deciding_column, redundant_columns
from zentroid.analysis.fit import Fit
from zentroid.analysis.judgement.partition import agreement
from zentroid.analysis.judgement.refit import refit
from zentroid.analysis.options import Options
from zentroid.analysis.space import robustly_scaled
from zentroid.findings import Finding
from zentroid.model.preparation import Feature, Preparation

_SAME_GROUPS = 0.7  # adjusted Rand index
_FAITHFUL = 0.99


def row_findings(fit: Fit, options: Options) -> Iterator[Finding]:
    tally, names = fit.tally, fit.space.preparation.names
    if tally.wild:
        keys = [row.key if isinstance(row.key, str) else str(row.key + 1) for row in tally.wildest]
        columns = [names[row.column] for row in tally.wildest]
        yield Finding("outliers", count=tally.wild, key=fit.extent.screen.key, rows=keys, columns=columns)
    per_column = {name: int(gaps) for name, gaps in zip(names, tally.gaps, strict=True) if gaps}
    filled, assigned, ungrouped = tally.gappy_rows.tolist()
    if filled:
        yield Finding("gaps_filled", count=filled, per_column=per_column)
    if assigned or ungrouped:
        count, filling = assigned + ungrouped, fit.extent.screen.fills_gaps
        yield Finding("gaps_left_out", count=count, assigned=assigned, per_column=per_column, filling=filling)
    if tally.weightless:
        yield Finding("weightless_rows", count=tally.weightless)
    if not fit.extent.is_whole:
        yield Finding("streamed", rows=tally.rows, sample=fit.extent.sample.frame.height)
    if not fit.converged:
        yield Finding("not_converged", max_iter=options.max_iter)
    if fit.model.agreement < _FAITHFUL:
        yield Finding("prototype_agreement", share=fit.model.agreement)


def column_findings(fit: Fit, scaled: np.ndarray, options: Options) -> Iterator[Finding]:
    names = fit.space.preparation.names
    if options.pca is None:
        yield from redundant_columns(scaled, names)
    if options.scale == "none":
        yield from deciding_column(fit.totals.variances, names)


def scaling_findings(fit: Fit, scaled: np.ndarray, labels: np.ndarray, options: Options) -> Iterator[Finding]:
    """Refits the given rows under the other usual scaling. An arbitrary split changes under anything."""
    if scaled.shape[1] < 2 or fit.judgement.k < 2 or fit.judgement.verdict == "arbitrary" or options.pca is not None:
        return
    weights = [feature.weight for feature in fit.space.preparation.features]
    if options.scale in ("z", "z-sample"):
        other = "robust"
        rescaled = Preparation(tuple(robustly_scaled(Feature(""), column, None) for column in scaled.T)).scaled(scaled)
    else:
        other, deviations = "z", scaled.std(axis=0)
        rescaled = (scaled - scaled.mean(axis=0)) / np.where(deviations > 0, deviations, 1)

    def agreement_on(rows: np.ndarray) -> float:
        return agreement(labels, refit(rows, fit.judgement, options.seed))

    if (ari := agreement_on(rescaled * weights)) < _SAME_GROUPS <= agreement_on(scaled):
        yield Finding("hangs_on_scaling", scale=other, ari=ari)
