"""Rows that sum up or average other rows. A label raises the suspicion, and arithmetic settles it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from zentroid.table.rules.patterns import LINE
from zentroid.table.rules.sums import RowSums

# Nobody and nothing is called by the first words. The others may be a firm, a rating or a first name.
_CERTAIN = (
    r"(?:gesamt|zwischen|teil|end|jahres|monats)?summen?|(?:gesamt|teil)(?:ergebnis|betrag)|gesamt|insgesamt|insg\."
    r"|zusammen|(?:grand|sub|zwischen|gesamt)[- ]?totals?|totals|sous-total|(?:gesamt)?mittelwerte?|[σ∑ø⌀]"
)
_LIKELY = r"totale?|sum|totaal|somme|(?:gesamt)?durchschnitt|mean|average|avg\.?|moyenne|overall"
_POSSIBLE = (
    r"ergebnis|alle|all|mittel|schnitt|anzahl|count|median|min(?:imum)?\.?|max(?:imum)?\.?"
    r"|standardabweichung|std\.? ?(?:dev|abw)?\.?|standard deviation|sd"
)
_WORD = f"({_CERTAIN}|{_LIKELY}|{_POSSIBLE})"
LABEL = rf"(?i)^[ *(]*{_WORD}(?:[ :_/,()*]|$)|[ (_/-]{_WORD}[ :)*]*$"
_LONGEST = 80  # bytes of a label
_FEW = 3  # rows with one label; more are judged together, as a kind of subtotal or a category
_TRIED = 24
_SEARCHED_ROWS = 50_000  # up to which subtotals are looked for without any hint


class Place(NamedTuple):
    """Of some rows in their table."""

    opens: bool
    closes: bool
    sum_others: Callable[[], np.ndarray]  # the sums and counts of the other rows, which takes a pass over them


def find_labels(block: pl.DataFrame, keys: Sequence[str]) -> dict[str, dict[int, str]]:
    """Cells of these columns that could label a total, by column and line."""
    labels = {}
    for column in (block[key] for key in sorted(keys, key=int) if block[key].dtype == pl.String):
        if (hits := column.str.contains(LABEL)).any() and (hits := hits & (column.str.len_bytes() <= _LONGEST)).any():
            labels[column.name] = dict(zip(block[LINE].filter(hits), column.filter(hits), strict=True))
    return labels


def find_unnamed(blocks: Sequence[pl.DataFrame]) -> np.ndarray:
    """Rows that lack a name or key which most others have."""
    unnamed = np.zeros(sum(block.height for block in blocks), bool)
    for key in blocks[0].columns[:-1][:3]:
        if 0 < sum(block[key].null_count() for block in blocks) <= len(unnamed) / 3:
            unnamed |= np.concatenate([block[key].is_null().to_numpy() for block in blocks])
    return unnamed


def find_totals(
    numbers: pl.DataFrame, labelled: list[dict[int, str]], unnamed: np.ndarray, place: Place
) -> dict[int, str]:
    """Their labels by row."""
    numbers = numbers.cast(pl.Float64)
    if numbers.height < 3 or (
        numbers.height > _SEARCHED_ROWS and not labelled and not _hints_at_totals(numbers, unnamed)
    ):
        return {}
    with np.errstate(all="ignore"):
        sums = RowSums(numbers.to_numpy())
        _take_rare_labels(sums, _take_repeated_labels(sums, labelled), unnamed, place)
        _take_unlabelled(sums, unnamed, place)
    labels = {row: label for column in reversed(labelled) for row, label in column.items()}
    return {row: labels.get(row, "") for row in np.flatnonzero(sums.taken).tolist()}


def _hints_at_totals(numbers: pl.DataFrame, unnamed: np.ndarray) -> bool:
    """A quick look at a long table: one value is half its column's sum, or the unnamed rows hold much of it."""
    numbers, values = numbers[:, :: -(numbers.width // 3) or -1], pl.all()
    sums, highs, lows = (numbers.select(figure).to_numpy()[0] for figure in (values.sum(), values.max(), values.min()))
    halves = np.fmin(np.abs(2 * highs - sums), np.abs(2 * lows - sums)) < 0.01 * np.abs(sums)
    if unnamed.any():
        halves |= np.abs(2 * numbers.filter(unnamed).sum().to_numpy()[0] - sums) < 0.35 * np.abs(sums)
    return bool(halves.any() or unnamed[-1])


def _word(label: str) -> str:
    found = re.search(LABEL, label)
    return (found[1] or found[2]).lower() if found else ""


def _take_repeated_labels(sums: RowSums, labelled: list[dict[int, str]]) -> dict[int, str]:
    """Returns the rows that are left to be judged one by one, with their labels unless those name a category."""
    groups, rare = [], dict[int, str]()
    for labels in labelled:
        words, by_word = {label: _word(label) for label in set(labels.values())}, defaultdict(list)
        for row, label in labels.items():
            by_word[words[label]].append(row)
        groups += [(rows, labels) for rows in by_word.values() if len(rows) > _FEW]
        rare |= {row: labels[row] for rows in by_word.values() if len(rows) <= _FEW for row in rows}
    suspects = [*rare, *(row for rows, _ in groups for row in rows)]
    for rows, labels in groups:
        tried = rows[:: -(-len(rows) // _TRIED)]
        evident = len(rows) <= 0.4 * sums.rows and all(map(_is_unmistakable, {labels[row] for row in rows}))
        if (
            evident
            or _most_add_up(sums, tried, rows, labelled=True)
            or _most_add_up(sums, tried, suspects, labelled=True)
        ):
            sums.taken[rows] = True
        elif rows[-1] == sums.rows - 1:  # "average" is a rating here, but a real one may still close the table
            rare.setdefault(rows[-1], "")
    return {row: label for row, label in rare.items() if not sums.taken[row]}


def _most_add_up(sums: RowSums, rows: list[int], aside: list[int], labelled: bool) -> bool:
    sums.set_aside(aside)
    return 2 * sum(sums.adds_up(row, labelled) for row in rows) > len(rows)


def _take_rare_labels(sums: RowSums, rare: dict[int, str], unnamed: np.ndarray, place: Place) -> None:
    # Other suspects may be totals too, or plain rows with an unlucky name: try both, and each alone.
    clear = [row for row, label in rare.items() if not re.fullmatch(_POSSIBLE, _word(label))]
    for rows in dict.fromkeys([tuple(rare), tuple(clear), *((row,) for row in list(rare)[-_TRIED:])]):
        if untaken := [row for row in rows if not sums.taken[row]]:
            sums.set_aside(rows)
            sums.taken[untaken] = [sums.adds_up(row, labelled=True) for row in untaken]
    # Statistics and weighted means do not add up. Size alone proves nothing: a firm called Total may be the largest.
    sums.set_aside(list(rare))
    plain = np.flatnonzero(sums.plain)
    for row, label in rare.items() if len(plain) > 1 else ():
        if sums.taken[row] or not (word := _word(label)):
            continue
        at_end = (place.closes and row > plain[-1]) or (place.opens and row < plain[0])
        if re.fullmatch(_POSSIBLE, word):
            in_company = unnamed[row] or row - 1 in rare or row + 1 in rare or word == "median"
            sums.taken[row] = at_end and in_company and sums.is_statistic(row)
        elif re.fullmatch(_CERTAIN, word) or label.strip(" :*").lower() == word:
            plausible = sums.is_near_sum(row) or (at_end and (unnamed[row] or sums.is_weighted_mean(row)))
            sums.taken[row] = plausible or _is_unmistakable(label)


def _is_unmistakable(label: str) -> bool:
    return re.fullmatch(rf"(?i)[ *]*(?:{_CERTAIN}|.+ insgesamt)[ :*]*", label) is not None


def _take_unlabelled(sums: RowSums, unnamed: np.ndarray, place: Place) -> None:
    rows = np.flatnonzero(unnamed & ~sums.taken).tolist()
    if len(rows) > 1 and _most_add_up(sums, rows[:6], rows, labelled=False):
        sums.taken[rows] = [sums.adds_up(row, labelled=False) for row in rows]
    if sums.rows <= _SEARCHED_ROWS:
        sums.taken[sums.tiling_subtotals()] = True
    left = np.flatnonzero(~sums.taken).tolist()
    if len(left) < 5:
        return
    last, largest = left[-1], sums.largest()
    if not (place.opens and place.closes):
        sums.set_aside([largest])
        if not sums.dwarfs_others(largest):
            return
        sums.elsewhere = place.sum_others()
    trials = [[last], [largest], [largest, last], [largest, last - 1], [left[0]]]  # a mean may stand beside the sum
    for row, *others in dict.fromkeys(tuple(dict.fromkeys(rows)) for rows in trials):
        sums.set_aside([row, *others] if not others or row >= last - 1 else [row])
        if sums.covers_all(row, mean=False):
            sums.taken[[row, *(other for other in others if sums.covers_all(other, mean=True))]] = True
            return
    sums.set_aside([last])
    sums.taken[last] = unnamed[last] and sums.covers_all(last, mean=True)
