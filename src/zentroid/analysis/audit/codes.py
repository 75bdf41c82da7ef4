"""Numbers that stand for "missing", such as -999, or 9 beside a scale of 1 to 5.

Erasing a real value does more harm than keeping a code, so a value needs `_ENOUGH` points: for its spelling, its
distance from the rest, and other columns in which it stands apart too.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.evidence.signs import Sign

_ENOUGH = 4
_SPELLINGS = [
    (re.compile(pattern), points)
    for pattern, points in (
        (r"-(?:9{2,}[6-9]|7{3,}|8{3,}|6{3,})(?:\.9+|\.25)?|-3276[78]", 4),
        (r"9{2,}[6-9](?:\.9+)?|7{3,}|8{3,}|32767|65535|-(?:9[6-9]|88|77|66)(?:\.9+)?", 3),
        (r"9[6-9]|99\.9+|88|77|-[1-9]|-9\.9+", 2),
        (r"[789]", 1),
        (r"-[1-9]00+", -1),
    )
]
_NEVER_MEASURED = 3  # points for a spelling from which it needs no excuse
_MOST_CODES = 6  # at each end, as in -1, -2, -3, -7, -8, -9
_SHORT = 12  # distinct values
_ANSWER_SCALES = {(0, 10), *((1, top) for top in range(2, _SHORT + 1))}
_REMOTE = 4  # times the spread of the rest


class Suspect(NamedTuple):
    """Some values at one end of a column, with the points that the column alone gives them."""

    codes: tuple[float, ...]
    points: int
    rows: float
    beside: tuple[float, float] | None  # for 7, 8 and 9, which mean something only there: the ends of the rest


def suspects_in(column: Distribution, named: Set[Sign]) -> Iterator[Suspect]:
    """`named` are the signs of the column's name."""
    for end in (column, column[::-1]):
        for count in range(1, min(_MOST_CODES, len(column) - 2) + 1):
            if _spelling(end.values[count - 1]) is None:
                break
            if suspect := _suspect(end[:count], end[count:], named):
                yield suspect
    if column.values[0] < -999:
        yield from _buried(column)


def accepted_codes(suspects: Sequence[Sequence[Suspect]], short: Sequence[Distribution | None]) -> list[set[float]]:
    """Per column, from all columns' suspects and the values of those that have few."""
    if not any(suspects):
        return [set() for _ in suspects]
    apart = Counter(key for own in suspects for key in {k for s in own if s.rows > 1 for k in _keys(s)})
    plain = [c.values.tolist() for c, own in zip(short, suspects, strict=True) if c is not None and len(c) and not own]
    scales = Counter((values[0], values[-1]) for values in plain)
    ordinary = Counter((value, values[0]) for values in plain for value in values if 7 <= value <= 9)

    def support(suspect: Suspect) -> int:
        columns = max(apart[key] for key in _keys(suspect))
        if suspect.beside is None:
            return min(columns, 3) if columns > 1 else 0
        # Among many items of 1 to 9, a few skip the 7 by chance.
        if 3 * columns < max(ordinary[code, suspect.beside[0]] for code in suspect.codes):
            return -1
        return min(columns, 3) if columns > 1 else int(suspect.beside[0] == 1 and scales[suspect.beside] > 1)

    return [{code for s in own if s.points + support(s) >= _ENOUGH for code in s.codes} for own in suspects]


def has_zero_apart(column: Distribution, named: Set[Sign]) -> bool:
    """Whether it is a rate whose zeros lie far below all other values, as when they stand for nothing over nothing."""
    if column.values[0] != 0 or len(column) <= _SHORT or column.counts[0] < 5:
        return False
    is_rate = Sign.NAMED_RATE in named or column.values[-1] <= 1
    return is_rate and column.values[1] >= 0.25 * _spread(column[1:])


def _keys(suspect: Suspect) -> list[tuple[float, tuple[float, float] | None]]:
    return [(code, suspect.beside) for code in suspect.codes]


def _spelling(value: float) -> int | None:
    """The points for looking like a code; None for a number like any other."""
    digits = f"{value:.7g}" if abs(value) < 1e6 else f"{value:.0f}"
    return next((points for pattern, points in _SPELLINGS if pattern.fullmatch(digits)), None)


def _spread(column: Distribution) -> float:
    """Without the most extreme rows, if there are many values."""
    return (len(column) > _SHORT and abs(np.subtract(*column.inner_range(0.01)))) or abs(column.span)


def _suspect(codes: Distribution, rest: Distribution, named: Set[Sign]) -> Suspect | None:
    """Both are ordered from the outside in."""
    innermost, nearest = codes.values[-1], rest.values[0]
    low, high = sorted((float(nearest), float(rest.values[-1])))
    spelling = min(_spelling(value) or 0 for value in codes.values)
    gap, is_short = abs(innermost - nearest), len(rest) <= _SHORT
    distance = gap / (high - low if 0 < innermost < 100 else _spread(rest))
    is_scale = rest.is_whole and (low, high) in _ANSWER_SCALES
    is_apart = gap > (1.5 if is_scale else 2.5) * np.median(np.abs(np.diff(rest.values[:50])))
    is_piled = not is_short and codes.counts.max() >= max(3 * np.median(rest.counts[:5]), 0 if is_apart else 10)
    if (innermost < 0) != (innermost < nearest):  # a low 99 is a price, and a high -1 a loss
        return None
    points = spelling + is_piled + is_scale - (codes.total < 2)
    points += sum(distance >= mark for mark in (0.25, 1, _REMOTE)) if is_apart else 0
    stands_out = is_apart and (distance >= 0.25 or spelling >= _NEVER_MEASURED)
    if innermost > 0:
        against = _against_high(codes, rest, spelling, named) if stands_out else None
    else:
        against = _against_low(codes, rest, spelling, distance, named) if stands_out or is_piled else None
        if not is_apart and (low, high) == (0, 10):  # the -1 may continue the scale, so other items must agree
            against = 1
    if against is None:
        return None
    beside = (low, high) if 0 < innermost <= 9 else None
    return Suspect(tuple(codes.values.tolist()), int(points - against), codes.total, beside)


def _against_high(codes: Distribution, rest: Distribution, spelling: int, named: Set[Sign]) -> int | None:
    """The points against codes above the rest; None where they cannot be any."""
    is_quantity = Sign.NAMED_QUANTITY in named
    is_price_list = len(rest) <= _SHORT and rest.values[0] - max(rest.values[-1], 0) > 2 * len(rest)
    if np.mean(np.floor(rest.values) % 10 == 9) > 0.5 or (spelling == 1 and is_quantity):  # 19, 49, 99; 8 hours
        return None
    if spelling >= _NEVER_MEASURED:
        return 2 * is_price_list
    is_common = codes.total > 0.1 * (codes.total + rest.total)
    return 2 * is_price_list + is_common + is_quantity + (spelling == 1 and codes.total < 3)


def _against_low(
    codes: Distribution, rest: Distribution, spelling: int, distance: float, named: Set[Sign]
) -> int | None:
    """The points against negative codes, which are fewer than none where the column is otherwise never negative."""
    lowest = rest.values[0]
    if spelling >= _NEVER_MEASURED:
        return -int(lowest >= 0)
    is_bipolar = -codes.values[0] == rest.values[-1] and len(rest) <= _SHORT  # -2, -1, 1, 2
    if is_bipolar or (lowest < 0 and codes.values[-1] > 2 * lowest - 2):
        return None
    return (0 if Sign.NAMED_SIGNED not in named else 1 if distance >= _REMOTE else 3) - int(lowest >= 0)


def _buried(column: Distribution) -> Iterator[Suspect]:
    """A -999 among balances that go lower still. It piles up, and is not the refund of a price of 999."""
    for code in (-999.0, -9999.0, -99999.0):
        at = int(np.searchsorted(column.values, code))
        if 0 < at < len(column) and column.values[at] == code and -code not in column.values:
            rows, around = column.counts[at], column.counts[max(at - 5, 0) : at + 6]
            if rows >= 5 * np.median(around):
                yield Suspect((code,), _ENOUGH, rows, None)
