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
        table, numbering, columns = audit.table, grouping.numbering, audit.columns
        variables = {variable.name: variable for variable in columns.variables} | columns.described
        wanted = [variables[name] for name in columns.outcomes]
        exact = tabulation.in_table(wanted, table, grouping)
        of_outcomes = [other_profile(v, sums, "outcome", numbering) for v, sums in zip(wanted, exact, strict=True)]
        others = [variable for name, variable in columns.described.items() if name not in columns.outcomes]
        sampled = zip(others, tabulation.in_sample(others, table, grouping), strict=True)
        descriptors = [other_profile(v, sums, "descriptor", numbering) for v, sums in sampled if sums.rows.any()]

        few = table.sample.frame[[v.name for v in (*wanted, *others)]]
        few = few if few.is_empty() else few[table.rows.positions[members.rows[members.thinned]]]
        values = {v.name: v.read(few[v.name]) for v in (*wanted, *others)}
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
