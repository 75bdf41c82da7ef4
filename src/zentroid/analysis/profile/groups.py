"""Each group's and each clustered column's own figures."""

from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.options import Options
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.naming import Namer
from zentroid.analysis.profile.profiles import decimals
from zentroid.analysis.profile.records import Curves, Measure, Name, Profile
from zentroid.analysis.profile.rules import rules
from zentroid.analysis.profile.silhouettes import Silhouettes
from zentroid.analysis.result import Column, Group, Spread
from zentroid.analysis.stability.stage import Stability
from zentroid.errors import InputError
from zentroid.model.values import is_textual
from zentroid.model.variables import Category, Cycle, Flag, Number

_TYPICAL = 3
_MOST_LISTED = 500  # rows


def groups(
    audit: Audit,
    grouping: Grouping,
    stability: Stability,
    silhouettes: Silhouettes,
    profiles: Sequence[Profile],
    namer: Namer,
    options: Options,
) -> tuple[Group, ...]:
    """In the order of their numbers. `profiles` are those of the clustered columns."""
    totals, numbering, members, preparation = grouping.totals, grouping.numbering, namer.members, namer.preparation
    found_rules, layers = rules(members, preparation, totals.centers_sd), namer.layers(members.labels)
    numeric, is_listed = [preparation.names[j] for j in preparation.numeric], has_named_rows(audit)

    def group(label: int, name: Name) -> Group:
        number, own = numbering.one(label), members.rows[members.labels == label]
        central = np.lexsort((grouping.distances[own].astype(np.float32), audit.table.rows.missing[own]))[:_TYPICAL]
        silhouette, leading = silhouettes.by_group[label], [_leading(profile, number) for profile in profiles]
        listed = np.flatnonzero(grouping.labels == label).tolist() if is_listed else []
        return Group(
            number=number,
            name=name,
            size=int(grouping.tally.fitted[label + 1]),
            assigned=int(grouping.tally.assigned[label + 1]),
            weight=float(totals.sums.weight[label]),
            center={p.column: _center(p, measure, number) for p, measure in zip(profiles, leading, strict=True)},
            center_sd={measure.column: measure.effects[number] for measure in leading},
            spread=dict(zip(numeric, members.spreads(preparation.numeric, label), strict=True)),
            withinss=float(totals.withinss[label]),
            silhouette=None if np.isnan(silhouette) else float(silhouette),
            stability=float(stability.jaccard[label]),
            apart=bool(stability.evidence.apart[label]),
            layer=layers.get(label),
            typical=tuple(map(audit.table.identify, own[central])),
            members=tuple(sorted(map(audit.table.identify, listed), key=lambda key: normalize("NFKD", key).casefold())),
            rule=found_rules[label],
            new=numbering.moves is not None and number not in numbering.carried,
        )

    return tuple(map(group, numbering.order, _names(grouping, namer, options)))


def columns(grouping: Grouping, members: Members) -> tuple[Column, ...]:
    preparation = grouping.model.preparation
    between = np.bincount(preparation.owners, grouping.totals.between_by_column)
    spreads = dict(zip(preparation.numeric, members.spreads(preparation.numeric), strict=True))

    def column(j: int, center: float | str, shares: tuple[float, ...]) -> Column:
        variable, spread = preparation.variables[j], spreads.get(j)
        return Column(
            name=variable.name,
            mean=shares[1] if isinstance(variable, Flag) else np.nan if isinstance(center, str) else center,
            spread=spread,
            log_offset=variable.log_offset if isinstance(variable, Number) else None,
            decimals=decimals(variable.period / 4 if isinstance(variable, Cycle) else _width(spread)),
            gaps=int(grouping.tally.missing[j]),
            separation=float(between[j] / (between.sum() or 1)),
        )

    return tuple(column(j, *summary) for j, summary in enumerate(grouping.totals.summaries()))


def curves(namer: Namer, grouping: Grouping, profiles: Sequence[Profile]) -> Curves | None:
    if namer.series is None:
        return None
    numbers, means = sorted(grouping.numbering.numbers.tolist()), {p.column: p.measures[0] for p in profiles}
    if namer.preparation.row_scale is None:
        by_group = [[means[column].values[number] for column in namer.series.columns] for number in numbers]
        overall = [means[column].overall for column in namer.series.columns]
    else:
        by_group = namer.curves(namer.members.labels)[grouping.numbering.order].tolist()
        overall = namer.curves(np.zeros_like(namer.members.labels))[0].tolist()
    return Curves(namer.series, dict(zip(numbers, map(tuple, by_group), strict=True)), tuple(overall))


def has_named_rows(audit: Audit) -> bool:
    """Whether the rows are few, and have names that a reader knows rather than codes."""
    keys = audit.table.rows.keys
    if keys is None or not is_textual(keys) or len(keys) > _MOST_LISTED or not audit.table.is_whole:
        return False
    return 2 * keys.cast(str).str.contains(r"^\D*\p{L}{2}\D*$|\p{L}{3}\D*\s\p{L}{3}").sum() > len(keys)


def _names(grouping: Grouping, namer: Namer, options: Options) -> list[Name]:
    """By group number."""
    numbering, names = grouping.numbering, namer.names(namer.members.labels)
    if options.names is not None and len(options.names) != len(names):
        raise InputError(
            "--names gives {given} names, but there are {k} groups. Give one for each, or add -k {given}.",
            given=len(options.names),
            k=len(names),
        )
    if options.names is not None:
        return [replace(names[label], given=name) for label, name in zip(numbering.order, options.names, strict=True)]
    clustered, named = set(namer.preparation.names), []
    for label in numbering.order:
        before = numbering.carried.get(numbering.one(label))
        is_kept = before is not None and clustered.issuperset(before.mentions)
        named.append(
            replace(names[label], given=before.name, after=before.mentions) if before and is_kept else names[label]
        )
    return named


def _leading(profile: Profile, number: int) -> Measure:
    """The mean, a flag's share of yes, or the group's commonest level."""
    return max(profile.headlines, key=lambda measure: measure.values[number])


def _center(profile: Profile, leading: Measure, number: int) -> float | str | None:
    if not isinstance(profile.variable, Category):
        return leading.values[number]
    return leading.level if leading.values[number] > 0 else None


def _width(spread: Spread | None) -> float:
    return 0 if spread is None else spread.quantiles[3] - spread.quantiles[1] or spread.sd
