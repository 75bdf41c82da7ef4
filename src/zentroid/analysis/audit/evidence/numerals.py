"""What a column's numbers show."""

from collections.abc import Iterator, Set

import numpy as np

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.evidence.signs import Sign

MOST_VALUES = 60  # that count as few
_EXCEL_DAYS_IN_1970 = 25_569
_DAYS = 86_400 * np.array([1, 1e3, 1e6, 1e9])  # in the units of Unix times


def is_constant(column: Distribution) -> bool:
    """One value, or a few that differ only as rounding in double or single precision makes them."""
    magnitude = max(abs(column.values[0]), abs(column.values[-1]))
    single_precision = len(column) <= 4 and not column.is_whole and magnitude < 1e6
    return bool(column.span <= max(magnitude * (3e-7 if single_precision else 1e-14), 1e-305))


def are_few(distinct: int, filled: float) -> bool:
    return distinct <= min(MOST_VALUES, filled / 3)


def period_of(named: Set[Sign]) -> float | None:
    """Of the circle that a name speaks of."""
    return 24.0 if Sign.NAMED_HOUR in named else 360.0 if Sign.NAMED_DIRECTION in named else None


def signs_of_numbers(column: Distribution, named: Set[Sign]) -> Iterator[Sign]:
    """`column` varies, and holds no missing-value codes. `named` are the signs of its name."""
    low, high, few = column.values[0], column.values[-1], are_few(len(column), column.total)
    yield Sign.NUMBERS
    if low < 0:
        yield Sign.NEGATIVE
    if few:
        yield Sign.FEW_VALUES
    if len(column) <= 3 and column.total >= 20:
        yield Sign.UP_TO_THREE
    if (period := period_of(named)) and low >= 0 and high <= period and column.span >= 0.9 * period:
        yield Sign.FULL_CIRCLE
    if Sign.HINTS_AT_WEIGHT in named and low >= 0 and abs(column.mean_and_sd()[0] - 1) < 0.1:
        yield Sign.MEAN_OF_ONE
    dates = list(_date_signs(column))
    yield from dates
    if (dates or column.is_whole) and _tapers(column, few):
        yield Sign.TAPERING
    if not column.is_whole:
        yield Sign.FRACTIONS
        return
    if few and (low, high) == (1, 2):
        yield Sign.ONE_AND_TWO
    if Sign.NAMED_NUMBER in named and low >= 100:
        yield Sign.NUMBERED_HIGH
    yield from _year_signs(column)
    yield from _key_signs(column, few)


def _date_signs(column: Distribution) -> Iterator[Sign]:
    low, high = column.values[0], column.values[-1]
    if _spells_dates(column):
        yield Sign.DATES
    if low < _EXCEL_DAYS_IN_1970:
        return
    # In days since 1970, as Excel or as Unix would mean the numbers.
    for first, last in (np.array([low, high]) - _EXCEL_DAYS_IN_1970, *zip(low / _DAYS, high / _DAYS, strict=True)):
        if first >= 12 * 365 and last <= 80 * 365:
            yield Sign.DATE_RANGE
            if first >= 30 * 365 and last <= 62 * 365 and last - first >= 1 and len(column) >= 20:
                yield Sign.RECENT_DATES


def _spells_dates(column: Distribution) -> bool:
    """As 20250131 and 202501 do, and 03.2026 when it is read as a number."""
    values = column.values
    if not column.is_whole:
        if values[0] < 1 or values[-1] >= 13 or column.span <= 1:
            return False
        years = values % 1 * 10_000
        return bool(np.all((np.abs(years - years.round()) < 1e-6) & (years > 1990) & (years < 2060)))
    for unit in (1, 100):
        if values[0] >= 190_001 * unit and values[-1] <= 210_013 * unit and len(column) > 3:
            month, day = values // unit % 100, values % 100
            return bool(np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)))
    return False


def _year_signs(column: Distribution) -> Iterator[Sign]:
    if column.values[-1] < 1800:
        return
    low, high = column.inner_range(0.01)
    if low >= 1600 and high <= 2100:
        yield Sign.YEAR_RANGE
        steps = np.diff(column.values)
        regular = column.span < 1.5 * len(column) or (steps.max() == steps.min() <= 10)
        if column.values[0] >= 1900 and column.values[-1] <= 2040 and regular:
            yield Sign.RECENT_YEARS


def _key_signs(column: Distribution, few: bool) -> Iterator[Sign]:
    low, high = column.values[0], column.values[-1]
    if column.quantile(0.5) >= 1e6:
        yield Sign.LONG_NUMBERS
    if len(column) < 8:
        return
    unique, flat = len(column) >= 0.99 * column.total, not few and _is_flat(column)
    if unique:
        yield Sign.UNIQUE
    if flat:
        yield Sign.FLAT
    from_a_base = low % 1000 in (0, 1)
    # Ages in a quota sample are as even as a running number that repeats, but they begin elsewhere.
    if (unique or from_a_base) and _is_even(column):
        yield Sign.RUNNING
    elif len(column) >= 20 and _are_issued(column, flat and from_a_base and low >= 1000):
        yield Sign.ISSUED
    if unique and len(column) >= 50 and low >= 1e6 and len(f"{low:.0f}") == len(f"{high:.0f}"):
        yield Sign.SAME_LENGTH
        if low >= 1e8 and column.span < low / 100:
            yield Sign.SAME_PREFIX


def _is_even(column: Distribution) -> bool:
    """Evenly stepped values, each about equally often: far more even than chance would leave a measurement."""
    steps = np.diff(column.values)
    return bool(np.mean(steps == steps.min()) >= 0.9 and column.counts.var() <= 0.05 * column.counts.mean())


def _are_issued(column: Distribution, counted_from_a_base: bool) -> bool:
    rows, distinct = column.total, len(column)
    if counted_from_a_base and column.span < 1.1 * distinct:
        return True
    # Measured whole numbers collide by chance, the more often the closer they lie; keys never do.
    if rows < 1.1 * distinct:
        chance_collisions = distinct / (2 * np.median(np.diff(column.values)) / np.log(2))
        if rows - distinct < (chance_collisions - 8) / 10:
            return True
    # Nor do measurements fill a range without a hole, when each value occurs only a few times.
    chance_holes = distinct * np.exp(-rows / distinct)
    return bool(chance_holes > 8 and column.span + 1 - distinct < chance_holes / 10)


def _is_flat(column: Distribution) -> bool:
    """Uniform over its range, by the Kolmogorov distance."""
    uniform = (column.values - column.values[0] + 1) / (column.span + 1)
    distance = np.abs(np.cumsum(column.counts) / column.total - uniform).max()
    return bool(distance <= 0.06 + 1.2 / np.sqrt(column.total)) and not _has_thin_end(column)


def _tapers(column: Distribution, few: bool) -> bool:
    """Codes can be rare too, so few values must also rise and fall in step, as counts and ages do."""
    if len(column) < 7 or not _has_thin_end(column):
        return False
    if not few:
        return True
    steps, heights = np.diff(column.values), np.sqrt(column.counts)  # whose noise is 0.5 at any height
    detours = np.abs(np.diff(heights)).sum() - (2 * heights.max() - heights[0] - heights[-1])
    return bool(np.mean(steps == steps.min()) >= 0.6 and detours <= 0.6 * len(column))


def _has_thin_end(column: Distribution) -> bool:
    width = column.span / 10
    ends = column[column.values <= column.values[0] + width], column[column.values >= column.values[-1] - width]
    inner = column.quantile(0.75) - column.quantile(0.25)
    return inner < 0.37 * column.span and min(end.total for end in ends) < 0.07 * column.total
