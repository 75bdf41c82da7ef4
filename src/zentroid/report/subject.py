"""A result with the words and number formats that every part of the report uses for it."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from zentroid.analysis.profile.overlap import MOST_TELLING
from zentroid.analysis.profile.records import Measure, Name, Profile
from zentroid.analysis.result import Column, Group, Result
from zentroid.methods.bootstrap import DOUBTFUL, STABLE
from zentroid.model.variables import OTHER, Category, Cycle, Flag, Rating
from zentroid.report.labels import Label, clipped, labels
from zentroid.report.language import Language, decimals_for
from zentroid.report.methods import method_name
from zentroid.report.names import distinct_names
from zentroid.report.units import rolled_up_titles, unit_noun

Made = TypeVar("Made")


class Subject:
    def __init__(self, result: Result, language: Language) -> None:
        self.result, self.language = result, language
        self._kept: dict[Hashable, Any] = {}

    def kept(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """For what several parts of a page need, such as a figure."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    @cached_property
    def full_names(self) -> dict[int, str]:
        return self.worded({group.number: group.name for group in self.result.groups})

    @cached_property
    def saved_names(self) -> dict[int, str]:
        """For the model, in which a group that is named after its members goes by its number."""
        unsaved = [group.number for group in self.result.groups if group.name.names_rows]
        return self.full_names | {n: self.language.gettext("Group {number}", number=n) for n in unsaved}

    @cached_property
    def names(self) -> dict[int, str]:
        return {number: clipped(name, 160) for number, name in self.full_names.items()}

    def worded(self, names: dict[int, Name]) -> dict[int, str]:
        return distinct_names(names, self.result, self.labels, self.language)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """Of every column that has one. That of a clustered outcome is the one on the fitted rows."""
        others = (*self.result.outcome_profiles, *self.result.descriptors)
        return self.result.profiles | {p.column: p for p in others if p.column not in self.result.profiles}

    @cached_property
    def titles(self) -> dict[str, str]:
        """What columns are called in place of their names."""
        return self.result.titles | rolled_up_titles(self.result, self.language)

    @cached_property
    def labels(self) -> dict[str, Label]:
        others = [column for column in self.profiles if column not in self.result.profiles]
        return labels(list(self.result.profiles), self.titles) | labels(others, self.titles)

    @cached_property
    def units(self) -> str:
        """What the rows are, in the plural: "customers", or just "rows"."""
        return unit_noun(self.result, self.language)

    @cached_property
    def shares(self) -> dict[int, float]:
        """Of all rows that have a group, and the noise as group 0. With row weights, of the fitted rows' weight."""
        result = self.result
        masses = {group.number: group.weight if result.options.weights else group.rows for group in result.groups}
        noise, total = result.noise / (self.grouped + result.noise), sum(masses.values())
        return {0: noise} | {number: (1 - noise) * mass / total for number, mass in masses.items()}

    @cached_property
    def grouped(self) -> int:
        """The rows that have a group."""
        return sum(group.rows for group in self.result.groups)

    @cached_property
    def assigned(self) -> int:
        return sum(group.assigned for group in self.result.groups)

    @property
    def method(self) -> str:
        return method_name(self.result.method.variant or self.result.method.name, self.language)

    @property
    def sweep_is_own(self) -> bool:
        """Whether the sweep shows the method that gave the groups."""
        return self.result.method == self.result.sweep_method

    @property
    def is_round(self) -> bool:
        """Whether distances from a centre suit the groups, as silhouette, elbow and sums of squares assume."""
        return self.result.method.compact and not any(group.layer for group in self.result.groups)

    def leading_groups(self, most: int) -> list[Group]:
        """The largest, in the order of their numbers."""
        largest = sorted(self.result.groups, key=lambda group: -group.weight)[:most]
        return sorted(largest, key=lambda group: group.number)

    def leading_numbers(self, most: int) -> list[Column]:
        """The numbers and ratings in the table's order or, of too many, those that part the groups most."""
        columns = [column for column in self.result.columns if column.spread is not None]
        return columns if len(columns) <= most else sorted(columns, key=lambda column: -column.separation)[:most]

    def leading_measures(self, most: int) -> list[Measure]:
        """Those of the clustered columns, or the most telling ones where there are too many, in the table's order."""
        every = [measure for profile in self.result.profiles.values() for measure in profile.headlines]
        if len(every) <= most:
            return every
        telling = self.result.telling
        ranked = telling if most <= MOST_TELLING else (*telling, *sorted(every, key=lambda m: -m.separation))
        chosen = set(list(dict.fromkeys(map(id, ranked)))[:most])
        return [measure for measure in every if id(measure) in chosen]

    def leading_levels(self, profile: Profile, most: int) -> list[Measure]:
        """A category's levels that make up most of some group, in their order. Any other column's one headline."""
        measures = profile.headlines
        largest = sorted(
            range(len(measures)), key=lambda j: -max(filter(math.isfinite, measures[j].values.values()), default=0)
        )
        return [measures[j] for j in sorted(largest[:most])]

    def level(self, measure: Measure, longest: int = 60) -> str:
        _, variable = self.language.gettext, self.profiles[measure.column].variable
        if isinstance(variable, Flag):
            return _("yes")
        return _("other") if measure.level == OTHER else clipped(measure.level or "", longest)

    def detail(self, measure: Measure) -> str:
        """What a measure's figures are, beyond its column's name: a level, a unit or a rating's range."""
        variable = self.profiles[measure.column].variable
        if measure.level is not None:
            return self.level(measure)
        if isinstance(variable, Rating):
            return self.language.between(*map(self.language.exact, (variable.levels[0], variable.levels[-1])))
        return self.labels[measure.column].unit

    def short_label(self, measure: Measure) -> str:
        """For figures and the terminal."""
        label = self.labels[measure.column]
        return label.short_titled() if measure.level is None else f"{label.short}: {self.level(measure)}"

    def mention(self, measure: Measure) -> str:
        """For sentences."""
        text = self.labels[measure.column].text
        is_level = isinstance(self.profiles[measure.column].variable, Category)
        return self.language.quoted(f"{text}: {self.level(measure)}" if is_level else text)

    def figure(self, measure: Measure, value: float) -> str:
        """One of a measure's values."""
        profile = self.profiles[measure.column]
        if measure.level is not None:
            return self.language.percent(value, int(profile.is_rare))
        if measure.column in self.result.percentages:
            return self.language.percent(value, min(max(profile.decimals - 2, 0), 2))
        if isinstance(profile.variable, Cycle):
            return self.language.on_cycle(value, profile.variable.period)
        if self.result.set_aside.get(measure.column) == "year" and math.isfinite(value):
            return f"{value:.0f}"
        return self.language.number(value, 1 if isinstance(profile.variable, Rating) else profile.decimals)

    def lean(self, measure: Measure, number: int) -> float:
        """How far to show a group above or below the overall figure, in standard deviations.

        It is 0 for a chance difference, on a cycle, and where logs or row scaling point the other way than the means.
        """
        effect, is_cycle = measure.effects[number], isinstance(self.profiles[measure.column].variable, Cycle)
        agrees = effect * (measure.values[number] - measure.overall) > 0
        return effect if agrees and measure.marks.get(number, 1) and not is_cycle else 0

    def amount(self, measure: Measure, value: float) -> str:
        """With its unit."""
        figure = self.figure(measure, value)
        return figure if measure.level is not None else self.labels[measure.column].amount(figure)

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
