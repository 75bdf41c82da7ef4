"""The arithmetic that tells whether a row sums up others, allowing for rounding."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

_REACH = 1000  # rows that a subtotal may cover when it does not start at another one
_LEVELS = 40  # other subtotals that a higher one may cover
_WINDOWS = (64, 8192)  # rows searched for the next unmarked subtotal


class Agreement(NamedTuple):
    """Of a row with each of several ranges of rows."""

    share: np.ndarray  # of the columns that agree
    digits: np.ndarray  # that agree beyond chance: 3 is once in a thousand


class RowSums:
    """Rows are taken as totals one after another, and checked against the plain rows that are left."""

    def __init__(self, values: np.ndarray) -> None:
        self.rows = len(values)
        self.known = np.isfinite(values)
        self.values = np.where(self.known, values, 0)
        self.taken = np.zeros(self.rows, bool)
        sample = np.sort(self.values[:: -(-self.rows // 100)], axis=0)
        self._step = np.sort(_last_digit(sample), axis=0)[len(sample) // 4]
        self._spread = sample[-1 - len(sample) // 10] - sample[len(sample) // 10]
        self.elsewhere = np.zeros((2, values.shape[1]))  # sums and counts of the table's other rows
        self.set_aside([])

    def set_aside(self, rows: Sequence[int]) -> None:
        """From now on these do not count as plain, nor do those taken so far."""
        self.plain = ~self.taken
        self.plain[list(rows)] = False
        self._breaks = np.flatnonzero(~self.plain)
        self._aside: tuple[np.ndarray, np.ndarray] | None = None

    def adds_up(self, row: int, labelled: bool) -> bool:
        """Whether the row is the sum or mean of some rows above it, of some below it, or of all."""
        at = int(np.searchsorted(self._breaks, row))
        before = [0, *self._breaks[max(at - _LEVELS, 0) : at]]
        after = [*self._breaks[at + 1 : at + 1 + _LEVELS], self.rows]
        ranges = self._between([0, *before, *[row] * len(after)], [self.rows, *[row] * len(before), *after])
        for mean in (False, True):
            share, digits = self._agreement(row, *ranges, mean)
            convincing = (digits >= 6) & (share >= 0.5)
            if labelled:
                convincing |= (digits >= 3.5) | ((share == 1) & (digits >= (2 if mean else 0.5)))
            if convincing.any():
                return True
        starts = range(max(row - _REACH, 0), row)
        share, digits = self._agreement(row, *self._between(starts, [row] * len(starts)), mean=False)
        return bool(((digits >= 7) & (labelled | (share >= 0.5))).any())

    def covers_all(self, row: int, mean: bool) -> bool:
        sums, counts = self._between([0], [self.rows])
        share, digits = self._agreement(row, sums + self.elsewhere[0], counts + self.elsewhere[1], mean)
        if mean:
            return bool(share[0] >= 0.5 and digits[0] >= 4)
        among_rates = digits[0] >= 6 and self._dwarfing_columns(row) >= 2
        return bool(among_rates or (share[0] >= 0.5 and digits[0] >= (1.5 if self.dwarfs_others(row) else 7)))

    def dwarfs_others(self, row: int) -> bool:
        return 2 * self._dwarfing_columns(row) >= max(self.known[row].sum(), 1)

    def _dwarfing_columns(self, row: int) -> int:
        """The columns in which the row is three times as large as any other."""
        return int((self._sizes[row] > 3 * self._sizes.max(axis=0, where=self.plain[:, None], initial=0)).sum())

    def is_near_sum(self, row: int) -> bool:
        """Whether nearly all values are close to their column's sum, as in a total that is a little out of date."""
        close = [abs(value - others.sum()) < 0.03 * abs(value) for value, others in self._beside_plain(row)]
        return len(close) > 1 and np.mean(close) >= 0.8

    def is_weighted_mean(self, row: int) -> bool:
        """Whether, in three or more columns, the row lies near the mean, and nearer than any other row."""
        columns = self.known[row] & self.known[self.plain].any(axis=0)
        values = np.where(self.known, self.values, np.nan)[:, columns]
        scores = np.abs(values - np.nanmean(values[self.plain], axis=0)) / np.nanstd(values[self.plain], axis=0)
        scores = np.nan_to_num(scores, nan=1)
        is_near = columns.sum() >= 3 and np.mean(scores[row] <= 0.3) >= 0.8
        return bool(is_near and scores[row].sum() < scores[self.plain].sum(axis=1).min())

    def is_statistic(self, row: int) -> bool:
        """Whether half the values are their column's minimum, maximum, median, deviation or count."""
        matches = []
        for value, others in self._beside_plain(row):
            figures = others.min(), others.max(), np.median(others), others.std(), others.std(ddof=1), len(others)
            matches.append(np.abs(np.array(figures) - value) <= 0.51 * _last_digit(value))
        return bool(matches) and np.mean(matches, axis=0).max() >= 0.5

    def largest(self) -> int:
        """The row that is largest in most columns."""
        return int(np.bincount((self._sizes * ~self.taken[:, None]).argmax(axis=0)).argmax())

    def tiling_subtotals(self) -> list[int]:
        """Rows that each sum up the run above them, or each the run below, all through the table."""
        left = np.flatnonzero(~self.taken)
        for rows in (left, left[::-1], left[1:], left[-2::-1]):  # a grand total may stand first
            found, digits, done = list[int](), 0.0, 0
            while tile := self._next_tile(rows[done:], shortest=1 if found else 2):
                found.append(int(rows[done + tile[0]]))
                digits, done = digits + tile[1], done + tile[0] + 1
            if len(found) > 1 and done >= max(0.8 * len(rows), 3 * len(found)) and digits >= max(8, 2 * len(found)):
                return found
        return []

    def _next_tile(self, rows: np.ndarray, shortest: int) -> tuple[int, float] | None:
        for window in _WINDOWS:
            values = self.values[rows[:window]]
            sums = np.cumsum(values, axis=0) - values
            near = (np.abs(sums - values) < 0.002 * np.abs(values)).sum(axis=1)
            for at in np.flatnonzero(near[shortest:] >= min(values.shape[1] / 2, 2))[:3] + shortest:
                share, digits = self._agreement(rows[at], sums[at][None], np.array([[max(at, 2)]]), mean=False)
                if share[0] >= 0.5 or digits[0] >= 4:
                    return int(at), float(digits[0])
            if window >= len(rows):
                break
        return None

    def _beside_plain(self, row: int) -> list[tuple[np.ndarray, np.ndarray]]:
        pairs = [
            (self.values[row, j], self.values[self.plain & self.known[:, j], j])
            for j in np.flatnonzero(self.known[row])
        ]
        return [(value, others) for value, others in pairs if len(others) > 1]

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.abs(self.values)

    @cached_property
    def _running(self) -> tuple[np.ndarray, np.ndarray]:
        return _cumulated(self.values), _cumulated(self.known)

    def _between(self, starts: Sequence[int], stops: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Sums and counts of the plain rows in each range."""
        breaks, first, last = self._breaks, np.array(starts, int), np.array(stops, int)
        self._aside = self._aside or (_cumulated(self.values[breaks]), _cumulated(self.known[breaks]))
        first_break, last_break = np.searchsorted(breaks, first), np.searchsorted(breaks, last)
        sums, counts = (
            every[last] - every[first] - (aside[last_break] - aside[first_break])
            for every, aside in zip(self._running, self._aside, strict=True)
        )
        return sums, counts

    def _agreement(self, row: int, sums: np.ndarray, counts: np.ndarray, mean: bool) -> Agreement:
        value = self.values[row]
        step = _last_digit(value)
        if mean:
            miss, slack, scale = np.abs(sums / counts - value), 0.51 * step, self._spread / np.sqrt(counts)
        else:
            miss, scale = np.abs(sums - value), np.maximum(np.abs(value), self._spread)
            slack = np.minimum(0.51 * step + 0.6 * self._step * np.sqrt(counts), 0.005 * np.abs(value))
        telling = self.known[row] & (value != 0) & (counts > 1)
        agrees = telling & (miss <= slack + 1e-11 * np.abs(value))
        share = agrees.sum(axis=1) / np.maximum(telling.sum(axis=1), 1)
        digits = np.log10(scale * share[:, None] / np.maximum(2 * miss, np.minimum(step, self._step)))
        return Agreement(share, np.where(agrees, np.clip(np.nan_to_num(digits), 0, 8), 0).sum(axis=1))


def _cumulated(values: np.ndarray) -> np.ndarray:
    running = np.zeros((len(values) + 1, values.shape[1]), order="F")
    np.cumsum(values, axis=0, out=running[1:])
    return running


def _last_digit(values: np.ndarray) -> np.ndarray:
    """The place of each value's last decimal, such as 0.01."""
    scaled = np.multiply.outer(values, 10.0 ** np.arange(10))
    whole = np.abs(np.rint(scaled) - scaled) <= np.abs(scaled) * 1e-13
    return np.where(whole.any(axis=-1), 10.0 ** -whole.argmax(axis=-1), np.abs(values) * 1e-12)
