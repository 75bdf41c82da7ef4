"""Each group's and each column's profile."""

import math
from dataclasses import replace

import numpy as np

from zentroid.analysis.audit.redundancy import unit_columns
from zentroid.analysis.fit import Fit
from zentroid.analysis.options import Options
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.naming import layered, name_groups, numbered_apart
from zentroid.analysis.profile.rules import rules
from zentroid.analysis.result import Column, Group, Name
from zentroid.analysis.succession import Numbering
from zentroid.errors import InputError

_TYPICAL = 3


def groups(fit: Fit, members: Members, scaled: np.ndarray, numbering: Numbering, options: Options) -> tuple[Group, ...]:
    """`scaled` holds the members' rows."""
    totals, judgement, names = fit.totals, fit.judgement, fit.space.preparation.names
    found_rules = rules(members, names, totals.centers_sd)

    def group(label: int, name: Name) -> Group:
        number = int(numbering.numbers[label])
        own = members.rows[members.labels == label]
        central = own[np.lexsort((fit.distances[own].astype(np.float32), fit.extent.rows.gaps[own]))[:_TYPICAL]]
        silhouette = judgement.silhouettes[label]
        return Group(
            number=number,
            name=name,
            size=int(fit.tally.fitted[label + 1]),
            assigned=int(fit.tally.assigned[label + 1]),
            weight=float(totals.sums.weight[label]),
            center=dict(zip(names, totals.centers[label].tolist(), strict=True)),
            center_sd=dict(zip(names, totals.centers_sd[label].tolist(), strict=True)),
            spread=dict(zip(names, members.spreads(label), strict=True)),
            withinss=float(totals.withinss[label]),
            silhouette=None if np.isnan(silhouette) else float(silhouette),
            stability=float(judgement.stability[label]),
            apart=bool(judgement.evidence.apart[label]),
            typical=tuple(map(fit.extent.identify, central)),
            rule=found_rules[label],
            new=numbering.moves is not None and number not in numbering.carried,
        )

    return tuple(map(group, numbering.order, _names(fit, scaled, numbering, options)))


def columns(fit: Fit, members: Members) -> tuple[Column, ...]:
    between = fit.totals.between_by_column
    return tuple(
        Column(
            name=feature.name,
            mean=float(mean),
            spread=spread,
            logged=feature.log_offset is not None,
            decimals=_decimals(spread.quantiles[3] - spread.quantiles[1] or spread.sd),
            gaps=int(gaps),
            separation=float(share),
        )
        for feature, mean, spread, gaps, share in zip(
            fit.space.preparation.features,
            fit.totals.means,
            members.spreads(),
            fit.tally.gaps,
            between / (between.sum() or 1),
            strict=True,
        )
    )


def _names(fit: Fit, scaled: np.ndarray, numbering: Numbering, options: Options) -> list[Name]:
    """By group number."""
    totals = fit.totals
    names = name_groups(fit.space.preparation.names, totals.centers_sd, unit_columns(scaled))
    if fit.judgement.method != "kmeans":
        radii = np.sqrt(totals.withinss / np.where(totals.sums.weight > 0, totals.sums.weight, 1))
        names = layered(names, fit.space.preparation.projected(totals.scaled_centers), radii)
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
