"""Whether new rows still look like those that the groups were fitted on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from zentroid.findings import Finding

FALSE_ALARMS = 0.002  # over all the tests of one table
FEWEST_ROWS = 20
# What matters, once it is beyond chance:
MOVED_ROWS = 0.10  # of a column, into other bins; a shift of a quarter of a standard deviation does that
MOVED_SHARES = 0.05  # of all rows, into other groups
MORE_OUTLIERS = 0.02
MORE_GAPS = 0.10


@dataclass(frozen=True)
class Histogram:
    """A column in bins whose edges are means of many rows, and so give no row away."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]
    gaps: int
    mean: float
    sd: float
    magnitude: float  # mean absolute value of the middle half


@dataclass(frozen=True)
class Baseline:
    sizes: dict[int, int]  # by group number
    outliers: int
    histograms: tuple[Histogram, ...]

    def is_sound(self, columns: int) -> bool:
        counts = [self.outliers, *self.sizes.values(), *(n for h in self.histograms for n in (h.gaps, *h.counts))]
        return (
            len(self.histograms) == columns
            and all(len(histogram.counts) == len(histogram.edges) + 1 for histogram in self.histograms)
            and all(0 <= count < 2**53 for count in counts)
            and self.outliers <= sum(self.sizes.values())
        )


def histogram(column: np.ndarray) -> Histogram:
    values = np.sort(column[~np.isnan(column)])
    if not len(values):
        return Histogram((), (0,), len(column), 0.0, 0.0, 0.0)
    bands = np.array_split(values, np.clip(len(values) // 10, 1, 8))
    unit = np.abs(values).max() or 1.0
    sd = float(np.std(values / unit) * unit)

    def coarse(figure: float) -> float:
        """Set against the exact mean of the fitted rows, an exact figure would give a row with a gap away."""
        return round(figure, 1 - math.floor(math.log10(sd))) if sd else figure

    edges = sorted({coarse(_mean(band)) for band in bands})
    counts, gaps = tuple(_binned(values, edges).tolist()), len(column) - len(values)
    return Histogram(tuple(edges), counts, gaps, coarse(_mean(values)), coarse(sd), float(f"{_magnitude(values):.3g}"))


@np.errstate(all="ignore")
def drift(
    baseline: Baseline, names: Sequence[str], values: np.ndarray, sizes: Mapping[int, int], outliers: int
) -> list[Finding]:
    """What has moved beyond chance and by enough to matter. `values` may be a sample; the counts cover all rows."""
    level = FALSE_ALARMS / (2 * len(names) + 2)
    findings = [
        finding
        for name, before, column in zip(names, baseline.histograms, values.T, strict=True)
        for finding in _column_drift(name, before, column, level)
    ]
    findings.sort(key=lambda finding: finding.code != "other_unit")
    numbers = sorted(baseline.sizes)
    before = np.array([baseline.sizes[number] for number in numbers])
    now = np.array([sizes.get(number, 0) for number in numbers])
    if now.sum() < FEWEST_ROWS or not before.sum():
        return findings
    was, has = before / before.sum(), now / now.sum()
    doubled_or_halved = (np.abs(has - was) >= 0.02) & (np.maximum(was, has) >= 2 * np.minimum(was, has))
    if (_moved(before, now) >= MOVED_SHARES or doubled_or_halved.any()) and _beyond_chance(before, now, level):
        findings.append(Finding("drift_shares", groups=numbers, before=was.tolist(), now=has.tolist()))
    if shares := _share_rose(baseline.outliers, before.sum(), outliers, now.sum(), MORE_OUTLIERS, level):
        findings.append(Finding("drift_outliers", before=shares[0], now=shares[1]))
    return findings


def _column_drift(name: str, before: Histogram, column: np.ndarray, level: float) -> Iterator[Finding]:
    values, counts = np.sort(column[~np.isnan(column)]), np.array(before.counts)
    gaps = len(column) - len(values)
    if shares := _share_rose(before.gaps, before.gaps + counts.sum(), gaps, len(column), MORE_GAPS, level):
        yield Finding("drift_gaps", column=name, before=shares[0], now=shares[1])
    if not len(values) or not counts.sum():
        return
    now = _binned(values, before.edges)
    moved = _moved(counts, now)
    differs = moved >= MOVED_ROWS and _beyond_chance(counts, now, level)
    factor = _magnitude(values) / before.magnitude if before.magnitude else 1.0
    # However few the rows: all of them a power of ten beyond anything seen is no chance.
    all_beyond = np.abs(values - before.mean).min() > 10 * before.sd and factor > 30
    if (differs or all_beyond) and (unit := _other_unit(before, values, factor, moved, level)):
        yield Finding("other_unit", column=name, factor=unit)
    elif differs:
        mean = _mean(values)
        shift = (mean - before.mean) / before.sd if before.sd else 0.0
        yield Finding("drift_column", column=name, before=before.mean, now=mean, shift=shift, moved=moved)


def _other_unit(before: Histogram, values: np.ndarray, factor: float, moved: float, level: float) -> float | None:
    """The factor whose removal gives the column back its old distribution, or something much nearer to it."""
    if not 0 < factor < 1e300 or 1 / 1.5 < factor < 1.5:
        return None
    power = 10.0 ** round(math.log10(factor))
    candidates = [power] if power != 1 and 1 / 2 < factor / power < 2 else []
    for unit in (*candidates, float(f"{factor:.3g}")):
        counts, restored = np.array(before.counts), _binned(values / unit, before.edges)
        tolerated = moved / 2 if unit == power else MOVED_ROWS
        if _moved(counts, restored) < tolerated or not _beyond_chance(counts, restored, level):
            return unit
    return None


def _share_rose(was: int, of: int, has: int, now_of: int, by: float, level: float) -> tuple[float, float] | None:
    if has < 5 or not of or has / now_of - was / of < by:
        return None
    rose = _beyond_chance(np.array([was, of - was]), np.array([has, now_of - has]), level)
    return (float(was / of), float(has / now_of)) if rose else None


def _beyond_chance(before: np.ndarray, now: np.ndarray, level: float) -> bool:
    """The G-test that two sets of counts share one distribution."""
    from scipy.special import chdtrc, xlogy

    table = np.array([before, now], float)[:, before + now > 0]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return bool(table.shape[1] > 1 and chdtrc(table.shape[1] - 1, 2 * xlogy(table, table / expected).sum()) < level)


def _moved(before: np.ndarray, now: np.ndarray) -> float:
    return float(np.abs(before / before.sum() - now / now.sum()).sum() / 2)


def _binned(ascending: np.ndarray, edges: Sequence[float] | np.ndarray) -> np.ndarray:
    # The nudge keeps a repeated value on one side of an edge that equals it but for rounding.
    nudged = np.asarray(edges, float) + 1e-12 * np.abs(edges)
    return np.diff(np.searchsorted(ascending, np.sort(nudged), side="right"), prepend=0, append=len(ascending))


def _magnitude(values: np.ndarray) -> float:
    sizes = np.sort(np.abs(values[values != 0]))
    return _mean(sizes[len(sizes) // 4 : len(sizes) - len(sizes) // 4])


def _mean(values: np.ndarray) -> float:
    return float((values / max(len(values), 1)).sum())  # dividing first cannot overflow
