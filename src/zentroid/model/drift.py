"""Whether new rows still look like those that the groups were fitted on."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np

from zentroid.findings import Finding
from zentroid.model.histogram import Histogram, beyond_chance, moved_share
from zentroid.model.variables import Variable

FALSE_ALARMS = 0.002  # over all the tests of one table
FEWEST_ROWS = 20
# What matters, once it is beyond chance:
MOVED_SHARES = 0.05  # of all rows, into other groups
MORE_OUTLIERS = 0.02
MORE_MISSING = 0.10


class Baseline(msgspec.Struct, frozen=True):
    """What the model keeps of the fitted table."""

    sizes: dict[int, int]  # by group number
    outliers: int
    histograms: tuple[Histogram, ...]  # per variable

    def is_sound(self, columns: int) -> bool:
        counts = [self.outliers, *self.sizes.values(), *(n for h in self.histograms for n in (h.missing, *h.counts))]
        return (
            len(self.histograms) == columns
            and all(0 <= count < 2**53 for count in counts)
            and self.outliers <= sum(self.sizes.values())
        )


@np.errstate(all="ignore")
def drift(
    baseline: Baseline, variables: Sequence[Variable], values: np.ndarray, sizes: Mapping[int, int], outliers: int
) -> list[Finding]:
    """What has moved beyond chance and by enough to matter. `values` may be a sample; the counts cover all rows."""
    alpha = FALSE_ALARMS / (2 * len(variables) + 2)
    findings = [
        finding
        for variable, before, column in zip(variables, baseline.histograms, values.T, strict=True)
        for finding in _column_drift(variable, before, column, alpha)
    ]
    findings.sort(key=lambda finding: finding.code != "other_unit")
    numbers = sorted(baseline.sizes)
    before = np.array([baseline.sizes[number] for number in numbers])
    now = np.array([sizes.get(number, 0) for number in numbers])
    if now.sum() < FEWEST_ROWS or not before.sum():
        return findings
    was, has = before / before.sum(), now / now.sum()
    doubled_or_halved = (np.abs(has - was) >= 0.02) & (np.maximum(was, has) >= 2 * np.minimum(was, has))
    if (moved_share(before, now) >= MOVED_SHARES or doubled_or_halved.any()) and beyond_chance(before, now, alpha):
        findings.append(Finding("drift_shares", groups=numbers, before=was.tolist(), now=has.tolist()))
    if shares := _share_rose(baseline.outliers, before.sum(), outliers, now.sum(), MORE_OUTLIERS, alpha):
        findings.append(Finding("drift_outliers", before=shares[0], now=shares[1]))
    return findings


def _column_drift(variable: Variable, before: Histogram, column: np.ndarray, alpha: float) -> Iterator[Finding]:
    values, counted = column[~np.isnan(column)], sum(before.counts)
    missing = len(column) - len(values)
    if shares := _share_rose(before.missing, before.missing + counted, missing, len(column), MORE_MISSING, alpha):
        yield Finding("drift_gaps", column=variable.name, before=shares[0], now=shares[1])
    if len(values) and counted:
        yield from variable.drift(before, values, alpha)


def _share_rose(was: int, of: int, has: int, now_of: int, by: float, alpha: float) -> tuple[float, float] | None:
    if has < 5 or not of or has / now_of - was / of < by:
        return None
    rose = beyond_chance(np.array([was, of - was]), np.array([has, now_of - has]), alpha)
    return (float(was / of), float(has / now_of)) if rose else None
