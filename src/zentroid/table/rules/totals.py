"""Rows that sum up or average other rows. A label raises the suspicion, and arithmetic settles it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from zentroid.table.rules.census import LINE
from zentroid.table.rules.ledger import Ledger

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
_LABEL = rf"(?i)^[ *(]*{_WORD}(?:[ :_/,()*]|$)|[ (_/-]{_WORD}[ :)*]*$"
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
        if (hits := column.str.contains(_LABEL)).any() and (hits := hits & (column.str.len_bytes() <= _LONGEST)).any():
            labels[column.name] = dict(zip(block[LINE].filter(hits), column.filter(hits), strict=True))
    return labels


def find_bare(blocks: Sequence[pl.DataFrame]) -> np.ndarray:
    """Rows that lack a name or key which most others have."""
    bare = np.zeros(sum(block.height for block in blocks), bool)
    for key in blocks[0].columns[:-1][:3]:
        if 0 < sum(block[key].null_count() for block in blocks) <= len(bare) / 3:
            bare |= np.concatenate([block[key].is_null().to_numpy() for block in blocks])
    return bare


def find_totals(
    numbers: pl.DataFrame, labelled: list[dict[int, str]], bare: np.ndarray, place: Place
) -> dict[int, str]:
    """Their labels by row."""
    numbers = numbers.cast(pl.Float64)
    if numbers.height < 3 or (numbers.height > _SEARCHED_ROWS and not labelled and not _hints_at_totals(numbers, bare)):
        return {}
    with np.errstate(all="ignore"):
        ledger = Ledger(numbers.to_numpy())
        _take_rare_labels(ledger, _take_repeated_labels(ledger, labelled), bare, place)
        _take_unlabelled(ledger, bare, place)
    labels = {row: label for column in reversed(labelled) for row, label in column.items()}
    return {row: labels.get(row, "") for row in np.flatnonzero(ledger.taken).tolist()}


def _hints_at_totals(numbers: pl.DataFrame, bare: np.ndarray) -> bool:
    """A quick look at a long table: one value is half its column's sum, or the bare rows hold a large share of it."""
    numbers, values = numbers[:, :: -(numbers.width // 3) or -1], pl.all()
    sums, highs, lows = (numbers.select(figure).to_numpy()[0] for figure in (values.sum(), values.max(), values.min()))
    halves = np.fmin(np.abs(2 * highs - sums), np.abs(2 * lows - sums)) < 0.01 * np.abs(sums)
    if bare.any():
        halves |= np.abs(2 * numbers.filter(bare).sum().to_numpy()[0] - sums) < 0.35 * np.abs(sums)
    return bool(halves.any() or bare[-1])


def _word(label: str) -> str:
    found = re.search(_LABEL, label)
    return (found[1] or found[2]).lower() if found else ""


def _take_repeated_labels(ledger: Ledger, labelled: list[dict[int, str]]) -> dict[int, str]:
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
        evident = len(rows) <= 0.4 * ledger.rows and all(map(_is_unmistakable, {labels[row] for row in rows}))
        if (
            evident
            or _most_add_up(ledger, tried, rows, labelled=True)
            or _most_add_up(ledger, tried, suspects, labelled=True)
        ):
            ledger.taken[rows] = True
        elif rows[-1] == ledger.rows - 1:  # "average" is a rating here, but a real one may still close the table
            rare.setdefault(rows[-1], "")
    return {row: label for row, label in rare.items() if not ledger.taken[row]}


def _most_add_up(ledger: Ledger, rows: list[int], aside: list[int], labelled: bool) -> bool:
    ledger.set_aside(aside)
    return 2 * sum(ledger.adds_up(row, labelled) for row in rows) > len(rows)


def _take_rare_labels(ledger: Ledger, rare: dict[int, str], bare: np.ndarray, place: Place) -> None:
    # Other suspects may be totals too, or plain rows with an unlucky name: try both, and each alone.
    clear = [row for row, label in rare.items() if not re.fullmatch(_POSSIBLE, _word(label))]
    for rows in dict.fromkeys([tuple(rare), tuple(clear), *((row,) for row in list(rare)[-_TRIED:])]):
        if untaken := [row for row in rows if not ledger.taken[row]]:
            ledger.set_aside(rows)
            ledger.taken[untaken] = [ledger.adds_up(row, labelled=True) for row in untaken]
    # Weighted means, and totals of a longer table, do not add up.
    ledger.set_aside(list(rare))
    plain = np.flatnonzero(ledger.plain)
    for row, label in rare.items() if len(plain) > 1 else ():
        if ledger.taken[row] or not (word := _word(label)):
            continue
        at_end = (place.closes and row > plain[-1]) or (place.opens and row < plain[0])
        if re.fullmatch(_POSSIBLE, word):
            in_company = bare[row] or row - 1 in rare or row + 1 in rare or word == "median"
            ledger.taken[row] = at_end and in_company and ledger.is_statistic(row)
        elif re.fullmatch(_CERTAIN, word) or label.strip(" :*").lower() == word:
            plausible = ledger.towers(row) or (at_end and (bare[row] or ledger.could_summarise(row)))
            ledger.taken[row] = plausible or _is_unmistakable(label)


def _is_unmistakable(label: str) -> bool:
    return re.fullmatch(rf"(?i)[ *]*(?:{_CERTAIN}|.+ insgesamt)[ :*]*", label) is not None


def _take_unlabelled(ledger: Ledger, bare: np.ndarray, place: Place) -> None:
    rows = np.flatnonzero(bare & ~ledger.taken).tolist()
    if len(rows) > 1 and _most_add_up(ledger, rows[:6], rows, labelled=False):
        ledger.taken[rows] = [ledger.adds_up(row, labelled=False) for row in rows]
    if ledger.rows <= _SEARCHED_ROWS:
        ledger.taken[ledger.tiling_subtotals()] = True
    left = np.flatnonzero(~ledger.taken).tolist()
    if len(left) < 5:
        return
    last, largest = left[-1], ledger.largest()
    if not (place.opens and place.closes):
        ledger.set_aside([largest])
        if not ledger.towers(largest):
            return
        ledger.elsewhere = place.sum_others()
    trials = [[last], [largest], [largest, last], [largest, last - 1], [left[0]]]  # a mean may stand beside the sum
    for row, *others in dict.fromkeys(tuple(dict.fromkeys(rows)) for rows in trials):
        ledger.set_aside([row, *others] if not others or row >= last - 1 else [row])
        if ledger.covers_all(row, mean=False):
            ledger.taken[[row, *(other for other in others if ledger.covers_all(other, mean=True))]] = True
            return
    ledger.set_aside([last])
    ledger.taken[last] = bare[last] and ledger.covers_all(last, mean=True)
