"""What a column's neighbours show: batteries of items that share their answers, tick boxes, and families of counts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from zentroid.analysis.audit.evidence.answers import in_order
from zentroid.analysis.audit.evidence.contents import MOST_POINTS, Contents
from zentroid.analysis.audit.evidence.names import stem_of
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.model.values import YES_NO
from zentroid.model.variables.levels import level_key

_FEWEST_ITEMS = 4
_TICKS = {"x", "✓", "✔", "on", *(word for word, value in YES_NO.items() if value)}
_THIN = 0.1  # of the rows
# A column with such a name is no item, though its values happen to fit the scale.
NO_ITEM = frozenset(
    {Sign.NAMED_BACKGROUND, Sign.NAMED_CATEGORY, Sign.NAMED_ID, Sign.NAMED_PERSONAL_ID, Sign.NAMED_TARGET}
)
Ends = tuple[float, float]


@dataclass(frozen=True)
class Company:
    signs: frozenset[Sign]
    scale: Mapping[float, str]  # each point's text by its number, also of those that nobody chose in this column


def company_of(columns: Sequence[Contents]) -> list[Company]:
    """Per column. The order of the columns matters only in which stand side by side."""
    ticks = _tick_boxes(columns)
    worded = _worded_scales(columns)
    scales = [worded.get(j, column.answers) for j, column in enumerate(columns)]
    digits = _digit_scales(columns)
    keys = [
        "ticks" if j in ticks else tuple(worded[j].values()) if j in worded else digits.get(j) or _levels(column)
        for j, column in enumerate(columns)
    ]
    sizes = Counter(keys)
    keys = [key if sizes[key] >= _FEWEST_ITEMS else None for key in keys]
    plain = [None, *(None if column.signs & NO_ITEM else key for column, key in zip(columns, keys, strict=True)), None]
    namesakes = Counter((key, stem_of(column.name)) for column, key in zip(columns, keys, strict=True) if key)
    among_counts = _among_counts(columns, keys)
    ranks = {
        j
        for j, column in enumerate(columns)
        if {Sign.RUNNING, Sign.UNIQUE} <= column.signs and not column.signs & NO_ITEM
    }
    form_columns = sum(Sign.NAMED_PARADATA in column.signs for column in columns)
    is_form = form_columns >= (1 if any(keys) else 3)
    company = []
    for j, (column, key, scale) in enumerate(zip(columns, keys, scales, strict=True)):
        if j in digits:
            scale = {float(point): scale.get(point, "") for point in np.arange(digits[j][0], digits[j][1] + 1)}
        is_inside = key is not None and (plain[j] == key == plain[j + 2] or namesakes[key, stem_of(column.name)] > 2)
        is_item = key is not None and len(scale) > 2
        is_lone_scale = Sign.FEW_VALUES in column.signs and len(scale) > 2 and (j in worded or _is_rating(scale))
        signs = (
            (Sign.TICK_BOX, j in ticks),
            (Sign.IN_BATTERY, key is not None),
            (Sign.BETWEEN_ITEMS, is_inside),
            (Sign.ON_SCALE, is_item or is_lone_scale),
            (Sign.IN_FORM, is_form and Sign.HINTS_AT_PARADATA in column.signs),
            (Sign.AMONG_COUNTS, j in among_counts),
            (Sign.AMONG_RANKS, j in ranks and len(ranks) >= _FEWEST_ITEMS),
        )
        company.append(Company(frozenset(sign for sign, holds in signs if holds), scale))
    return company


def shared_codes(columns: Sequence[Contents]) -> dict[int, set[float]]:
    """By column, the missing-value codes that it has in common with the other items on its scale."""
    codes = defaultdict[Ends, set[float]](set)
    for column in columns:
        if column.guessed and column.answers and _is_scale(ends := _ends(column.answers)):
            codes[ends] |= column.guessed
    shared = defaultdict[int, set[float]](set)
    for (low, high), found in codes.items():
        for j, column in enumerate(columns):
            if column.values is None or column.source.na is not None or not column.values.is_whole:
                continue
            rest = [value for value in column.values.values.tolist() if value not in found]
            if len(rest) > 1 and low <= rest[0] and rest[-1] <= high:
                is_alike = (rest[0], rest[-1]) == (low, high) or (len(rest) > 2 and rest[0] > 0)
                if is_alike and Sign.NAMED_QUANTITY not in column.signs:
                    shared[j] |= {code for code in found if not column.answers.get(code)}
    return shared


def _ends(scale: Mapping[float, str]) -> Ends:
    return min(scale), max(scale)


def _is_scale(ends: Ends) -> bool:
    low, high = ends
    return low in (0, 1, -high) and 2 <= high - low < MOST_POINTS


def _is_rating(scale: Mapping[float, str]) -> bool:
    """Alone, whole numbers from 0 are more often counts, unless they go up to 10."""
    low, high = _ends(scale)
    return _is_scale((low, high)) and len(scale) >= high - low and (low != 0 or high == 10 or any(scale.values()))


def _digit_scales(columns: Sequence[Contents]) -> dict[int, Ends]:
    """By column, the ends of the scale that it shares with enough others."""
    numbered = {
        j: column
        for j, column in enumerate(columns)
        if len(column.answers) > 1 and not column.is_worded and not column.signs & {Sign.YES_NO, Sign.LABELLED}
    }
    by_ends = defaultdict(list)
    for j, column in numbered.items():
        by_ends[_ends(column.answers)].append(j)
    scales = [
        ends
        for ends, items in by_ends.items()
        if _is_scale(ends) and len(items) >= _FEWEST_ITEMS and _is_closed([columns[j] for j in items])
    ]
    scales.sort(key=lambda ends: (-len(by_ends[ends]), ends))
    found = {}
    for j, column in numbered.items():
        own = _ends(column.answers)
        if ends := own if own in scales else next((ends for ends in scales if _fits(column, own, ends)), None):
            found[j] = ends
    return found


def _is_closed(items: Sequence[Contents]) -> bool:
    """Counts end wherever their tail happens to, and a scale ends at a point that people choose."""
    tops = [
        (item.values.counts[-1], item.filled) for item in items if item.values is not None and min(item.answers) == 0
    ]
    if not tops:
        return True
    top, filled = np.median(tops, axis=0)
    return bool(top >= max(3, 0.01 * filled))


def _fits(column: Contents, own: Ends, scale: Ends) -> bool:
    """Whether it is an item that drew no answer at an end of the scale. Then few chose the point next to that."""
    if own[0] < scale[0] or own[1] > scale[1] or column.values is None:
        return own[0] >= scale[0] and own[1] <= scale[1]
    few = max(_THIN * column.filled, 3)
    counts = column.values.counts
    if len(counts) < 3 and own[0] <= 1:  # 1 and 2 are a category's codes
        return False
    return bool(own[1] == scale[1] or counts[-1] <= few or own[0] > max(scale[0], 1))


def _worded_scales(columns: Sequence[Contents]) -> dict[int, dict[float, str]]:
    """By column, its scale with the words that only other columns drew, so that a word has one number in all."""
    orders = {j: tuple(column.answers.values()) for j, column in enumerate(columns) if column.is_worded}
    scales: list[tuple[str, ...]] = []
    places = {}
    for order in sorted(set(orders.values()), key=lambda order: (-len(order), order)):
        for place, scale in enumerate(scales):
            spellings = {level_key(text): text for text in (*order, *scale)}
            overlaps = len(spellings) <= len(scale) + len(order) // 2
            if overlaps and (
                joined := scale if len(spellings) == len(scale) else in_order(frozenset(spellings.values()))
            ):
                scales[place], places[order] = joined, place
                break
        else:
            places[order] = len(scales)
            scales.append(order)
    return {j: {float(n): text for n, text in enumerate(scales[places[order]], 1)} for j, order in orders.items()}


def _levels(column: Contents) -> Hashable:
    """What the items of a battery without an order share."""
    if Sign.YES_NO in column.signs:
        return "yes/no in words" if column.texts else "0/1"
    if Sign.LABELLED in column.signs and column.answers:
        return frozenset(column.answers.items())
    if Sign.ONE_AND_TWO in column.signs:
        return "1/2"
    if column.texts and Sign.FEW_VALUES in column.signs and 1 < column.texts.distinct <= MOST_POINTS:
        return frozenset(map(level_key, column.texts.counts))
    return None


def _tick_boxes(columns: Sequence[Contents]) -> set[int]:
    """One value against blanks is a tick where it looks like one, or where other columns are of the same make."""
    single = {j: c for j, c in enumerate(columns) if not c.varies and 0 < c.filled < len(c.source.cells)}
    single = {j: c for j, c in single.items() if c.texts or (c.answers and min(c.answers) > 0)}
    # A constant with a few missing values is none, and a form leaves more than that blank.
    blank = {j for j, c in single.items() if c.filled <= 0.9 * len(c.source.cells)}
    if len(blank) >= 3:
        return {j for j in single if j in blank or {j - 1, j + 1} & blank}
    texts = {j: next(iter(c.texts.counts)).lower() for j, c in single.items() if c.texts}
    return {j for j, text in texts.items() if text in _TICKS or (j in blank and text in columns[j].name.lower())}


def _among_counts(columns: Sequence[Contents], batteries: Sequence[Hashable]) -> set[int]:
    """In a matrix of counts, a column that never got beyond 1 or 2 is a count too."""
    families = defaultdict(list)
    for j, column in enumerate(columns):
        if Sign.NUMBERS in column.signs and not column.signs & {Sign.FRACTIONS, Sign.NEGATIVE}:
            families[stem_of(column.name)].append(j)
    found = set()
    for members in families.values():
        from_zero = {j: values for j in members if (values := columns[j].values) is not None and values.values[0] == 0}
        counts = [j for j, values in from_zero.items() if len(values) > 3 and batteries[j] is None]
        if len(counts) >= max(3, len(members) / 4):
            found |= {j for j in from_zero if columns[j].commonest <= 0.95 * columns[j].filled}
    return found
