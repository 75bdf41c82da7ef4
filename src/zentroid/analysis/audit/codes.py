"""Numbers that stand for "missing", such as -200 or 999."""

import re

import numpy as np

from zentroid.analysis.distribution import Distribution

_NINES = re.compile(r"9+[78]?(\.9+|\.25)?|77+|88+|3276[78]|65535")
_ROUND = re.compile(r"[1-9]0*")
_MOST_CODES = 3  # at each end, as in 97, 98, 99


def missing_codes(column: Distribution) -> tuple[float, ...]:
    """Values at either end that look like a code and lie far from the rest."""
    low = _codes_at_start(column)
    high = _codes_at_start(column[len(low) :][::-1])
    return (*low, *high[::-1])


def _codes_at_start(column: Distribution) -> list[float]:
    for count in range(min(_MOST_CODES, len(column) - 2), 0, -1):
        codes, rest = column[:count], column[count:]
        if all(map(_looks_like_code, codes.values)) and _is_far(codes, rest):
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
    return bool(gap >= (0.25 if abs(innermost) >= 997 else 1) * spread)
