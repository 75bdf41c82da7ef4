"""Each kind of trait as a phrase."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from zentroid.analysis.profile.records import Answer, Degree, Shape, Span, Trait, Typical
from zentroid.analysis.result import Result
from zentroid.model.values import YES_NO
from zentroid.model.variables import Cycle, Flag, Rating
from zentroid.report.labels import Label, clipped
from zentroid.report.language import Language, later
from zentroid.report.names import grammar

_DEGREES = {
    -2: later("very low {column}"),
    -1: later("low {column}"),
    0: later("medium {column}"),
    1: later("high {column}"),
    2: later("very high {column}"),
}
_AT_A_POINT = {
    -2: later("very low at {column}"),
    -1: later("low at {column}"),
    1: later("high at {column}"),
    2: later("very high at {column}"),
}
_COUNTS = {
    -2: later("very few {column}"),
    -1: later("few {column}"),
    1: later("many {column}"),
    2: later("very many {column}"),
}
_RECENCY = {
    -2: later("very recently active"),
    -1: later("recently active"),
    0: later("active a while ago"),
    1: later("long inactive"),
    2: later("very long inactive"),
}
_AGES = {
    -2: later("much younger"),
    -1: later("younger"),
    0: later("middle age range"),
    1: later("older"),
    2: later("much older"),
}
_SHAPES = {"rising": later("rising"), "falling": later("falling"), "flat": later("flat")}
_DAYS_SINCE = re.compile(r"recency(?:[ _]days)?", re.IGNORECASE)


@dataclass(frozen=True)
class Phrasing:
    result: Result
    labels: Mapping[str, Label]
    language: Language

    def of(self, traits: Sequence[Trait]) -> str:
        """Traits that say the same of several columns are joined, as in "high milk and grocery"."""
        alike: dict[object, list[Trait]] = {}
        for trait in sorted(traits, key=self._place):
            alike.setdefault(self._shared_words(trait) or trait, []).append(trait)
        return grammar.contracted(", ".join(map(self._phrase, alike.values())))

    def _place(self, trait: Trait) -> tuple[bool, int]:
        """Names read best side by side in the table's order, with what a group lacks at the end."""
        is_late = isinstance(trait, Typical) or (isinstance(trait, Answer) and trait.extent == "not")
        return is_late, self._positions.get(getattr(trait, "column", ""), -1)

    def _shared_words(self, trait: Trait) -> object:
        if isinstance(trait, Answer) and isinstance(self.result.profiles[trait.column].variable, Rating):
            return trait.level
        if isinstance(trait, Degree) and trait.column and (words := self._degree_words(trait)):
            return words[0]
        return None

    def _phrase(self, alike: Sequence[Trait]) -> str:
        trait, language, _ = alike[0], self.language, self.language.gettext
        match trait:
            case Degree(column=None):
                return grammar.qualified(trait.degree, _("level"), language) or _(
                    _DEGREES[trait.degree], column=_("level")
                )
            case Degree():
                if not (words := self._degree_words(trait)):
                    return self._idiom(trait) or ""
                columns = [
                    found[1] for each in alike if isinstance(each, Degree) and (found := self._degree_words(each))
                ]
                return _(words[0], column=grammar.without_repeats(columns))
            case Answer() if isinstance(self.result.profiles[trait.column].variable, Rating):
                items = [self.labels[each.column].brief for each in alike if isinstance(each, Answer)]
                return f"{language.listed(grammar.without_repeats(items))}: {clipped(trait.level, 40)}"
            case Answer():
                return _("often {trait}", trait=self._answer(trait)) if trait.extent == "often" else self._answer(trait)
            case Span():
                return self._span(trait)
            case Shape(kind="peak"):
                points = [self.labels[column].brief for column in trait.peaks]
                return grammar.timed(
                    language.ngettext("peak at {points}", "peaks at {points}", len(points), points=points), language
                )
            case Shape():
                return _(_SHAPES[trait.kind])
            case Typical():
                keys = [clipped(key, 30) for key in trait.members]
                if self.result.key is not None:
                    return _("like {members}", members=keys)
                return language.ngettext("like row {members}", "like rows {members}", len(keys), members=keys)

    def _degree_words(self, trait: Degree) -> tuple[str, str] | None:
        """A literal and its column. None where the language has a word of its own for the trait."""
        assert trait.column is not None
        label, curves = self._noun(trait.column), self.result.curves
        if curves and trait.column in curves.series.columns and trait.degree:
            return _AT_A_POINT[trait.degree], label
        if self._idiom(trait):
            return None
        counted = grammar.counted(label) if self.result.profiles[trait.column].variable.type == "number" else None
        return (_COUNTS[trait.degree], counted) if counted and trait.degree else (_DEGREES[trait.degree], label)

    def _idiom(self, trait: Degree) -> str | None:
        assert trait.column is not None
        label, profile = self._noun(trait.column), self.result.profiles[trait.column]
        # A recency score runs the other way, from 1 to 5 at most.
        if _DAYS_SINCE.fullmatch(trait.column) and profile.measures[0].overall > 5:
            return self.language.gettext(_RECENCY[trait.degree])
        if label.lower() in ("age", "alter") and not self.labels[trait.column].unit.startswith("%"):
            return self.language.gettext(_AGES[trait.degree])
        return grammar.qualified(trait.degree, label, self.language) if profile.variable.type == "number" else None

    def _answer(self, trait: Answer) -> str:
        label, level, _ = self.labels[trait.column].brief, clipped(trait.level, 40), self.language.gettext
        is_flag = isinstance(self.result.profiles[trait.column].variable, Flag)
        if is_flag or level.lower() in YES_NO:
            return grammar.flag(label, bool(YES_NO[level.lower()]) != (trait.extent == "not"), self.language)
        if trait.extent == "not":
            return _("{column}: not {level}", column=label, level=level)
        return grammar.level(label, level, self._level_counts[trait.level.lower()] == 1, self.language)

    def _span(self, trait: Span) -> str:
        label, profile, _ = self.labels[trait.column], self.result.profiles[trait.column], self.language.gettext
        if isinstance(profile.variable, Cycle):
            return _(
                "{column} around {value}",
                column=self._noun(trait.column),
                value=self.language.on_cycle(trait.low, profile.variable.period),
            )
        if len(self.result.columns) == 1 and trait.low < trait.high:  # its borders are round already
            low, high = map(self.language.exact, (trait.low, trait.high))
        else:
            decimals = max(profile.decimals - (trait.low < trait.high), 0)
            low, high = (self.language.number(end, decimals) for end in (trait.low, trait.high))
        if trait.low == -math.inf:
            return _("{column} up to {high}", column=self._noun(trait.column), high=label.amount(high))
        if trait.high == math.inf:
            return _("{column} from {low}", column=self._noun(trait.column), low=label.amount(low))
        if low == high:
            return _("{column} around {value}", column=self._noun(trait.column), value=label.amount(high))
        return _("{column} {low} to {high}", column=self._noun(trait.column), low=low, high=label.amount(high))

    def _noun(self, column: str) -> str:
        label = self.labels[column]
        # "Age: 18-24" can be low only as a share.
        return grammar.noun(
            f"{label.brief} (%)" if label.unit == "%" and label.brief[-1].isdigit() else label.brief, self.language
        )

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column: position for position, column in enumerate(self.result.profiles)}

    @cached_property
    def _level_counts(self) -> Counter[str]:
        return Counter(
            level.lower() for variable in self.result.preparation.variables for level in variable.level_names
        )
