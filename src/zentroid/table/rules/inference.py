"""From blocks of cells below a header to typed data rows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.table.missing import pattern_for_all, without_values, words_by_position
from zentroid.table.options import ReadOptions
from zentroid.table.rules.cells import ANY_NUMBER
from zentroid.table.rules.columns import excerpt, type_columns
from zentroid.table.rules.formats import NumberFormat, Stray
from zentroid.table.rules.header import Header, tidy, unique_names
from zentroid.table.rules.notes import without_notes
from zentroid.table.rules.patterns import CODE, LINE, TEXT, Parsed, TablePatterns, added_up, count_patterns
from zentroid.table.rules.texts import UNTIDY, columns_free_of, tidied, without_blanks
from zentroid.table.rules.totals import LABEL, Place, find_labels, find_totals, find_unnamed
from zentroid.table.spelling import Spelling

LISTED_LINES = 20  # lines in a finding
_SUMMED = 64  # columns that suffice to tell a total


@dataclass(frozen=True)
class Layout:
    """How any block of the table becomes a frame."""

    names: dict[str, str]  # by position, of the columns that are kept
    formats: dict[str, NumberFormat]
    missing: dict[str, list[str]]  # by position, the words that mean missing in single columns of numbers

    def frame(self, block: pl.DataFrame, tidy: Collection[str]) -> pl.DataFrame:
        """The texts of the `tidy` columns are known to be right as they are."""
        frame = without_values(block, self.missing)[list(self.names)]
        if changes := [change for column in frame if (change := self._change(column, column.name in tidy)) is not None]:
            frame = frame.with_columns(changes)
        frame.columns = list(self.names.values())
        return frame

    def _change(self, column: pl.Series, is_tidy: bool) -> pl.Expr | pl.Series | None:
        key, dtype, form = column.name, column.dtype, self.formats.get(column.name)
        if form is not None:
            return None if dtype == form.dtype else form.parse(pl.col(key), dtype).alias(key)
        if dtype != pl.String:
            return pl.col(key).cast(pl.String) if dtype.is_numeric() else None
        return None if is_tidy else tidied(column)


@dataclass(eq=False)
class Batch:
    """A block of the table, and what is known of it."""

    load: Callable[[], pl.DataFrame]
    is_kept: bool
    rows: int
    patterns: TablePatterns
    notes: list[int]
    labels: dict[str, dict[int, str]]  # that a total might have, by column and line
    dropped: pl.Series  # lines that hold no data
    tidy: frozenset[str]  # text columns with no cell to blank or trim
    frame: pl.DataFrame | None = None  # its typed data rows, if it is kept

    def data(self) -> pl.DataFrame:
        return without_lines(self.load(), self.dropped)


@dataclass(frozen=True)
class Inferred:
    layout: Layout
    strays: dict[str, Stray]
    spelling: Spelling
    findings: list[Finding]

    def numbers(self, batch: Batch) -> pl.DataFrame:
        """The columns by which a total is told. Its label may have made one of them a stray."""
        layout, strays = self.layout, self.strays
        names = [name for key, name in layout.names.items() if key in layout.formats or name in strays][:_SUMMED]
        frame = layout.frame(batch.data(), batch.tidy) if batch.frame is None else batch.frame
        return pl.DataFrame(
            {name: strays[name].numbers(frame[name]) if name in strays else frame[name] for name in names}
        )


@dataclass(frozen=True)
class Inference:
    """Sees every block once, and then decides for all of them."""

    header: Header
    options: ReadOptions
    remembered: Spelling
    sep: str | None = None
    parsed: Parsed = field(default_factory=Parsed)

    def inspect(self, block: pl.DataFrame, is_last: bool, reload: Callable[[], pl.DataFrame] | None = None) -> Batch:
        """A block that can be loaded again is not kept."""
        texts = block.drop(map(str, self.header.numeric), strict=False)
        tidy, numberless, unlabelled = columns_free_of(texts, UNTIDY, ANY_NUMBER, LABEL)
        data, notes = without_notes(without_blanks(block, tidy), self.header, self.options, is_last)
        lines = block[LINE]
        dropped = lines.clear() if data.height == block.height else lines.filter(~lines.is_in(data[LINE].implode()))
        patterns = self._patterns(data, numberless)
        worded = [key for key, spellings in patterns.items() if spellings.keys() & {TEXT, CODE}]
        labels = find_labels(data, [key for key in worded if key not in unlabelled])
        load = (lambda: data) if reload is None else (lambda: without_blanks(reload(), tidy))
        return Batch(load, reload is None, data.height, patterns, notes, labels, dropped, tidy)

    def conclude(self, batches: Sequence[Batch]) -> Inferred:
        """Totals are found among numbers, but must not sway how those are read: so the columns are typed again."""
        inferred = self._type(batches, self.options.decimal)
        totals: dict[int, str] = {}
        for run in () if self.options.keep_rows else _searched(batches):
            totals |= self._drop_totals(run, batches, inferred)
        if totals:
            inferred = self._type(batches, inferred.spelling.decimal)
        findings = list(self.header.findings)
        if notes := self.header.notes + [line for batch in batches for line in batch.notes]:
            findings.append(Finding("note_rows", count=len(notes), lines=notes[:LISTED_LINES]))
        if totals:
            labels = [excerpt(label) for label in dict.fromkeys(totals.values()) if label][:LISTED_LINES]
            findings.append(Finding("total_rows", count=len(totals), lines=list(totals)[:LISTED_LINES], labels=labels))
        return replace(inferred, findings=findings + inferred.findings)

    @cached_property
    def _written_names(self) -> dict[str, str]:
        return {str(j): tidy(cell) for j, cell in enumerate(self.header.cells)}

    @cached_property
    def _missing_words(self) -> dict[str, list[str]]:
        names = dict(zip(self._written_names, unique_names(list(self._written_names.values())), strict=True))
        return words_by_position(self.options.na, names)

    def _patterns(self, data: pl.DataFrame, numberless: Collection[str] = ()) -> TablePatterns:
        cells = without_values(data, self._missing_words)
        return count_patterns(cells, pattern_for_all(self.options.na), self.parsed, numberless)

    def _type(self, batches: Sequence[Batch], usual_mark: str | None) -> Inferred:
        patterns = added_up(batch.patterns for batch in batches)
        written = {key: name for key, name in self._written_names.items() if name or patterns.get(key)}
        written = written or self._written_names
        names = dict(zip(written, unique_names(list(written.values())), strict=True))
        typing = type_columns(patterns, names, self.options.decimal, self.remembered, self.sep, usual_mark)
        missing = {key: words for key, words in self._missing_words.items() if key in typing.formats}
        layout = Layout(names, typing.formats, missing)
        for batch in batches:
            batch.frame = layout.frame(batch.data(), batch.tidy) if batch.is_kept else None
        new = [name for key, name in names.items() if name != written[key] and self.header.exists]
        findings = [Finding("column_names", columns=new)] if new else []
        spelling = self.header.remembered(self.options.header_row)
        spelling = replace(spelling, decimal=typing.decimal, decimals=typing.decimals)
        return Inferred(layout, typing.strays, spelling, findings + typing.findings)

    def _drop_totals(self, run: Sequence[Batch], everything: Sequence[Batch], inferred: Inferred) -> dict[int, str]:
        """Their labels by line."""
        if not inferred.layout.formats and not inferred.strays:
            return {}

        def sum_others() -> np.ndarray:
            others = (inferred.numbers(batch) for batch in everything if batch not in run)
            return np.sum([[numbers.sum().row(0), numbers.count().row(0)] for numbers in others], axis=0)

        blocks = [batch.data() for batch in run]
        numbers = pl.concat(map(inferred.numbers, run), rechunk=False)
        lines = np.concatenate([block[LINE].to_numpy() for block in blocks])
        labelled: dict[str, dict[int, str]] = {}
        for key, labels in (item for batch in run for item in batch.labels.items()):
            rows = np.searchsorted(lines, list(labels)).tolist()
            labelled.setdefault(key, {}).update(zip(rows, labels.values(), strict=True))
        place = Place(run[0] is everything[0], run[-1] is everything[-1], sum_others)
        found = find_totals(numbers, list(labelled.values()), find_unnamed(blocks), place)
        dropped = pl.Series(lines[list(found)])
        for batch, block in zip(run, blocks, strict=True):
            if (data := without_lines(block, dropped)).height < block.height:
                batch.dropped = pl.concat([batch.dropped, block[LINE].filter(block[LINE].is_in(dropped.implode()))])
                batch.rows, batch.patterns = data.height, self._patterns(data)
        return dict(zip(dropped, found.values(), strict=True))


def _searched(batches: Sequence[Batch]) -> list[Sequence[Batch]]:
    """A table that is not in memory is searched for totals at its ends and around suspicious labels."""
    if batches[0].is_kept:
        return [batches]
    return [*([each] for each in batches[:-2] if each.labels or each is batches[0]), batches[-2:]]


def without_lines(block: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    return block.filter(~block[LINE].is_in(lines.implode())) if len(lines) else block
