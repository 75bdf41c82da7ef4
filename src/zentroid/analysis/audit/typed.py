"""From a column's role to the variable that reads it."""

import re
from dataclasses import replace

import polars as pl

from zentroid.analysis.audit.evidence.answers import is_off_scale
from zentroid.analysis.audit.evidence.numerals import period_of
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.analysis.audit.evidence.texts import Texts
from zentroid.analysis.audit.named import Type, Wish
from zentroid.analysis.audit.roles import Column, Role
from zentroid.errors import InputError
from zentroid.model.values import is_number
from zentroid.model.variables import AnyVariable, Category, Cycle, Flag, Number, Rating
from zentroid.model.variables.levels import cell_texts, level_key

_MOST_LEVELS = 50
_SHARED_BY = 5  # rows, so that a listed level points at nobody; in a table of under 100 rows, at least 2


def retyped(column: Column, wish: Wish[Type]) -> Column:
    """With the role that the user gives it."""
    wanted, contents, dtype = wish.value, column.contents, column.contents.source.cells.dtype
    role, scale = Role(wanted.kind), column.scale
    holds_numbers = _holds_numbers(column) or Sign.YES_NO in column.signs
    if role == Role.CATEGORY and column.role == Role.FLAG:
        return column
    if role == Role.RATING and wanted.order:
        scale = _scale_in_order(column, wanted.order)
    elif role == Role.RATING and not scale and contents.values is not None:
        scale = dict.fromkeys(contents.values.values.tolist(), "")
    is_plain = not dtype.is_nested() and dtype not in (pl.Object, pl.Binary)
    suits = {
        Role.NUMBER: holds_numbers,
        Role.CYCLE: holds_numbers or dtype == pl.Time,
        Role.RATING: bool(scale),
        Role.CATEGORY: is_plain,
        Role.KEY: is_plain,
    }
    if suits[role]:
        signs = column.signs - {Sign.UP_TO_THREE} | {Sign.TYPED}
        return replace(column, role=role, signs=signs, scale=scale, period=wanted.period)
    if not wish.is_exact:
        return column
    if role == Role.RATING:
        raise InputError(
            "The values of {column} are too many for a rating, or their order is not known. "
            'List them all from the lowest, as in --types "{column}=rating:low|medium|high".',
            column=column.name,
        )
    raise InputError(
        "The column {column} does not hold numbers. Give it another type, such as category.", column=column.name
    )


def variable_for(column: Column) -> AnyVariable | None:
    """Unscaled. A key, date or the like is taken for what its cells are; None where they can be nothing."""
    contents, role = column.contents, column.role
    name, codes = column.name, contents.missing_codes
    no_answers = contents.texts.no_answers if contents.texts else ()
    if role == Role.FLAG:
        is_box = Sign.TICK_BOX in column.signs
        return Flag(name=name, missing_codes=codes, blank_is_no=is_box, no_answers=no_answers + contents.off_scale)
    if role == Role.RATING:
        scale = column.scale or dict.fromkeys(contents.values.values.tolist() if contents.values else (), "")
        labels = tuple(scale.values()) if any(scale.values()) else ()
        no_answers += tuple(text for text in contents.off_scale if text not in labels)
        return Rating(name=name, missing_codes=codes, levels=tuple(scale), labels=labels, no_answers=no_answers)
    if role == Role.CYCLE:
        return Cycle(name=name, missing_codes=codes, period=column.period or period_of(column.signs) or 1.0)
    is_few = Sign.FEW_VALUES in column.signs
    if role == Role.CATEGORY or (role == Role.EARLIER_RESULT and is_few) or (contents.texts and role != Role.NUMBER):
        return _category(column)
    if _holds_numbers(column) or role == Role.NUMBER:
        return Number(name=name, missing_codes=codes, yes_no=contents.texts is not None, rate_of=column.nothing_of)
    return None


def like_before(column: Column, before: AnyVariable) -> AnyVariable | None:
    """The variable of a refit: of the previous one's type, with its levels in their order and new ones after them."""
    contents = column.contents
    codes = tuple(sorted({*contents.missing_codes, *(before.missing_codes if contents.source.na is None else ())}))
    if isinstance(before, Category):
        now = _category(column)
        if now is None:
            return None
        places = before.positions
        order = sorted(range(len(now.levels)), key=lambda i: places.get(level_key(now.levels[i]), len(places)))
        labels = tuple(now.labels[i] for i in order) if now.labels else ()
        return now.but(levels=tuple(now.levels[i] for i in order), labels=labels)
    if isinstance(before, Rating | Flag) and contents.texts:
        off_scale = [text for text in contents.off_scale if text not in before.level_names]
        before = before.but(
            no_answers=tuple(dict.fromkeys([*before.no_answers, *contents.texts.no_answers, *off_scale]))
        )
    if isinstance(before, Number):
        rate_of = column.nothing_of or (before.rate_of if contents.source.na is None else None)
        return before.but(missing_codes=codes, center=0.0, scale=1.0, rate_of=rate_of)
    return before.but(missing_codes=codes)


def level_counts(column: Column) -> dict[str, int]:
    """Of the levels that a category of this column would list, commonest first."""
    contents = column.contents
    counts = (contents.texts or Texts.of(contents.source.cells)).counts
    codes = set(cell_texts(pl.Series(contents.missing_codes, dtype=pl.Float64))) if contents.missing_codes else ()
    least = min(_SHARED_BY, max(2, len(contents.source.cells) // 20))
    return dict(
        [(text, count) for text, count in counts.items() if count >= least and text not in codes][:_MOST_LEVELS]
    )


def _holds_numbers(column: Column) -> bool:
    source = column.contents.source
    return is_number(source.cells) or (source.stray is not None and column.contents.texts is None)


def _category(column: Column) -> Category | None:
    contents, counts = column.contents, level_counts(column)
    if not counts:
        return None
    declared = {str(code): text for code, text in contents.source.declared.value_labels.items()}
    levels = list(counts)
    if declared.keys() >= set(levels):
        levels.sort(key=list(declared).index)
    elif all(re.search(r"\d", level) for level in levels):  # codes, and bands such as 18-24
        levels.sort(key=_natural_order)
    labels = tuple(declared.get(level, level) for level in levels)
    return Category(
        name=column.name,
        missing_codes=contents.missing_codes,
        levels=tuple(levels),
        labels=labels if labels != tuple(levels) and len(set(labels)) == len(labels) else (),
        has_other=sum(counts.values()) < contents.filled,
        no_answers=contents.texts.no_answers if contents.texts else (),
    )


def _natural_order(level: str) -> tuple[float, bool, str]:
    """By the first number, with "under 18" before "18-24"."""
    number = re.search(r"(?:^-)?\d+(?:[,.']\d{3}\b)*", level)
    assert number is not None
    return float(re.sub(r"[,.']", "", number[0])), number.start() == 0 or level[0] in ">≥", level


def _scale_in_order(column: Column, order: tuple[str, ...]) -> dict[float, str]:
    """Empty unless the order has a place for each of the column's texts."""
    texts, known = column.contents.texts, set(map(level_key, order))
    if texts is None or not all(level_key(text) in known or is_off_scale(text) for text in texts.counts):
        return {}
    return {float(number): text for number, text in enumerate(order, 1)}
