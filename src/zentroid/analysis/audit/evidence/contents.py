"""One column's cells, summed up. Nothing here looks at another column."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from zentroid.algorithms.distribution import Distribution
from zentroid.analysis.audit.codes import Suspect, has_zero_apart, suspects_in
from zentroid.analysis.audit.evidence.answers import in_order, is_no_answer, is_off_scale, numbered
from zentroid.analysis.audit.evidence.names import signs_of_name
from zentroid.analysis.audit.evidence.numerals import MOST_VALUES, is_constant, signs_of_numbers
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.analysis.audit.evidence.texts import Texts, signs_of_text
from zentroid.model.values import LARGEST, YES_NO, is_number, is_textual, numbers
from zentroid.table import Declared, Stray, numbers_among

MOST_POINTS = 11  # of a rating scale
_SLIPS = 0.005  # of the rows, at most, share a mistyped answer
_BAND = re.compile(r"(?:[<>≤≥]=? ?)?\d+(?:\+| ?[-–] ?\d+| (?:or|and|oder|und) \w+)?")
_NO_SLIP = 10  # rows with the same word
_LEVELS = {"nominal": Sign.DECLARED_NOMINAL, "ordinal": Sign.DECLARED_ORDINAL, "scale": Sign.DECLARED_SCALE}


@dataclass(frozen=True)
class Source:
    """A column, and what the file and the user say about it."""

    cells: pl.Series
    declared: Declared
    stray: Stray | None  # it holds numbers, but some cell is none
    na: Sequence[str] | None  # the user's missing values, which end the guessing

    def numbers(self, rows: int | None = None) -> np.ndarray:
        """Of the first `rows`, or of all."""
        cells = self.cells[:rows]
        return numbers(cells if self.stray is None else self.stray.numbers(cells))


@dataclass(frozen=True)
class Contents:
    """All figures leave out the missing values, however they are spelt."""

    source: Source
    name: str
    signs: frozenset[Sign]
    filled: float = 0
    varies: bool = False
    commonest: float = 0  # the rows that share the commonest value
    values: Distribution | None = None  # of a column of few numbers
    texts: Texts | None = None
    # Where the values could be answers: each one's text by its number. Words alone are numbered from 1.
    answers: Mapping[float, str] = field(default_factory=dict)
    is_worded: bool = False  # those numbers are not the table's own
    off_scale: tuple[str, ...] = ()  # texts that are missing values if it is a rating or a flag
    missing_codes: tuple[float, ...] = ()
    guessed: frozenset[float] = frozenset()  # those codes that nobody declared
    guessed_cells: int = 0
    suspects: tuple[Suspect, ...] = ()  # further codes, perhaps
    has_zero_apart: bool = False
    is_finite: bool = True


def contents_of(source: Source, guessed: Set[float] = frozenset()) -> Contents:
    """`guessed` are the missing-value codes that have been found so far."""
    cells, declared = source.cells, source.declared
    signs = signs_of_name(cells.name, declared.label)
    if declared.level is not None:
        signs |= {_LEVELS[declared.level]}
    if declared.number_format and declared.is_key:
        signs |= {Sign.LEADING_ZEROS}
    bare = Contents(source, cells.name, signs)
    if is_number(cells):
        return _with_numbers(bare, frozenset(guessed))
    if is_textual(cells):
        text = _with_text(bare)
        # Digits beside "don't know" are a rating, and beside ">3" or "other" classes. Any further text is a mistake.
        is_text = source.stray is None or text.answers or _has_classes(text)
        return text if is_text else _with_numbers(bare, frozenset(guessed))
    filled = cells.count()
    if cells.dtype.is_temporal():
        return replace(bare, signs=signs | {Sign.DATES}, filled=filled, varies=cells.drop_nulls().n_unique() > 1)
    return replace(bare, signs=frozenset({Sign.TEXT, Sign.SENTENCES}), filled=filled, varies=True)  # lists, bytes


def _has_classes(text: Contents) -> bool:
    """Whether it has few values, each a whole number, a band or words too common for a slip."""
    if text.texts is None or Sign.FEW_VALUES not in text.signs:
        return False
    counts = text.texts.counts
    return all(
        _BAND.fullmatch(cell) or (cell.replace(" ", "").isalpha() and counts[cell] >= _NO_SLIP) for cell in counts
    )


def _with_numbers(bare: Contents, guessed: frozenset[float]) -> Contents:
    source, signs = bare.source, bare.signs
    everything = Distribution.of(source.numbers())
    # Infinite values are refused later, and only in a column that is clustered.
    is_finite = not len(everything) or max(-everything.values[0], everything.values[-1]) <= LARGEST
    if not is_finite:
        everything = everything[np.abs(everything.values) <= LARGEST]
    labels = {float(code): text for code, text in source.declared.value_labels.items() if not isinstance(code, str)}
    if source.na is None:
        guessed |= _unanswered(labels)
    declared = [float(code) for code in source.declared.missing if not isinstance(code, str)]
    codes = tuple(sorted({*guessed, *declared, *numbers_among(source.na or ())}))
    column = everything[~np.isin(everything.values, codes)] if codes else everything
    varies = len(column) > 1 and not is_constant(column)
    labels = {code: text for code, text in labels.items() if code not in codes}
    answers = {}
    if len(column) <= MOST_POINTS and len(column) and column.is_whole:
        answers = {value: labels.get(value, "") for value in sorted({*column.values.tolist(), *labels})}
    guesses = varies and source.na is None
    suspects = suspects_in(column, signs) if guesses else ()
    return Contents(
        source,
        bare.name,
        signs.union(signs_of_numbers(column, signs), _signs_of_labels(column, labels)) if varies else signs,
        filled=column.total,
        varies=varies,
        commonest=column.counts.max(initial=0),
        values=column if len(column) <= MOST_VALUES else None,
        answers=answers if len(answers) <= MOST_POINTS else {},
        missing_codes=codes,
        guessed=guessed,
        guessed_cells=round(everything[np.isin(everything.values, list(guessed))].total) if guessed else 0,
        suspects=tuple(suspect for suspect in suspects if labels.keys().isdisjoint(suspect.codes)),
        has_zero_apart=guesses and has_zero_apart(column, signs),
        is_finite=is_finite,
    )


def _unanswered(labels: Mapping[float, str]) -> set[float]:
    """Labelled codes such as 8 for "don't know". "Not applicable" is one where it lies beyond the other codes."""
    codes = {code for code, text in labels.items() if is_no_answer(text)}
    doubtful = {code for code, text in labels.items() if is_off_scale(text)}
    valid = labels.keys() - codes - doubtful
    return codes | {code for code in doubtful if code < 0 or not valid or code > max(valid) + 1}


def _signs_of_labels(column: Distribution, labels: Mapping[float, str]) -> set[Sign]:
    if len(column) == 2 and column.values.tolist() == [0, 1] and all(t.lower() in YES_NO for t in labels.values()):
        return {Sign.YES_NO}
    if len(column) > len(labels) or not labels.keys() >= set(column.values.tolist()):
        return set()
    texts = tuple(labels.values())
    is_ordered = len(texts) > 2 and in_order(frozenset(texts)) in (texts, texts[::-1])
    if _has_only_end_labels(labels):
        return set()
    return {Sign.ORDERED_WORDS} if is_ordered else {Sign.LABELLED}


def _with_text(bare: Contents) -> Contents:
    texts = Texts.of(bare.source.cells)
    if not texts.counts:
        return replace(bare, texts=texts)
    contents = replace(
        bare,
        signs=bare.signs.union(signs_of_text(texts)),
        filled=texts.filled,
        varies=texts.distinct > 1,
        commonest=max(texts.counts.values()),
        texts=texts,
    )
    return _with_answers(contents, list(texts.counts)) if 1 < texts.distinct <= MOST_POINTS + 2 else contents


def _with_answers(contents: Contents, texts: list[str]) -> Contents:
    on_scale = [text for text in texts if not is_off_scale(text)]
    answered = replace(contents, off_scale=tuple(text for text in texts if text not in on_scale))
    if {YES_NO.get(text.lower()) for text in on_scale} == {0, 1}:
        return replace(answered, signs=contents.signs | {Sign.YES_NO})
    if len(on_scale) < 2:
        return contents
    if answers := numbered(on_scale):
        words = tuple(text.lstrip("0123456789+-−=:.) ").rstrip("(0123456789) ") for text in answers.values())
        is_ordered = _has_only_end_labels(answers) or in_order(frozenset(words)) in (words, words[::-1])
        sign = Sign.ORDERED_WORDS if is_ordered and len(answers) > 2 else Sign.LABELLED
        return replace(answered, signs=contents.signs | {sign}, answers=answers)
    # "Not sure" is the middle of a scale that has no other.
    if order := in_order(frozenset(texts)):
        answered = contents
    elif not (order := in_order(frozenset(on_scale))):
        order = _declared_order(contents.source.declared, on_scale) or _order_despite_slips(contents, on_scale)
    if not order:
        return replace(contents, off_scale=answered.off_scale)
    signs = contents.signs | ({Sign.ORDERED_WORDS} if len(order) > 2 and in_order(frozenset(order)) else set())
    return replace(answered, signs=signs, answers=dict(enumerate(order, 1)), is_worded=True)


def _order_despite_slips(contents: Contents, texts: list[str]) -> tuple[str, ...]:
    """The scale that is left without a few mistyped cells, which would otherwise make a category of a rating."""
    counts = contents.texts.counts if contents.texts else {}
    rare = [text for text in texts if counts[text] <= _SLIPS * contents.filled]
    usual = frozenset(texts).difference(rare)
    order = in_order(usual) if len(usual) > 2 else None
    for text in rare if order else ():
        order = in_order(frozenset({*(order or ()), text})) or order
    return order or ()


def _declared_order(declared: Declared, texts: list[str]) -> tuple[str, ...]:
    """Categories in the order of the alphabet were most likely never put in order."""
    order = [str(code) for code in declared.value_labels if not is_no_answer(str(code)) and not is_off_scale(str(code))]
    holds = declared.level == "ordinal" and len(order) <= MOST_POINTS and set(texts) <= set(order)
    return tuple(order) if holds and order != sorted(order) else ()


def _has_only_end_labels(answers: Mapping[float, str]) -> bool:
    """As in "1 poor", "2", "3", "4 good". A label in the middle is allowed too."""
    bare = [text for text in answers.values() if not any(character.isalpha() for character in text)]
    return len(bare) >= max(len(answers) - 3, 1)
