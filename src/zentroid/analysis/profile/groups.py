"""Each group's and each column's profile."""

import math
from dataclasses import replace

import numpy as np

from zentroid.analysis.audit.redundancy import unit_columns
from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.options import Options
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.naming import layered, name_groups, numbered_apart
from zentroid.analysis.profile.rules import rules
from zentroid.analysis.profile.silhouettes import Silhouettes
from zentroid.analysis.result import Column, Group, Name
from zentroid.analysis.stability.stage import Stability
from zentroid.errors import InputError
from zentroid.model.assigners import Centers
from zentroid.model.variables import Number

_TYPICAL = 3


def groups(
    audit: Audit, grouping: Grouping, stability: Stability, members: Members, silhouettes: Silhouettes, options: Options
) -> tuple[Group, ...]:
    """In the order of their numbers."""
    totals, numbering, names = grouping.totals, grouping.numbering, audit.space.preparation.names
    found_rules = rules(members, names, totals.leading_sd)

    def group(label: int, name: Name) -> Group:
        number = numbering.one(label)
        own = members.rows[members.labels == label]
        central = own[
            np.lexsort((grouping.distances[own].astype(np.float32), audit.table.rows.missing[own]))[:_TYPICAL]
        ]
        silhouette = silhouettes.by_group[label]
        return Group(
            number=number,
            name=name,
            size=int(grouping.tally.fitted[label + 1]),
            assigned=int(grouping.tally.assigned[label + 1]),
            weight=float(totals.sums.weight[label]),
            center=dict(zip(names, (summary.center for summary in totals.summaries(label)), strict=True)),
            center_sd=dict(zip(names, totals.leading_sd[label].tolist(), strict=True)),
            spread=dict(zip(names, members.spreads(label), strict=True)),
            withinss=float(totals.withinss[label]),
            silhouette=None if np.isnan(silhouette) else float(silhouette),
            stability=float(stability.jaccard[label]),
            apart=bool(stability.evidence.apart[label]),
            typical=tuple(map(audit.table.identify, central)),
            rule=found_rules[label],
            new=numbering.moves is not None and number not in numbering.carried,
        )

    return tuple(map(group, numbering.order, _names(grouping, members, options)))


def columns(grouping: Grouping, members: Members) -> tuple[Column, ...]:
    between = np.bincount(grouping.model.preparation.owners, grouping.totals.between_by_column)
    return tuple(
        Column(
            name=variable.name,
            mean=np.nan if isinstance(summary.center, str) else summary.center,
            spread=spread,
            log_offset=variable.log_offset if isinstance(variable, Number) else None,
            decimals=_decimals(spread.quantiles[3] - spread.quantiles[1] or spread.sd),
            gaps=int(gaps),
            separation=float(share),
        )
        for variable, summary, spread, gaps, share in zip(
            grouping.model.preparation.variables,
            grouping.totals.summaries(),
            members.spreads(),
            grouping.tally.missing,
            between / (between.sum() or 1),
            strict=True,
        )
    )


def _names(grouping: Grouping, members: Members, options: Options) -> list[Name]:
    """By group number."""
    totals, numbering = grouping.totals, grouping.numbering
    names = name_groups(
        grouping.model.preparation.names,
        totals.leading_sd,
        unit_columns(members.scaled[:, np.unique(grouping.model.preparation.owners, return_index=True)[1]]),
    )
    if not isinstance(grouping.clustering.assigner, Centers):
        radii = np.sqrt(totals.withinss / np.where(totals.sums.weight > 0, totals.sums.weight, 1))
        names = layered(names, grouping.model.preparation.projected(totals.scaled_centers), radii)
    if options.names is not None and len(options.names) != len(names):
        raise InputError(
            "--names gives {given} names, but there are {k} groups. Give one for each, or add -k {given}.",
            given=len(options.names),
            k=len(names),
        )
    carried = [numbering.carried.get(number) for number in sorted(numbering.numbers.tolist())]
    given = carried if options.names is None else options.names
    return numbered_apart(
        [replace(names[label], given=name) for label, name in zip(numbering.order, given, strict=True)]
    )


def _decimals(spread: float) -> int:
    """Enough to show a twentieth of the column's spread."""
    return max(0, -math.floor(math.log10(spread / 20))) if spread > 0 else 0
