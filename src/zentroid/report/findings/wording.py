"""How a finding gets its words: a function of its code's name, marked with where it belongs."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from zentroid.findings import Finding
from zentroid.report.language import Language


class Rank(IntEnum):
    ALERT = 0  # changes how the groups should be read, so it stands beside them
    CAUTION = 1
    STEP = 2  # something that was done to the data


@dataclass(frozen=True)
class Note:
    text: str
    purpose: str = ""  # what the option would do instead
    option: str = ""
    rank: Rank | None = None  # where it differs from its code's

    def __str__(self) -> str:
        return f"{self.text} {self.purpose}: {self.option}" if self.option else self.text


class Case:
    """A finding and a language. Sentences can use the finding's values by name."""

    def __init__(self, finding: Finding, language: Language) -> None:
        self.values, self.language = finding.values, language

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def gettext(self, literal: str, /, **more: Any) -> str:
        in_order = {"groups": sorted(self.values.get("groups", ()))}
        return self.language.gettext(literal, **self.values | in_order | more)

    def ngettext(self, one: str, many: str, count: int, /, **more: Any) -> str:
        return self.gettext(one if count == 1 else many, **more | {"count": count})

    def first(self, items: list[Any], count: int, most: int = 6) -> str:
        """`items` are the first of `count`."""
        return self.language.listed(map(str, items), most, count)


Wording = Callable[[Case], Note]
WORDINGS: dict[str, tuple[Rank, Wording]] = {}


def _ranked(rank: Rank) -> Callable[[Wording], Wording]:
    def register(wording: Wording) -> Wording:
        WORDINGS[wording.__name__] = rank, wording
        return wording

    return register


alert, caution, step = map(_ranked, Rank)
