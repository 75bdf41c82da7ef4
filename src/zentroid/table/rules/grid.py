"""From blocks of cells below a header to typed data rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from zentroid.findings import Finding
from zentroid.table.options import ReadOptions
from zentroid.table.rules.census import CODE, LINE, TEXT, Census, Parsed, added_up, take_census
from zentroid.table.rules.columns import excerpt, type_columns
from zentroid.table.rules.formats import NumberFormat, Stray
from zentroid.table.rules.header import Header, tidy, unique_names
from zentroid.table.rules.notes import without_notes
from zentroid.table.rules.spelling import NATIVE, missing_pattern
from zentroid.table.rules.totals import Place, find_bare, find_labels, find_totals

_LISTED = 20  # lines in a finding
_SUMMED = 64  # columns that suffice to tell a total


@dataclass(frozen=True)
class Layout:
    """How any block of the table becomes a frame."""

    names: dict[str, str]  # by position, of the columns that are kept
    formats: dict[str, NumberFormat]
    na: Sequence[str] | None = None

    def frame(self, block: pl.DataFrame) -> pl.DataFrame:
        frame = block[list(self.names)]
        if changes := [change for column in frame if (change := self._change(column)) is not None]:
            frame = frame.with_columns(changes)
        frame.columns = list(self.names.values())
        return frame

    def _change(self, column: pl.Series) -> pl.Expr | None:
        key, dtype, form = column.name, column.dtype, self.formats.get(column.name)
        if form is not None:
            return None if dtype == form.dtype else form.parse(pl.col(key), dtype).alias(key)
        if dtype != pl.String:
            return pl.col(key).cast(pl.String) if dtype.is_numeric() else None
        text = pl.col(key)
        if column.str.contains(f"^[\\s{NATIVE}]|[\\p{{M}}]|\\s$").any():
            text = text.str.strip_prefix(NATIVE).str.strip_chars().str.normalize("NFC")
        return pl.when(~text.is_in(self.na)).then(text) if self.na else text


@dataclass(eq=False)
class Stretch:
    """A block of the table, and what is known of it."""

    load: Callable[[], pl.DataFrame]
    is_kept: bool
    rows: int
    census: Census
    notes: list[int]
    labels: dict[str, dict[int, str]]  # that a total might have, by column and line
    dropped: pl.Series  # lines that hold no data
    frame: pl.DataFrame | None = None  # its typed data rows, if it is kept

    def data(self) -> pl.DataFrame:
        return without_lines(self.load(), self.dropped)


@dataclass(frozen=True)
class Reading:
    layout: Layout
    strays: dict[str, Stray]
    decimal: str | None
    findings: list[Finding]

    def numbers(self, stretch: Stretch) -> pl.DataFrame:
        """The columns by which a total is told. Its label may have made one of them a stray."""
        layout, strays = self.layout, self.strays
        names = [name for key, name in layout.names.items() if key in layout.formats or name in strays][:_SUMMED]
        frame = layout.frame(stretch.data()) if stretch.frame is None else stretch.frame
        return pl.DataFrame(
            {name: strays[name].numbers(frame[name]) if name in strays else frame[name] for name in names}
        )


@dataclass(frozen=True)
class Survey:
    """Sees every block once, and then decides for all of them."""

    header: Header
    options: ReadOptions
    sep: str | None = None
    parsed: Parsed = field(default_factory=Parsed)

    def inspect(self, block: pl.DataFrame, is_last: bool, reload: Callable[[], pl.DataFrame] | None = None) -> Stretch:
        """A block that can be loaded again is not kept."""
        data, notes = without_notes(block, self.header, missing_pattern(self.options.na), is_last)
        lines = block[LINE]
        dropped = lines.clear() if data.height == block.height else lines.filter(~lines.is_in(data[LINE].implode()))
        census = self._census(data)
        labels = find_labels(data, [key for key, spellings in census.items() if spellings.keys() & {TEXT, CODE}])
        return Stretch(reload or (lambda: data), reload is None, data.height, census, notes, labels, dropped)

    def conclude(self, stretches: Sequence[Stretch]) -> Reading:
        """Totals are found among numbers, but must not sway how those are read: so the columns are typed again."""
        reading = self._type(stretches, self.options.decimal)
        totals: dict[int, str] = {}
        for run in _searched(stretches):
            totals |= self._drop_totals(run, stretches, reading)
        if totals:
            reading = self._type(stretches, reading.decimal)
        findings = list(self.header.findings)
        if notes := self.header.notes + [line for stretch in stretches for line in stretch.notes]:
            findings.append(Finding("note_rows", count=len(notes), lines=notes[:_LISTED]))
        if totals:
            labels = [excerpt(label) for label in dict.fromkeys(totals.values()) if label][:_LISTED]
            findings.append(Finding("total_rows", count=len(totals), lines=list(totals)[:_LISTED], labels=labels))
        return replace(reading, findings=findings + reading.findings)

    def _census(self, data: pl.DataFrame) -> Census:
        return take_census(data, missing_pattern(self.options.na), self.parsed)

    def _type(self, stretches: Sequence[Stretch], usual_mark: str | None) -> Reading:
        census = added_up(stretch.census for stretch in stretches)
        written = {str(j): tidy(cell) for j, cell in enumerate(self.header.cells)}
        written = {key: name for key, name in written.items() if name or census.get(key)} or written
        names = dict(zip(written, unique_names(list(written.values())), strict=True))
        typing = type_columns(census, names, self.options.decimal, usual_mark, self.sep)
        layout = Layout(names, typing.formats, self.options.na)
        for stretch in stretches:
            stretch.frame = layout.frame(stretch.data()) if stretch.is_kept else None
        new = [name for key, name in names.items() if name != written[key] and self.header.exists]
        findings = [Finding("column_names", columns=new)] if new else []
        return Reading(layout, typing.strays, typing.decimal, findings + typing.findings)

    def _drop_totals(self, run: Sequence[Stretch], everything: Sequence[Stretch], reading: Reading) -> dict[int, str]:
        """Their labels by line."""
        if not reading.layout.formats and not reading.strays:
            return {}

        def sum_others() -> np.ndarray:
            others = (reading.numbers(stretch) for stretch in everything if stretch not in run)
            return np.sum([[numbers.sum().row(0), numbers.count().row(0)] for numbers in others], axis=0)

        blocks = [stretch.data() for stretch in run]
        numbers = pl.concat(map(reading.numbers, run), rechunk=False)
        lines = np.concatenate([block[LINE].to_numpy() for block in blocks])
        labelled: dict[str, dict[int, str]] = {}
        for key, labels in (item for stretch in run for item in stretch.labels.items()):
            rows = np.searchsorted(lines, list(labels)).tolist()
            labelled.setdefault(key, {}).update(zip(rows, labels.values(), strict=True))
        place = Place(run[0] is everything[0], run[-1] is everything[-1], sum_others)
        found = find_totals(numbers, list(labelled.values()), find_bare(blocks), place)
        dropped = pl.Series(lines[list(found)])
        for stretch, block in zip(run, blocks, strict=True):
            if (data := without_lines(block, dropped)).height < block.height:
                stretch.dropped = pl.concat([stretch.dropped, block[LINE].filter(block[LINE].is_in(dropped.implode()))])
                stretch.rows, stretch.census = data.height, self._census(data)
        return dict(zip(dropped, found.values(), strict=True))


def _searched(stretches: Sequence[Stretch]) -> list[Sequence[Stretch]]:
    """A table that is not in memory is searched for totals at its ends and around suspicious labels."""
    if stretches[0].is_kept:
        return [stretches]
    return [*([each] for each in stretches[:-2] if each.labels or each is stretches[0]), stretches[-2:]]


def without_lines(block: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    return block.filter(~block[LINE].is_in(lines.implode())) if len(lines) else block
