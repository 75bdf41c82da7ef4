"""From a table to its result: audit, fit, number, describe."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from zentroid.analysis.audit.columns import Columns, choose_columns
from zentroid.analysis.audit.key import key_column
from zentroid.analysis.audit.screen import Screen, row_weights
from zentroid.analysis.cautions import column_findings, row_findings, scaling_findings
from zentroid.analysis.distribution import as_frequencies
from zentroid.analysis.extent import Extent, Parts, Sample
from zentroid.analysis.fit import Fit, Progress, fit
from zentroid.analysis.judgement.refit import refit
from zentroid.analysis.labelling import Labeller, renamed_inputs
from zentroid.analysis.options import Options
from zentroid.analysis.profile import groups as profile
from zentroid.analysis.profile.cross_tables import crossed, known_labels
from zentroid.analysis.profile.descriptors import descriptors
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.picture import picture
from zentroid.analysis.profile.sweep import sweep_on_all_rows
from zentroid.analysis.result import CrossTable, Result
from zentroid.analysis.saving import saved_model
from zentroid.analysis.succession import Numbering, by_size, carried_over
from zentroid.errors import InputError
from zentroid.findings import Finding
from zentroid.model.model import Model
from zentroid.table import Table


@dataclass(frozen=True)
class Outcome:
    result: Result
    model: Model  # without names, which are words
    labeller: Labeller
    renamed: dict[str, str]  # input columns, in the rows that are written


def analyse_table(
    table: Table, parts: Parts, memory: int, options: Options, previous: Model | None, progress: Progress
) -> Outcome:
    options = options.for_table(table.columns)
    sample = Sample.draw(table, parts, memory, options.seed)
    frame = sample.frame
    if frame.height < 2:
        raise InputError("The table has fewer than two rows of data, so there is nothing to group.")
    progress("audit")
    weights = row_weights(frame, options.weights)
    if weights is not None and not weights.any():
        raise InputError("Every weight in {column} is 0 or missing. Choose another column.", column=options.weights)
    inherited = previous.preparation.features if previous else ()
    columns = choose_columns(frame, table.strays, as_frequencies(weights), options, inherited)
    known = None if options.compare is None else known_labels(frame[options.compare])
    screen, rows = Screen.settle(frame, columns.features, key_column(frame, columns.set_aside), options)
    fitted = fit(Extent(sample, screen, rows, parts), options, previous, progress)

    progress("profile")
    numbering = by_size(fitted.totals.sums.weight, fitted.totals.centers_sd)
    if previous is not None:
        numbering = carried_over(numbering, previous, frame, fitted.labels[np.argsort(rows.positions)])
    labeller = Labeller.of(fitted, numbering)
    renamed = renamed_inputs(frame.columns, labeller.columns)
    findings = [*table.findings, *columns.findings, *([Finding("renamed_columns", columns=renamed)] if renamed else [])]
    result = _result(table, fitted, columns, numbering, known, findings, options)
    return Outcome(result, saved_model(fitted, numbering, result), labeller, renamed)


def _result(
    table: Table,
    fit: Fit,
    columns: Columns,
    numbering: Numbering,
    known: tuple[list[str], np.ndarray] | None,
    findings: list[Finding],
    options: Options,
) -> Result:
    judgement, tally, extent, rows = fit.judgement, fit.tally, fit.extent, fit.extent.rows
    fitted_labels = fit.labels[rows.fitted]
    members = Members.draw(rows, fitted_labels, judgement.k, options.seed)
    scaled = fit.space.scaled(members.values)
    known_codes = None if known is None else known[1][rows.positions]
    drawn = picture(fit, numbering, known_codes, scaled, members.frequencies)
    drawn_labels = fitted_labels[judgement.shown.rows]
    findings = [
        *judgement.findings,
        *numbering.findings,
        *findings,
        *row_findings(fit, options),
        *column_findings(fit, scaled, options),
        *scaling_findings(fit, drawn.scaled, drawn_labels, options),
    ]
    withinss, betweenss = float(fit.totals.withinss.sum()), fit.totals.betweenss
    rows_used, noise = int(tally.fitted.sum()), int(tally.fitted[0])
    splits_next, tree = judgement.choice.splits_next, judgement.dendrogram
    members_frame = (
        extent.sample.frame.select(list(columns.set_aside))[rows.positions[members.rows]] if columns.set_aside else None
    )
    return Result(
        source=table.paths[0].name if len(table.paths) == 1 else table.name if table.paths else "",
        rows_file=f"rows{table.suffix}",
        options=options,
        preparation=fit.space.preparation,
        rows=tally.rows,
        rows_used=rows_used,
        noise=noise,
        ungrouped=noise + int(tally.assigned[0]),
        columns=profile.columns(fit, members),
        set_aside=columns.set_aside,
        key=extent.screen.key,
        method=judgement.method,
        k=judgement.k,
        verdict=judgement.verdict,
        evidence=judgement.evidence,
        choice=replace(
            judgement.choice, splits_next=None if splits_next is None else int(numbering.numbers[splits_next])
        ),
        groups=profile.groups(fit, members, scaled, numbering, options),
        withinss=withinss,
        betweenss=betweenss,
        totss=withinss + betweenss,
        explained=betweenss / (withinss + betweenss or 1),
        silhouette=judgement.silhouette,
        iterations=fit.iterations,
        sweep=sweep_on_all_rows(fit, withinss, withinss + betweenss),
        sweep_method=judgement.sweep_method,
        sampled=judgement.sampled or (None if extent.is_whole else len(judgement.labels)),
        profiled=None if len(members.rows) == rows_used - noise else len(members.rows),
        descriptors=()
        if members_frame is None
        else descriptors(members_frame, columns.set_aside, members, numbering.numbers),
        pca=fit.space.components,
        without_pca=None if options.pca is None else _without_pca(fit, drawn.scaled, drawn_labels, numbering, options),
        compare=None
        if known is None or known_codes is None
        else crossed(known[0], known_codes, fit.labels, numbering.order),
        previous=numbering.moves,
        picture=drawn,
        dendrogram=None if tree is None else replace(tree, labels=numbering.of(tree.labels)),
        density=judgement.density,
        findings=_renumbered(findings, numbering),
    )


def _without_pca(
    fit: Fit, scaled: np.ndarray, labels: np.ndarray, numbering: Numbering, options: Options
) -> CrossTable:
    others = refit(scaled, fit.judgement, options.seed)
    return crossed([str(label + 1) for label in range(max(others.max(), 0) + 1)], others, labels, numbering.order)


def _renumbered(findings: Iterable[Finding], numbering: Numbering) -> tuple[Finding, ...]:
    def numbers(values: dict) -> dict:
        return {key: numbering.numbers[values[key]].tolist() for key in ("group", "groups") if key in values}

    renumbered = [Finding(finding.code, **finding.values | numbers(finding.values)) for finding in findings]
    return tuple(finding for i, finding in enumerate(renumbered) if finding not in renumbered[:i])
