"""Rows that sum up or average other rows. A label raises the suspicion, and arithmetic settles it."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

_SUM = (
    r"(?:gesamt|zwischen|teil|end|jahres|monats)?summen?|gesamt(?:ergebnis|betrag|wert)?|insgesamt|insg\.|zusammen"
    r"|(?:grand|sub|zwischen|gesamt)?[- ]?total(?:s|e|es)?|sous-total|sum|totaal|somme|σ|∑"
)
_STATISTIC = (
    r"(?:gesamt)?(?:mittelwert|durchschnitt)e?|mean|average|avg\.?|ø|⌀|moyenne|median|min(?:imum)?\.?|max(?:imum)?\.?"
    r"|standardabweichung|std\.? ?(?:dev|abw)?\.?|standard deviation|sd"
)
_WEAK = "ergebnis|alle|all|overall|mittel|schnitt|anzahl|count"
LABEL = rf"(?i)(?:^|[ (_/-])({_SUM}|{_STATISTIC}|{_WEAK})(?:$|[ :)_/,(])"
_label, _sum, _statistic = re.compile(LABEL), re.compile(f"(?i){_SUM}"), re.compile(f"(?i){_STATISTIC}")

_TRIED = 24  # rows with one label that are checked on behalf of all
_REACH = 1000  # rows that a subtotal may cover when it does not start at another one
_MOST_COLUMNS = 64
_SEARCHED_ROWS = 50_000  # up to which subtotals are looked for without any hint


class Total(NamedTuple):
    row: int
    label: str


class Suspects(NamedTuple):
    labelled: dict[int, str]
    bare: np.ndarray  # rows that lack a label or key which nearly all others have


def find_suspects(cells: pl.DataFrame) -> Suspects:
    labelled: dict[int, str] = {}
    bare = np.zeros(cells.height, bool)
    texts = cells.select(pl.selectors.string())
    for column, hits in zip(texts, texts.select(pl.all().str.contains(LABEL)), strict=True):
        if hits.any():
            labelled = dict(zip(hits.arg_true().to_list(), column.filter(hits).to_list(), strict=True)) | labelled
    for column in cells.get_columns()[:3]:
        if 0 < column.null_count() <= len(column) / 3:
            bare |= column.is_null().to_numpy()
    return Suspects(labelled, bare)


def find_totals(numbers: pl.DataFrame, suspects: Suspects, opens: bool = True, closes: bool = True) -> list[Total]:
    """`opens` and `closes` say whether these rows are the table's first and last."""
    n = numbers.height
    if n < 3 or not numbers.width:
        return []
    numbers = numbers[:, :_MOST_COLUMNS]
    hinted = bool(suspects.labelled) or suspects.bare.any()
    if n > _SEARCHED_ROWS and not hinted and not _has_giant(numbers):
        return []
    with np.errstate(all="ignore"):
        ledger = _Ledger(numbers.cast(pl.Float64).to_numpy())
        _take_labelled(ledger, suspects, opens, closes)
        _take_unlabelled(ledger, suspects)
    return [Total(row, suspects.labelled.get(row, "")) for row in np.flatnonzero(ledger.taken).tolist()]


def _has_giant(numbers: pl.DataFrame) -> bool:
    """Whether in half the columns a single value makes up half the sum."""
    values = pl.all().cast(pl.Float64)
    half = values.sum() / 2
    giant = numbers.select(pl.when(half > 0).then(values.max() >= 0.4 * half).otherwise(values.min() <= 0.4 * half))
    return 2 * sum(filter(None, giant.row(0))) >= numbers.width and (
        2 * sum(filter(None, numbers.select(half.abs() > numbers.height**0.5 * 0).row(0))) >= numbers.width
    )


def _take_labelled(ledger: "_Ledger", suspects: Suspects, opens: bool, closes: bool) -> None:
    by_word = defaultdict(list)
    for row, label in sorted(suspects.labelled.items()):
        by_word[found[1].lower() if (found := _label.search(label)) else label].append(row)
    groups = sorted(by_word.values(), key=len, reverse=True)
    rare = [row for rows in groups if len(rows) <= 3 for row in rows]
    for rows in groups:
        if len(rows) <= 3:
            break
        tried = rows[:: -(-len(rows) // _TRIED)]
        ledger.balance(without=[row for others in groups if len(others) <= len(rows) + 1 for row in others])
        if 2 * sum(ledger.adds_up(row, labelled=True) for row in tried) > len(tried):
            ledger.taken[rows] = True
        else:  # a category such as "average", though a total may still close the table
            rare += [row for row in (rows[0], rows[-1]) if row in (0, ledger.rows - 1)]
    if not rare:
        return
    for without in ([rare], ([row] for row in rare)):
        for rows in without:
            if not ledger.taken[rows].all():
                ledger.balance(without=rows)
                ledger.taken[rows] |= [ledger.adds_up(row, labelled=True) for row in rows]
    # Weighted means, medians and totals of a larger table do not add up, but stand at an end or tower over the rest.
    ledger.balance(without=rare)
    plain = np.flatnonzero(ledger.plain)
    for row in rare if len(plain) > 1 else ():
        label = suspects.labelled[row].strip(" :*")
        at_end = (closes and row > plain[-1]) or (opens and row < plain[0])
        word = found[1] if (found := _label.search(label)) else ""
        unique = len(by_word[word.lower()]) <= 3
        is_name = label.lower() in ("max", "min", "sd", "total", "sum") and not suspects.bare[row]
        if _sum.fullmatch(word):
            sure = word.lower() in ("insgesamt", "gesamt", "summe") or _sum.fullmatch(label)
            ledger.taken[row] |= ledger.towers(row) or bool(
                unique and sure and (at_end or suspects.bare[row]) and not (is_name and row < plain[0])
            )
        elif _statistic.fullmatch(label) and unique and (at_end or suspects.bare[row]):
            beside = ledger.taken[max(row - 1, 0) : row + 2].any()
            ledger.taken[row] |= (
                beside or suspects.bare[row] or label.lower() not in ("max", "min", "sd", "average", "mean")
            )


def _take_unlabelled(ledger: "_Ledger", suspects: Suspects) -> None:
    bare = np.flatnonzero(suspects.bare & ~ledger.taken).tolist()
    if len(bare) > 1:
        ledger.balance(without=bare)
        if 2 * sum(ledger.adds_up(row, labelled=False) for row in bare[:_TRIED]) > len(bare[:_TRIED]):
            ledger.taken[bare] = [ledger.adds_up(row, labelled=False) for row in bare]
    if ledger.rows <= _SEARCHED_ROWS:
        ledger.taken[ledger.tiling_subtotals()] = True
    for _ in range(2):  # a mean may stand below a sum
        left = np.flatnonzero(~ledger.taken)
        if len(left) < 5:
            return
        for row in dict.fromkeys([left[-1], left[-2], left[0], ledger.largest(left)]):
            ledger.balance(without=[row, left[-1]] if row == left[-2] else [row])
            if ledger.is_grand_total(
                row, may_be_mean=row == left[-1] and (suspects.bare[row] or ledger.taken[row - 1])
            ):
                ledger.taken[row] = True
                break
        else:
            return


class _Ledger:
    """Running sums of the plain rows, against which a row is checked."""

    def __init__(self, values: np.ndarray) -> None:
        self.rows = len(values)
        self.known = np.isfinite(values)
        self.values = np.where(self.known, values, 0)
        self.taken = np.zeros(self.rows, bool)
        sample = self.values[:: -(-self.rows // 500)]
        self._step = np.median(_last_digit(sample), axis=0)
        self._spread = np.subtract(*np.percentile(sample, [90, 10], axis=0))

    def balance(self, without: list[int]) -> None:
        self.plain = ~self.taken
        self.plain[without] = False
        self._breaks = np.flatnonzero(~self.plain)
        self._running: tuple[np.ndarray, np.ndarray] | None = None

    def _between(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._running is None:
            sums, counts = np.zeros((2, self.rows + 1, self.values.shape[1]))
            np.cumsum(self.values * self.plain[:, None], axis=0, out=sums[1:])
            np.cumsum(self.known & self.plain[:, None], axis=0, out=counts[1:])
            self._running = sums, counts
        sums, counts = self._running
        return sums[stops] - sums[starts], counts[stops] - counts[starts]

    def adds_up(self, row: int, labelled: bool) -> bool:
        """Whether the row is the sum or mean of the rows above it, of those below it, or of all."""
        at = int(np.searchsorted(self._breaks, row))
        before = np.r_[0, self._breaks[max(at - 40, 0) : at]]
        after = np.r_[self._breaks[at + 1 : at + 41], self.rows]
        starts, stops = np.r_[0, before, [row] * len(after)], np.r_[self.rows, [row] * len(before), after]
        for mean in (False, True):
            share, surprise = self._agreement(row, *self._between(starts, stops), mean)
            if labelled and ((surprise >= 3.5) | ((share == 1) & (surprise >= (1.5 if mean else 0.5)))).any():
                return True
            if ((share >= 0.5) & (surprise >= 6)).any():
                return True
        starts = np.arange(max(row - _REACH, 0), row)
        share, surprise = self._agreement(row, *self._between(starts, np.full_like(starts, row)), mean=False)
        return bool(((surprise >= 7) & (labelled | (share >= 0.5))).any())

    def is_grand_total(self, row: int, may_be_mean: bool) -> bool:
        plain = self.plain.astype(float)
        sums, counts = (plain @ self.values)[None], (plain @ self.known)[None]
        share, surprise = self._agreement(row, sums, counts, mean=False)
        if share[0] >= 0.5 and surprise[0] >= (3 if self.towers(row) else 7):
            return True
        share, surprise = self._agreement(row, sums, counts, mean=True)
        return bool(share[0] >= 0.5 and surprise[0] >= 4 and may_be_mean)

    def _agreement(self, row: int, sums: np.ndarray, counts: np.ndarray, mean: bool) -> tuple[np.ndarray, np.ndarray]:
        """For each range: the share of columns that agree, and the digits of agreement beyond chance."""
        value = self.values[row]
        step = np.minimum(_last_digit(value), 1)
        if mean:
            miss, slack, scale = np.abs(sums / counts - value), 0.51 * step, self._spread / np.sqrt(counts)
        else:
            miss, scale = np.abs(sums - value), np.maximum(np.abs(value), self._spread)
            slack = np.minimum(0.51 * step + 0.6 * self._step * np.sqrt(counts), 0.005 * np.abs(value))
        telling = self.known[row] & (value != 0) & (counts > 1)
        agrees = telling & (miss <= slack + 1e-11 * np.abs(value))
        share = agrees.sum(axis=1) / np.maximum(telling.sum(axis=1), 1)
        digits = np.log10(scale * share[:, None] / np.maximum(2 * miss, np.minimum(step, self._step)))
        return share, np.where(agrees, np.clip(np.nan_to_num(digits), 0, 8), 0).sum(axis=1)

    def towers(self, row: int) -> bool:
        """Whether in half of its columns the row is over twice as large as any other."""
        size = np.abs(self.values)
        beyond = size[row] > 2 * size.max(axis=0, where=self.plain[:, None], initial=0)
        return bool(beyond.any() and 2 * beyond.sum() >= self.known[row].sum())

    def largest(self, rows: np.ndarray) -> int:
        return int(rows[np.bincount(np.abs(self.values[rows]).argmax(axis=0)).argmax()])

    def tiling_subtotals(self) -> list[int]:
        return []


def _last_digit(values: np.ndarray) -> np.ndarray:
    """The place of each value's last decimal, such as 0.01."""
    place = np.abs(values) * 1e-12
    for decimals in range(8, -1, -1):
        place = np.where(np.abs(np.round(values, decimals) - values) <= np.abs(values) * 1e-13, 10.0**-decimals, place)
    return place
