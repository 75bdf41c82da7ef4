"""Numbers that stand for "missing", such as -200 or 999."""

import re

import numpy as np

from zentroid.algorithms.distribution import Distribution

_NINES = re.compile(r"9+[78]?(\.9+|\.25)?|77+|88+|3276[78]|65535")
_ROUND = re.compile(r"[1-9]0*")
_MOST_CODES = 4  # at each end, as in 8, 9, 98, 99


def missing_codes(column: Distribution) -> tuple[float, ...]:
    """Values at either end that look like a code and lie far from the rest."""
    low = _codes_at_start(column)
    high = _codes_at_start(column[len(low) :][::-1])
    return (*low, *high[::-1])


def rating_scale(column: Distribution) -> tuple[float, float] | None:
    """The ends of a short scale on which every answer occurs."""
    if not 3 <= len(column) <= 11 or not column.is_whole:
        return None
    low, high = sorted(column.values[[0, -1]].tolist())
    return (low, high) if low in (0, 1) and high - low + 1 == len(column) else None


def _is_no_answer(codes: Distribution, rest: Distribution) -> bool:
    """Surveys write "don't know" as 7, 8 or 9, at least two unused points above the scale."""
    scale, innermost = rating_scale(rest), codes.values[-1]
    others_fit = all(map(_looks_like_code, codes.values[codes.values > 9]))
    return scale is not None and max(scale[1] + 3, 7) <= innermost <= 9 and others_fit and codes.counts[-1] >= 3


def _codes_at_start(column: Distribution) -> list[float]:
    for count in range(min(_MOST_CODES, len(column) - 2), 0, -1):
        codes, rest = column[:count], column[count:]
        if (all(map(_looks_like_code, codes.values)) and _is_far(codes, rest)) or _is_no_answer(codes, rest):
            return codes.values.tolist()
    return []


def _looks_like_code(value: float) -> bool:
    digits = f"{abs(value):.7g}" if abs(value) < 1e6 else f"{abs(value):.0f}"
    return bool(_NINES.fullmatch(digits) or (value < 0 and _ROUND.fullmatch(digits)))


def _is_far(codes: Distribution, rest: Distribution) -> bool:
    innermost = codes.values[-1]
    gap = abs(innermost - rest.values[0])
    spread = abs(np.subtract(*rest.inner_range(0.01))) or abs(rest.span)
    step = np.median(np.abs(np.diff(rest.values[:50])))
    if gap <= 2.5 * step:
        return False
    if codes.total < 2:  # one row is a code only where nobody would measure that number
        return bool(gap >= spread and abs(innermost) >= (99 if innermost < 0 else 997))
    if innermost < 0 <= rest.values[0]:  # impossible for a quantity that is never negative
        return bool(gap >= 0.05 * spread)
    if innermost < rest.values[0] and innermost > 0:  # a low 9 or 99 is a price, not a code
        return False
    price_list = len(rest) <= 12 and rest.values.max() > 10 and len(set(np.diff(rest.values).round(9))) > 1
    if price_list and 0 < innermost < 10 * rest.values.max():
        return False
    return bool(gap >= (0.25 if abs(innermost) >= 997 else 1) * spread)
