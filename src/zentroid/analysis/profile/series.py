"""Clustered columns that follow an order, such as hours, months or wavelengths, and the groups' curves over them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zentroid.analysis.audit.redundancy import unit_columns
from zentroid.analysis.profile.members import Members
from zentroid.analysis.profile.records import Series, Shape
from zentroid.model.preparation import Preparation

_FEWEST = 5  # columns
_SMOOTH = 0.85  # correlation of neighbours, from which a mere running number is an order
_FLAT = 0.45  # a curve's range, over its members' interquartile range or over the range of the other curves
_SECOND_PEAK = 0.4  # its prominence over the curve's range
_MONTHS = (
    "jan(uary?)?|jänner feb(ruary?)? mar(ch)?|m(ä|ae)rz?|mrz apr(il)? ma[yi] jun[ei]? jul[yi]? aug(ust)? "
    "sep(t|tember)? o[ck]t(ober)? nov(ember)? de[cz](ember)?"
)
_DAYS = (
    "mon(day|tag)?|mo tue(s|sday)?|di(enstag)? wed(nesday)?|mi(ttwoch)? thu(rs|rsday)?|do(nnerstag)? "
    "fri(day)?|fr(eitag)? sat(urday)?|sa(mstag)? sun(day)?|so(nntag)?"
)
_CALENDAR = [(re.compile(word), place) for words in (_MONTHS, _DAYS) for place, word in enumerate(words.split())]
_TOKEN = re.compile(r"\d\d?:\d\d|\d+(?:\.\d+)?(?![\d.])|\d+|[^\W\d_]+")
_HOURS = re.compile("h|hr|hour|stunde|std|uhr")
_STEPS = re.compile("day|tag|week|wk|woche|kw|month|monat|year|jahr|min|nm|hz|wavelength")


class _Parsed(NamedTuple):
    words: tuple[str, ...]  # "" in place of each number, time, month or weekday
    numbers: tuple[float, ...]
    is_cyclic: bool  # it names a time of day, a month or a weekday


def find_series(preparation: Preparation, members: Members) -> Series | None:
    """Numbers whose names differ only in a time or a number, if they make up at least half of the columns."""
    parsed = {j: _parsed(v.name) for j, v in enumerate(preparation.variables) if v.type == "number"}
    alike = defaultdict(list)
    for j, name in parsed.items():
        alike[name.words].append(j)
    columns = max(alike.values(), key=len, default=[])
    if len(columns) < max(_FEWEST, len(preparation.variables) / 2):
        return None
    words, numbers = set(parsed[columns[0]].words), np.array([parsed[j].numbers for j in columns])
    numbers = numbers[:, np.ptp(numbers, axis=0) > 0]
    is_cyclic = all(parsed[j].is_cyclic for j in columns) or any(map(_HOURS.fullmatch, words))
    positions = np.arange(len(columns), dtype=float)
    # A single running figure gives the order, unless the table's own only starts elsewhere, as a fiscal year does.
    if (
        numbers.shape[1] == 1
        and len(np.unique(numbers)) == len(numbers)
        and not (is_cyclic and _is_rotated(numbers[:, 0]))
    ):
        columns, positions = [columns[i] for i in np.argsort(numbers[:, 0])], np.sort(numbers[:, 0])
    has_years = bool(((numbers >= 1800) & (numbers <= 2200)).all(axis=0).any())
    if not (
        is_cyclic or has_years or any(map(_STEPS.fullmatch, words)) or _is_smooth(members.few(preparation, columns))
    ):
        return None
    names = tuple(preparation.variables[j].name for j in columns)
    return Series(names, tuple(positions.tolist()), is_cyclic and not has_years)


def shapes_of(curves: np.ndarray, spreads: np.ndarray, series: Series) -> list[Shape]:
    """`spreads` are the mean interquartile ranges of each curve's members."""
    heights = np.ptp(curves, axis=1)
    levels = curves.mean(axis=1) if curves.min() > 0 else np.ones(len(curves))  # high curves also swing more
    is_flat = ~(heights > _FLAT * np.maximum(spreads, np.median(heights / levels) * levels))
    return [Shape("flat") if flat else _shape(curve, series) for curve, flat in zip(curves, is_flat, strict=True)]


def _shape(curve: np.ndarray, series: Series) -> Shape:
    height, top = np.ptp(curve), int(curve.argmax())
    if not series.is_cyclic and abs(curve[-1] - curve[0]) >= 0.8 * height:
        return Shape("rising" if curve[-1] > curve[0] else "falling")
    # A point's prominence is its height above the lowest point on the way from the top, by the better way round.
    onward = np.roll(curve, -top)
    floors = np.array([np.minimum.accumulate(onward), np.minimum.accumulate(np.roll(onward, -1)[::-1])])
    floors[1] = np.roll(floors[1][::-1], 1)
    after_top = np.arange(len(curve)) < len(curve) - top
    prominence = np.roll(onward - (floors.max(axis=0) if series.is_cyclic else np.where(after_top, *floors)), top)
    peaks = {top, int(prominence.argmax())} if prominence.max() >= _SECOND_PEAK * height else {top}
    return Shape("peak", tuple(series.columns[j] for j in sorted(peaks)))


def _parsed(name: str) -> _Parsed:
    words, numbers, is_cyclic = [], [], False
    for token in _TOKEN.findall(name.lower()):
        place: float | None = next((place for word, place in _CALENDAR if word.fullmatch(token)), None)
        if ":" in token:
            place = int(token[:-3]) + int(token[-2:]) / 60
        is_cyclic |= place is not None
        place = float(token) if place is None and token[0].isdecimal() else place
        words.append(token if place is None else "")
        numbers += [] if place is None else [place]
    return _Parsed(tuple(words), tuple(numbers), is_cyclic)


def _is_rotated(numbers: Sequence[float] | np.ndarray) -> bool:
    return int((np.diff(numbers) < 0).sum()) == 1 and numbers[-1] < numbers[0]


def _is_smooth(scaled: np.ndarray) -> bool:
    """Neighbours are nearly alike, and much more so than columns that lie far apart."""
    unit, far = unit_columns(scaled), max(scaled.shape[1] // 3, 2)
    near, distant = (float(np.median((unit[:, lag:] * unit[:, :-lag]).sum(axis=0))) for lag in (1, far))
    return near >= _SMOOTH and 1 - near < (1 - distant) / 2
