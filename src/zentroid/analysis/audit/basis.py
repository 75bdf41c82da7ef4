"""Which columns hold a table's substance, and so form the groups when nobody has named any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zentroid.analysis.audit.copies import copied_categories, copied_numbers
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.analysis.audit.roles import Column, Role
from zentroid.analysis.audit.typed import level_counts, variable_for
from zentroid.errors import InputError

_RATINGS_PREVAIL = 0.6  # of all the say
_ITEMS_PREVAIL = 0.75  # yes/no columns are common beside measurements that matter more
_FULL_SAY = 0.1  # of the rows lie outside the commonest level
_NEARLY_ALL = 0.99  # of the rows
_LEVELS_THAT_MATTER = 20
_COVERED = 0.8  # of the rows, by these levels
_MOST_DUMMIES = 500
# Where nothing else is left, numbers that were set aside for the first of these reasons are clustered after all.
_LAST_RESORTS = (("mostly_empty",), ("code", "many_levels", "year", "date", "running_number", "key"))


@dataclass(frozen=True)
class Basis:
    kind: str  # "battery", "measurements", "mixed" or "categories"
    columns: list[Column]
    set_aside: dict[str, str]  # the reason for each other column


def obstacle(column: Column) -> str | None:
    """Why the column can form no groups, whatever the others are."""
    contents = column.contents
    if not column.varies:
        return "constant" if contents.filled else "mostly_empty"
    if column.role == Role.KEY:
        return "running_number" if Sign.RUNNING in column.signs else "key"
    if column.role not in (Role.NUMBER, Role.RATING, Role.CYCLE, Role.FLAG, Role.CATEGORY):
        return column.role.value
    if contents.filled < len(contents.source.cells) / 2 and Sign.TICK_BOX not in column.signs:
        return "mostly_empty"
    if has_many_levels(column):
        return "code" if {Sign.NUMBERS, Sign.FEW_VALUES} <= column.signs else "many_levels"
    return None


def has_many_levels(column: Column) -> bool:
    """Whether it is a category whose commonest levels leave many rows out."""
    if column.role != Role.CATEGORY:
        return False
    return sum(list(level_counts(column).values())[:_LEVELS_THAT_MATTER]) < _COVERED * column.contents.filled


def choose_basis(columns: Sequence[Column]) -> Basis:
    """A battery that makes up most of the table; else the measurements, and the categories if they are more."""
    aside = {column.name: reason for column in columns if (reason := obstacle(column))}
    aside |= _idle_numbers([column for column in columns if column.name not in aside])
    usable = [column for column in columns if column.name not in aside]
    if not usable:
        return _last_resort(columns, aside)
    dummies = _dummies([column for column in usable if column.role == Role.FLAG])
    say = {column.name: _say(column) / dummies.get(column.name, 1) for column in usable}
    if items := _prevailing_battery(usable, say, dummies):
        # Nothing says that a column without a name is background.
        chosen = [c for c in usable if c.name in items or (Sign.UNNAMED in c.signs and _is_measured(c))]
        return _basis("battery", chosen, aside, {column.name: "beside_battery" for column in usable})
    measured = [column for column in usable if _is_measured(column)]
    others = [column for column in usable if not _is_measured(column)]
    reasons = {column.name: _kind_of(column) for column in others}
    telling = [c for c in others if (_say(c) >= 0.5 or c.is_item) and (c.is_item or Sign.NAMED_TARGET not in c.signs)]
    if measured and sum(say[c.name] * _say_against(c, False) for c in telling) <= len(measured) + 1e-9:
        # Among ratings alone, an item that drew only three of the answers is still an item.
        only_ratings = all(column.contents.answers for column in measured)
        return _basis("measurements", measured + [c for c in others if only_ratings and c.is_coarse], aside, reasons)
    reasons = {c.name: "target" if Sign.NAMED_TARGET in c.signs else "nearly_constant" for c in others}
    copies = copied_categories(telling)
    chosen = measured + [column for column in telling if column.name not in copies] or others
    return _basis("mixed" if measured else "categories", chosen, aside, reasons | dict.fromkeys(copies, "copy"))


def _idle_numbers(columns: Sequence[Column]) -> dict[str, str]:
    """Copies, and numbers that nearly all rows share: standardised, the few other rows would dwarf everything else.

    Where most numbers are like that, as in a basket, they are the table's substance.
    """
    numbers = [column for column in columns if column.role == Role.NUMBER and Sign.UNNAMED not in column.signs]
    guessed = [column for column in numbers if Sign.TYPED not in column.signs]
    quiet = [c.name for c in guessed if c.contents.commonest > _NEARLY_ALL * c.contents.filled]
    reasons = dict.fromkeys(quiet, "nearly_constant") if 2 * len(quiet) < len(numbers) else {}
    return reasons | dict.fromkeys(sorted(copied_numbers(guessed)), "copy")


def _basis(kind: str, chosen: Sequence[Column], aside: dict[str, str], reasons: dict[str, str]) -> Basis:
    names = {column.name for column in chosen}
    return Basis(kind, list(chosen), {name: reason for name, reason in (aside | reasons).items() if name not in names})


def _is_measured(column: Column) -> bool:
    """A lone rating in words, or of three points, is as often a grade or a class as something measured."""
    if column.role == Role.RATING:
        return column.is_item or Sign.TYPED in column.signs or not (column.is_coarse or column.contents.is_worded)
    return column.role in (Role.NUMBER, Role.CYCLE)


def _kind_of(column: Column) -> str:
    return "flag" if column.role == Role.FLAG else "text" if column.contents.texts else "code"


def _say(column: Column) -> float:
    """1, or less for a category with nearly one value, such as a rare failure flag."""
    contents = column.contents
    if _is_measured(column):
        return 1.0
    rows = len(contents.source.cells) if Sign.TICK_BOX in column.signs else contents.filled
    return min((1 - max(contents.commonest, rows - contents.filled) / rows) / _FULL_SAY, 1.0)


def _prevailing_battery(usable: Sequence[Column], say: dict[str, float], dummies: dict[str, int]) -> set[str]:
    """The names of its items: the ratings if they prevail by themselves, else the items of all batteries."""
    items = [column for column in usable if column.is_item and dummies.get(column.name, 1) < 3]
    ratings = {column.name for column in items if column.role == Role.RATING}
    for names, needed in ((ratings, _RATINGS_PREVAIL), ({column.name for column in items}, _ITEMS_PREVAIL)):
        own = sum(say[name] for name in sorted(names))
        rest = sum(say[c.name] * _say_against(c, names == ratings) for c in usable if c.name not in names)
        if own >= 3 and own > needed * (own + rest) + 1e-9:
            return names
    return set()


def _say_against(column: Column, is_survey: bool) -> float:
    """Age and gender are seldom what a table is about. Nor are a survey's timers and its single questions."""
    if Sign.NAMED_TARGET in column.signs or (is_survey and Sign.HINTS_AT_PARADATA in column.signs):
        return 0.0
    return (
        0.5
        if Sign.NAMED_BACKGROUND in column.signs or (is_survey and column.role != Role.NUMBER and not column.is_item)
        else 1.0
    )


def _dummies(flags: Sequence[Column]) -> dict[str, int]:
    """Flags of which no row has two are one category spread over several columns. By name, how many share it."""
    if not 1 < len(flags) <= _MOST_DUMMIES:
        return {}
    ticked = {}  # a bit for each row
    for column in flags:
        variable = variable_for(column)
        assert variable is not None
        ticked[column.name] = int.from_bytes(np.packbits(variable.read(column.contents.source.cells) == 1).tobytes())
    covered: list[int] = []
    members: list[list[str]] = []
    for name in sorted(ticked, key=lambda name: (-ticked[name].bit_count(), name)):
        place = next((i for i, rows in enumerate(covered) if not rows & ticked[name]), len(covered))
        if place == len(covered):
            covered.append(0)
            members.append([])
        covered[place] |= ticked[name]
        members[place].append(name)
    enough = max(len(flags[0].contents.source.cells) / 2, 30)  # fewer rows avoid each other by chance
    sets = [names for names, rows in zip(members, covered, strict=True) if rows.bit_count() >= enough]
    return {name: len(names) for names in sets for name in names}


def _last_resort(columns: Sequence[Column], aside: dict[str, str]) -> Basis:
    for reasons in _LAST_RESORTS:
        chosen = [c for c in columns if aside[c.name] in reasons and c.varies and Sign.NUMBERS in c.signs]
        if chosen:
            return _basis("measurements", chosen, aside, {})
    raise InputError(
        "The table has no column of numbers, ratings or categories whose values vary, so there is nothing to cluster. "
        "If its numbers were read as text, give --sep, --decimal or --header-row."
    )
