"""The profile stage: the groups described in the table's own terms, which completes the result."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.cross_table import crossed
from zentroid.analysis.grouping.numbering import Numbering
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.options import Options
from zentroid.analysis.profile import cautions, groups
from zentroid.analysis.profile.description import Description
from zentroid.analysis.profile.labels import known_labels
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.naming import Namer
from zentroid.analysis.profile.other_solutions import labellings, other_solution
from zentroid.analysis.profile.picture import picture
from zentroid.analysis.profile.profiles import clustered_profiles
from zentroid.analysis.profile.series import find_series
from zentroid.analysis.profile.silhouettes import Silhouettes
from zentroid.analysis.profile.sweep import sweep_on_all_rows
from zentroid.analysis.result import Result, RowsFile
from zentroid.analysis.selection.stage import Selection
from zentroid.analysis.stability.stage import Stability
from zentroid.analysis.structure.stage import Structure
from zentroid.findings import Finding
from zentroid.model.assigners import Centers
from zentroid.table import Table


def profile(
    table: Table,
    audit: Audit,
    structure: Structure,
    selection: Selection,
    grouping: Grouping,
    stability: Stability,
    renamed: dict[str, str],
    options: Options,
) -> Result:
    """`renamed` are the input columns that get other names in the rows that are written."""
    data, rows, frame = audit.data, audit.table.rows, audit.table.sample.frame
    clustering, tally, numbering = grouping.clustering, grouping.tally, grouping.numbering
    members = Members.draw(rows, grouping.labels[rows.fitted], audit.space, options.seed)
    silhouettes = Silhouettes.of(selection, clustering)
    titles = {name: declared.label for name, declared in table.declared.items() if declared.label}
    namer, others = _namer(audit, grouping, members, titles), labellings(structure, selection, options)
    columns = groups.columns(grouping, members)
    profiles = list(clustered_profiles(grouping, rows, columns))
    described = groups.groups(audit, grouping, stability, silhouettes, profiles, namer, options)
    description = Description.of(audit, grouping, members, profiles, [group.name for group in described])
    known = None if options.compare is None else known_labels(frame[options.compare].gather(rows.positions))
    withinss, betweenss = float(grouping.totals.withinss.sum()), grouping.totals.betweenss
    rows_used, noise = int(tally.fitted.sum()), int(tally.fitted[0])
    splits_next, tree, set_aside = selection.choice.splits_next, clustering.dendrogram, audit.columns.set_aside
    findings = [
        *audit.repeats,
        *grouping.findings,
        *stability.findings,
        *cautions.about_groups(data, clustering.labels),
        *cautions.about_table(data, stability.verdict == "separated"),
        *numbering.findings,
        *table.findings,
        *audit.columns.findings,
        *([Finding("renamed_columns", columns=renamed)] if renamed else []),
        *cautions.about_rows(audit, grouping),
        *cautions.about_columns(grouping, members, options),
    ]
    without_pca = None
    if stability.without_pca is not None:
        on_all, labels = stability.without_pca
        names = [str(label + 1) for label in range(max(on_all.max(), 0) + 1)]
        without_pca = crossed(names, on_all, labels, numbering.order)
    return Result(
        source=table.source,
        rows_file=_rows_file(table, audit, renamed),
        options=options,
        preparation=audit.space.preparation,
        scale=audit.space.scale,
        rows=tally.rows,
        rows_used=rows_used,
        filled=int(tally.incomplete[0]),
        noise=noise,
        ungrouped=noise + int(tally.assigned[0]),
        columns=columns,
        identifiers=_identifiers(audit),
        computed=tuple(table.roles),
        percentages=(
            *(name for name, declared in table.declared.items() if declared.is_percentage),
            *table.roles.keys() & {"returned_share"},
        ),
        titles=titles,
        set_aside=set_aside,
        types=audit.columns.types,
        key=audit.table.screen.key,
        method=selection.method,
        k=grouping.k,
        verdict=stability.verdict,
        evidence=stability.evidence,
        choice=replace(
            selection.choice, splits_next=None if splits_next is None else numbering.one(grouping.merged[splits_next])
        ),
        groups=described,
        withinss=withinss,
        betweenss=betweenss,
        totss=withinss + betweenss,
        explained=betweenss / (withinss + betweenss or 1),
        silhouette=silhouettes.mean,
        iterations=clustering.iterations,
        sweep=sweep_on_all_rows(audit, selection, grouping, withinss, withinss + betweenss),
        sweep_method=selection.sweep.path.method,
        sampled=len(data.scored.rows) if not data.is_whole else None if audit.table.is_whole else len(data.inverse),
        profiled=None if len(members.rows) == rows_used - noise else len(members.rows),
        profiles={profile.column: profile for profile in profiles},
        telling=description.telling,
        descriptors=description.descriptors,
        outcome_profiles=description.outcome_profiles,
        outcomes=description.outcomes,
        curves=groups.curves(namer, grouping, profiles),
        other_solutions={
            k: other_solution(labels(data.inverse[members.fitted]), namer, numbering) for k, labels in others.items()
        },
        pca=audit.space.components,
        without_pca=without_pca,
        compare=known and crossed(*known, grouping.labels, numbering.order),
        previous=numbering.moves,
        picture=picture(audit, selection, grouping, members, silhouettes, others, known[1] if known else None),
        dendrogram=tree and replace(tree, labels=numbering.of(tree.labels)),
        density=clustering.density,
        findings=_numbered(findings, numbering),
    )


def _namer(audit: Audit, grouping: Grouping, members: Members, titles: dict[str, str]) -> Namer:
    preparation = audit.space.preparation
    called = [titles.get(name, name) for name in preparation.names]
    may_nest = not isinstance(grouping.clustering.assigner, Centers)
    return Namer(preparation, members, find_series(preparation, members), called, audit.table.identify, may_nest)


def _rows_file(table: Table, audit: Audit, renamed: dict[str, str]) -> RowsFile:
    schema = audit.table.sample.frame.schema
    names, dialect = audit.space.preparation.names, getattr(table.writer, "dialect", None)
    durations, times = (tuple(name for name in names if schema[name] == kind) for kind in (pl.Duration, pl.Time))
    return RowsFile(f"rows{table.suffix}", dialect, table.plain_numbers, renamed, durations, times)


def _identifiers(audit: Audit) -> tuple[str, ...]:
    head = audit.table.sample.frame.head(5000)
    keys = [name for name, reason in audit.columns.set_aside.items() if reason in ("key", "running_number")]
    return tuple(name for name in (audit.table.screen.key, *keys) if name and head[name].n_unique() == head.height)


def _numbered(findings: Iterable[Finding], numbering: Numbering) -> tuple[Finding, ...]:
    """With group numbers for labels, and each only once."""
    numbered = [finding.regrouped(numbering.numbers) for finding in findings]
    return tuple(finding for i, finding in enumerate(numbered) if finding not in numbered[:i])
