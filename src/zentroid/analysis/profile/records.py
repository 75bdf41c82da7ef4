"""The groups in the table's own terms, as data. The report finds the words. Dicts are keyed by group number."""

from dataclasses import dataclass, field
from typing import Literal

from zentroid.model.variables import Variable

Layer = Literal["inner", "middle", "outer"]
Role = Literal["clustered", "outcome", "descriptor"]


@dataclass(frozen=True)
class Degree:
    """A trait such as "high revenue"."""

    column: str | None  # None for the level of a whole curve
    degree: int  # -2 very low, -1 low, 0 medium, 1 high, 2 very high


@dataclass(frozen=True)
class Answer:
    """A trait such as "monthly contract": a level of a category, flag or worded rating."""

    column: str
    level: str
    extent: Literal["mostly", "often", "not"] = "mostly"


@dataclass(frozen=True)
class Span:
    """A trait such as "age 18 to 29", or "hour around 23" where both ends are equal. An end may be infinite."""

    column: str
    low: float
    high: float


@dataclass(frozen=True)
class Shape:
    """A trait of a curve over ordered columns."""

    kind: Literal["peak", "rising", "falling", "flat"]
    peaks: tuple[str, ...] = ()  # columns


@dataclass(frozen=True)
class Typical:
    """A trait such as "like Alabama and Georgia"."""

    members: tuple[str, ...]  # keys, or row numbers where the table has no key


Trait = Degree | Answer | Span | Shape | Typical


@dataclass(frozen=True)
class Name:
    """Without a trait, the group lies near the average."""

    traits: tuple[Trait, ...] = ()
    given: str | None = None  # by the user or by the previous model; it replaces the traits
    after: tuple[str, ...] = ()  # the columns that a given name mentions, if the previous model generated it

    @property
    def names_rows(self) -> bool:
        """Such a name is not saved, since a model holds no key, and next month's table has other rows."""
        return self.given is None and any(isinstance(trait, Typical) for trait in self.traits)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it is known to mention."""
        if self.given is not None:
            return self.after
        named = [trait.peaks if isinstance(trait, Shape) else [getattr(trait, "column", None)] for trait in self.traits]
        return tuple(column for columns in named for column in columns if column is not None)


@dataclass(frozen=True)
class Condition:
    """The value is one of `levels`, or else above < value <= up_to. On a cycle, that range may pass through 0."""

    column: str
    above: float | None = None
    up_to: float | None = None
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]  # all hold
    precision: float  # share of the rows it picks that are members
    recall: float  # share of the members that it picks
    accuracy: float  # share of all rows that it gets right


@dataclass(frozen=True)
class Measure:
    """One line of a profile: a column's mean in original units, or the share of one of its levels."""

    column: str
    level: str | None  # None for the mean
    values: dict[int, float]  # NaN for a group without a value
    overall: float
    effects: dict[int, float]  # standard deviations from the overall figure; without a sign on a cycle
    separation: float  # the share of its variance that lies between the groups
    marks: dict[int, int] = field(default_factory=dict)  # 1 above and -1 below the other rows, beyond chance


@dataclass(frozen=True)
class Profile:
    """A column, group by group. A flag has the share of yes, and a rating its mean followed by its levels."""

    variable: Variable
    role: Role
    measures: tuple[Measure, ...]
    bases: dict[int, int]  # the rows behind the figures
    strength: float  # Cramér's V or the correlation ratio, from 0 to 1, corrected for chance
    decimals: int  # enough to show its means with
    like: str | None = None  # for a descriptor, another column that says nearly the same

    @property
    def column(self) -> str:
        return self.variable.name

    @property
    def is_rare(self) -> bool:
        """It is a flag that few rows have, so that its shares need a decimal."""
        return len(self.measures) == 1 and self.measures[0].level is not None and 0 < self.measures[0].overall < 0.05

    @property
    def headlines(self) -> tuple[Measure, ...]:
        """Without the levels of a rating, for which its mean can stand."""
        return self.measures[:1] if self.measures[0].level is None else self.measures


@dataclass(frozen=True)
class Outcome:
    """A measure that the reader cares about, on all rows that have a group."""

    measure: Measure
    intervals: dict[int, tuple[float, float]]  # at 95 %
    shares: dict[int, float]  # of the column's total; NaN where that is 0


@dataclass(frozen=True)
class Series:
    """Clustered columns that follow an order, such as hours, months or wavelengths."""

    columns: tuple[str, ...]  # in that order
    positions: tuple[float, ...]  # ascending
    is_cyclic: bool  # the last is followed by the first, as with hours


@dataclass(frozen=True)
class Curves:
    """The means over a series, after any row scaling."""

    series: Series
    by_group: dict[int, tuple[float, ...]]
    overall: tuple[float, ...]


@dataclass(frozen=True)
class OtherGroup:
    """A group of the solution with another k."""

    name: Name
    share: float  # of the fitted rows
    sources: dict[int, float]  # the share of its rows that each reported group gives, largest first
    same_as: int | None  # the reported group that has nearly the same rows
