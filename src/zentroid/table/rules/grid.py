"""From blocks of cells below a header to typed data rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.table.options import ReadOptions
from zentroid.table.rules.census import LINE, Census, added_up, take_census
from zentroid.table.rules.columns import NumberFormat, Stray, Typing, excerpt, type_columns
from zentroid.table.rules.header import Header, tidy, unique_names
from zentroid.table.rules.notes import without_notes
from zentroid.table.rules.spelling import NATIVE, missing_pattern
from zentroid.table.rules.totals import find_suspects, find_totals

_LISTED = 20  # lines in a finding


@dataclass(frozen=True)
class Layout:
    """How any block of the table becomes a frame."""

    names: dict[str, str]  # by position, of the columns that are kept
    formats: dict[str, NumberFormat]
    na: Sequence[str] | None

    def frame(self, block: pl.DataFrame) -> pl.DataFrame:
        schema = block.schema
        return block.select(self._column(key, schema[key]).alias(name) for key, name in self.names.items())

    def _column(self, key: str, dtype: pl.DataType) -> pl.Expr:
        cells = pl.col(key)
        if key in self.formats:
            return self.formats[key].parse(cells, dtype)
        if dtype != pl.String and not dtype.is_numeric():
            return cells
        text = cells.cast(pl.String).str.strip_prefix(NATIVE).str.strip_chars().str.normalize("NFC")
        return pl.when(~text.is_in(self.na)).then(text) if self.na else text


@dataclass
class Stretch:
    """A block of the table, and what is known of it."""

    load: Callable[[], pl.DataFrame]
    rows: int
    census: Census
    dropped: pl.Series  # lines that hold no data
    is_suspect: bool  # of holding totals

    def data(self) -> pl.DataFrame:
        return without_lines(self.load(), self.dropped)


@dataclass(frozen=True)
class Reading:
    layout: Layout
    stretches: list[Stretch]
    strays: dict[str, Stray]
    decimal: str | None
    findings: list[Finding]


@dataclass
class Survey:
    """Sees every block once, in order, and then decides for all of them."""

    header: Header
    options: ReadOptions
    sep: str | None = None
    marks: Mapping[str, str] = field(default_factory=dict)  # of the columns that arrive as floats
    _stretches: list[Stretch] = field(default_factory=list)
    _notes: list[int] = field(default_factory=list)
    _kept: bool = True

    def add(self, block: pl.DataFrame, is_last: bool, reload: Callable[[], pl.DataFrame] | None = None) -> None:
        """A block that can be loaded again is not kept."""
        data, notes = without_notes(block, self.header, missing_pattern(self.options.na), is_last)
        dropped = (
            block[LINE].clear()
            if data.height == block.height
            else block[LINE].filter(~block[LINE].is_in(data[LINE].implode()))
        )
        suspect = reload is not None and (not self._stretches or is_last or bool(find_suspects(data).labelled))
        self._stretches.append(Stretch(reload or (lambda: data), data.height, self._census(data), dropped, suspect))
        self._notes += notes
        self._kept = reload is None

    def conclude(self) -> Reading:
        census = added_up(stretch.census for stretch in self._stretches)
        written = {str(j): tidy(cell) for j, cell in enumerate(self.header.cells)}
        others = (
            {
                name
                for name, dtype in self._stretches[0].load().schema.items()
                if dtype.is_temporal() or dtype == pl.Boolean
            }
            if self._kept
            else set()
        )
        written = {key: name for key, name in written.items() if name or census.get(key) or key in others}
        names = dict(zip(written, unique_names(list(written.values())), strict=True))
        spelt = {key: name for key, name in names.items() if key not in others}
        typing = type_columns(census, spelt, self.options.decimal, self.sep)
        if totals := self._drop_totals(typing):
            census = added_up(stretch.census for stretch in self._stretches)
            typing = type_columns(census, spelt, self.options.decimal, self.sep, earlier=typing)

        findings = list(self.header.findings)
        if self.header.exists and (new := [name for key, name in names.items() if name != written[key]]):
            findings.append(Finding("column_names", columns=new))
        if notes := self.header.notes + self._notes:
            findings.append(Finding("note_rows", count=len(notes), lines=notes[:_LISTED]))
        if totals:
            labels = [excerpt(label) for label in dict.fromkeys(totals.values()) if label][:_LISTED]
            findings.append(Finding("total_rows", count=len(totals), lines=list(totals)[:_LISTED], labels=labels))
        formats = {key: form for key, form in typing.formats.items() if key not in typing.errors}
        strays = {names[key]: Stray(error, typing.formats[key]) for key, error in typing.errors.items()}
        layout = Layout(names, formats, self.options.na)
        return Reading(layout, self._stretches, strays, typing.decimal, findings + typing.findings)

    def _census(self, data: pl.DataFrame) -> Census:
        return take_census(data, missing_pattern(self.options.na), self.marks)

    def _drop_totals(self, typing: Typing) -> dict[int, str]:
        """Their labels by line. A table that is not in memory is searched block by block."""
        if not typing.formats:
            return {}
        numbers = Layout({key: key for key in typing.formats}, typing.formats, None)
        totals: dict[int, str] = {}
        for run in [self._stretches] if self._kept else [[each] for each in self._stretches if each.is_suspect]:
            blocks = [stretch.data() for stretch in run]
            cells = pl.concat(blocks, how="vertical_relaxed")
            found = find_totals(
                pl.concat([numbers.frame(block) for block in blocks]),
                find_suspects(cells),
                opens=run[0] is self._stretches[0],
                closes=run[-1] is self._stretches[-1],
            )
            lines = cells[LINE].gather(np.array(list(found), int))
            totals |= zip(lines, found.values(), strict=True)
            for stretch, block in zip(run, blocks, strict=True):
                if (data := without_lines(block, lines)).height < block.height:
                    stretch.dropped = pl.concat([stretch.dropped, lines])
                    stretch.rows, stretch.census = data.height, self._census(data)
        return totals


def without_lines(block: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    return block.filter(~block[LINE].is_in(lines.implode())) if len(lines) else block
