"""A result with the words that every part of the report uses for it."""

from functools import cached_property

from zentroid.analysis.result import Column, Group, Result
from zentroid.analysis.stability.verdict import DOUBTFUL, STABLE
from zentroid.report.labels import Label, clipped, labels
from zentroid.report.language import Language, decimals_for
from zentroid.report.methods import method_name
from zentroid.report.names import group_names


class Subject:
    def __init__(self, result: Result, language: Language) -> None:
        self.result, self.language = result, language

    @cached_property
    def names(self) -> dict[int, str]:
        return {number: clipped(name, 160) for number, name in group_names(self.result, self.language).items()}

    @cached_property
    def labels(self) -> dict[str, Label]:
        return labels([column.name for column in self.result.columns])

    @cached_property
    def shares(self) -> dict[int, float]:
        """Of the fitted rows, by weight where rows have weights. Noise is group 0."""
        noise = self.result.noise / self.result.rows_used
        total = sum(group.weight for group in self.result.groups)
        return {0: noise} | {group.number: (1 - noise) * group.weight / total for group in self.result.groups}

    @cached_property
    def assigned(self) -> int:
        return sum(group.assigned for group in self.result.groups)

    @property
    def method(self) -> str:
        return method_name(self.result.method.name, self.language)

    @property
    def everyone(self) -> str:
        """Whom the overall figures describe: noise is left out of them."""
        return self.language.gettext("All groups") if self.result.noise else self.language.gettext("All rows")

    @property
    def sweep_is_own(self) -> bool:
        """Whether the sweep shows the method that gave the groups."""
        return self.result.method == self.result.sweep_method

    @property
    def is_round(self) -> bool:
        """Whether distances from a centre suit the groups, as silhouette, elbow and sums of squares assume."""
        return self.result.method.compact and not any(group.name.layer for group in self.result.groups)

    def leading_columns(self, most: int) -> list[Column]:
        """All columns in the table's order or, where there are too many, those that part the groups most."""
        columns = self.result.columns
        return list(columns) if len(columns) <= most else sorted(columns, key=lambda c: -c.separation)[:most]

    def quotable_columns(self, most: int, characters: int) -> list[Column]:
        """As many leading columns as have names of this many characters together, and at least one."""
        while most > 1 and sum(len(self.labels[c.name].text) for c in self.leading_columns(most)) > characters:
            most -= 1
        return self.leading_columns(most)

    def leading_groups(self, most: int) -> list[Group]:
        """The largest, in the order of their numbers."""
        largest = sorted(self.result.groups, key=lambda group: -group.weight)[:most]
        return sorted(largest, key=lambda group: group.number)

    def value(self, column: Column, value: float | str) -> str:
        return value if isinstance(value, str) else self.language.number(value, column.decimals)

    def amount(self, column: Column, value: float) -> str:
        return self.labels[column.name].amount(self.value(column, value))

    def size(self, fitted: int, assigned: int) -> str:
        return self.language.format("{} + {}" if assigned else "{}", fitted, assigned)

    def rows(self, group: Group) -> str:
        fitted = self.language.ngettext("one row", "{count} rows", group.size)
        if not group.assigned:
            return fitted
        return self.language.gettext("{rows} plus {assigned} assigned", rows=fitted, assigned=group.assigned)

    def firmness(self, group: Group) -> str:
        _, shown = self.language.gettext, round(group.stability, 2)
        if shown >= STABLE:
            return _("stable")
        if shown >= DOUBTFUL:
            return _("fairly stable")
        return _("doubtful") if shown >= 0 else "–"

    def sums(self, value: float) -> str:
        """A sum of squares. All have the same decimals, so that they can be added up by eye."""
        return self.language.number(value, decimals_for(self.result.totss, 6))
