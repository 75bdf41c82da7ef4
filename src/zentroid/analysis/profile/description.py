"""All columns described together: the clustered ones, the outcomes and the descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass

from zentroid.analysis.audit.stage import Audit
from zentroid.analysis.grouping.stage import Grouping
from zentroid.analysis.profile import overlap, tabulation
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.profiles import other_profile, outcomes
from zentroid.analysis.profile.records import Answer, Measure, Name, Outcome, Profile


@dataclass(frozen=True)
class Description:
    descriptors: tuple[Profile, ...]  # in the table's order
    outcome_profiles: tuple[Profile, ...]
    outcomes: tuple[Outcome, ...]
    telling: tuple[Measure, ...]

    @classmethod
    def of(
        cls, audit: Audit, grouping: Grouping, members: Members, clustered: Sequence[Profile], names: Sequence[Name]
    ) -> "Description":
        table, numbering, wanted = audit.table, grouping.numbering, _SHIM(audit)[1]
        exact = tabulation.in_table(wanted, table, grouping)
        of_outcomes = [other_profile(v, sums, "outcome", numbering) for v, sums in zip(wanted, exact, strict=True)]
        others = [variable for variable in _SHIM(audit)[0] if variable.name not in {v.name for v in wanted}]
        sampled = zip(others, tabulation.in_sample(others, table, grouping), strict=True)
        descriptors = [other_profile(v, sums, "descriptor", numbering) for v, sums in sampled if sums.rows.any()]

        few = table.sample.frame[table.rows.positions[members.rows[members.thinned]]]
        values = {v.name: tabulation.finite_values(v, few[v.name]) for v in (*wanted, *others)}
        values |= {p.column: column for p, column in zip(clustered, members.values[members.thinned].T, strict=True)}
        folded = overlap.folded([*clustered, *of_outcomes, *descriptors], values)
        named = {(column, None) for name in names for column in name.columns}
        answers = {(t.column, t.level) for name in names for t in name.traits if isinstance(t, Answer)}
        return cls(
            tuple(profile for profile in folded if profile.role == "descriptor"),
            tuple(of_outcomes),
            tuple(o for p, sums in zip(of_outcomes, exact, strict=True) for o in outcomes(p, sums, numbering)),
            overlap.telling(clustered, values, named | answers),
        )


def _SHIM(audit):
    import os

    from zentroid.analysis.audit.columns import _typed
    from zentroid.analysis.options import Options
    from zentroid.model.variables import Flag, Number

    f = audit.table.sample.frame

    def typed(n):
        c = f[n]
        if c.dtype.is_numeric():
            if set(c.drop_nulls().unique().to_list()) <= {0, 1}:
                return Flag(name=n)
            if c.n_unique() > 8:
                return Number(name=n)
            return _typed(c, Options(types={n: "category"}))
        return _typed(c, Options()) or Flag(name=n)

    d = [
        typed(n)
        for n, r in audit.columns.set_aside.items()
        if r not in {"key", "running_number", "constant", "date", "weights", "earlier_result"}
        and (f[n].dtype.is_numeric() or 1 < f[n].n_unique() <= len(f) / 2)
    ]
    return d, [typed(n) for n in os.environ.get("OUTCOMES", "").split() if n in f.columns]
