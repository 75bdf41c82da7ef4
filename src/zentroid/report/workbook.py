"""profile.xlsx: the groups across and every column down, with an index against the total, bases and marks.

Figures are numbers, so that they can be calculated with; the marks are part of their cells' number formats.
"""

import datetime
import math
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from typing import Any

import polars as pl

from zentroid.analysis.profile.records import Measure, Outcome, Profile
from zentroid.model.variables import Cycle, Rating
from zentroid.report import summary
from zentroid.report.colours import FAINT, INK, MARKS, MUTED, RULE, WHITE, colour, legible_on, tint
from zentroid.report.labels import capitalised, clipped, one_line
from zentroid.report.subject import Subject
from zentroid.report.verdict import verdict
from zentroid.table.writing.workbook import add_frame, write_text

_ALL, _FIRST = 2, 3  # the columns of the overall figures and of the first group
_HEAD = 3  # the row of the groups' names
_NAME_WIDTHS, _GROUP_WIDTH, _LEVEL_WIDTH = (28, 50), 16, 24  # characters
_SMALL = {"font_color": MUTED, "font_size": 9}


def workbook(subject: Subject, rows: pl.DataFrame | None = None) -> bytes:
    """`rows` become a second sheet."""
    import xlsxwriter

    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same result gives the same bytes
        _Sheet(book, subject).fill()
        if rows is not None:
            add_frame(book, subject.language.gettext("Rows"), rows)
    return file.getvalue()


class _Sheet:
    def __init__(self, book: Any, subject: Subject) -> None:
        self._book, self._subject, self._sheet = book, subject, book.add_worksheet(subject.language.gettext("Profile"))
        self._numbers = list(subject.names)
        self._indices = _FIRST + len(self._numbers) + 1  # the column of the first group's index
        self._last = self._indices + len(self._numbers) - 1
        self._formats: dict[tuple[Any, ...], Any] = {}
        self._row = _HEAD + 1
        longest = max(len(column) + len(subject.titles.get(column, "")) for column in subject.profiles)
        self._width = min(max(longest + 2, _NAME_WIDTHS[0]), _NAME_WIDTHS[1])

    def fill(self) -> None:
        subject, result, _ = self._subject, self._subject.result, self._subject.language.gettext
        self._head()
        sizes = {group.number: group.rows for group in result.groups}
        self._text(0, capitalised(subject.units), bold=True)
        self._line(_("number"), sizes, subject.grouped, "#,##0", bold=True)
        self._line(
            _("share, by weight") if result.options.weights else _("share"), subject.shares, 1 - subject.shares[0], "0%"
        )
        for title, profiles in (
            (_("Outcomes"), result.outcome_profiles),
            (_("Columns that formed the groups"), list(result.profiles.values())),
            (_("Other columns"), result.descriptors),
        ):
            if profiles:
                self._section(title, profiles)
        self._row += 1
        width = 1.15 * (self._width + _LEVEL_WIDTH + 12 + _GROUP_WIDTH * min(len(self._numbers), 4))
        for note in _notes(subject):
            self._sheet.merge_range(self._row, 0, self._row, _ALL + min(len(self._numbers), 4), "", self._format())
            self._sheet.set_row(self._row, 3 + 12 * math.ceil(len(note) / width))
            self._text(0, note, text_wrap=True, valign="top", **_SMALL)
            self._row += 1

    def _head(self) -> None:
        subject, sheet, _ = self._subject, self._sheet, self._subject.language.gettext
        source, dark = one_line(subject.result.source), {"bg_color": INK, "font_color": WHITE, "bold": True}
        write_text(
            sheet,
            0,
            0,
            summary.headline(subject) + f" ({source})" * bool(source),
            self._format(bold=True, font_size=14),
        )
        legend = _("Colour: above the average. Grey: below it. ▲ ▼: by more than chance.")
        write_text(sheet, 1, 0, legend, self._format(valign="top", **_SMALL))
        write_text(sheet, 2, _ALL, _("Means and percentages"), self._format(bold=True))
        write_text(sheet, 2, self._indices, _("Index (all = 100)"), self._format(bold=True))
        for place, title in enumerate([_("Column"), "", _("All")]):
            write_text(
                sheet, _HEAD, place, title, self._format(**dark, align="center" if place else "left", valign="top")
            )
        for place, (number, name) in enumerate(subject.names.items()):
            style = {"bg_color": colour(number), "font_color": legible_on(colour(number)), "bold": True}
            style |= {"align": "center", "valign": "top", "text_wrap": True, "left": 1, "left_color": WHITE}
            write_text(sheet, _HEAD, _FIRST + place, f"{number}\n{name}", self._format(**style))
            sheet.write_number(_HEAD, self._indices + place, number, self._format(**style))
        sheet.set_row(0, 22)
        sheet.set_row(1, 18)
        sheet.set_row(_HEAD, 14 * min(1 + math.ceil(max(map(len, subject.names.values())) / (_GROUP_WIDTH - 2)), 9))
        for first, last, width in (
            (0, 0, self._width),
            (1, 1, _LEVEL_WIDTH),
            (_ALL, _ALL, 12),
            (_FIRST, self._indices - 2, _GROUP_WIDTH),
            (self._indices - 1, self._indices - 1, 2),
            (self._indices, self._last, 7.5),
        ):
            sheet.set_column(first, last, width)
        sheet.freeze_panes(_HEAD + 1, _ALL)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.set_margins(0.5, 0.5, 0.5, 0.6)
        sheet.fit_to_pages(math.ceil(len(self._numbers) / 8), 0)
        sheet.repeat_rows(2, _HEAD)
        sheet.repeat_columns(0, 1)
        sheet.set_footer("&R&P / &N")

    def _section(self, title: str, profiles: Sequence[Profile]) -> None:
        """It opens with the base that most of its columns have; any other stands under its column."""
        _, bases = self._subject.language.gettext, max((p.bases for p in profiles), key=lambda own: sum(own.values()))
        self._row += 1
        band = {"bg_color": FAINT, "top": 1, "top_color": INK}
        for place in range(self._last + 1):
            self._sheet.write_blank(self._row, place, None, self._format(**band))
        self._text(0, title, bold=True, **band)
        self._line(_("base (rows)"), bases, sum(bases.values()), "#,##0", **band | _SMALL)
        for profile in profiles:
            self._profile(profile)
            if profile.bases != bases:
                self._line(_("base (rows)"), profile.bases, sum(profile.bases.values()), "#,##0", **_SMALL)

    def _profile(self, profile: Profile) -> None:
        subject, _ = self._subject, self._subject.language.gettext
        title, rule = subject.titles.get(profile.column), {"top": 1, "top_color": RULE}
        name = one_line(f"{profile.column}: {title}" if title and title != profile.column else profile.column)
        name = clipped(name, 400)
        self._text(0, name, bold=True, text_wrap=True, **rule)
        if len(name) > self._width:
            self._sheet.set_row(self._row, 3 + 13 * math.ceil(len(name) / self._width))
        outcomes = {
            o.measure.level: o
            for o in subject.result.outcomes
            if profile.role == "outcome" and o.measure.column == profile.column
        }
        for position, measure in enumerate(profile.measures):
            self._measure(profile, measure, **({} if position else rule))
            if measure.level in outcomes:
                self._outcome(outcomes[measure.level], self._pattern(profile, measure))

    def _measure(self, profile: Profile, measure: Measure, **style: Any) -> None:
        subject, pattern, row = self._subject, self._pattern(profile, measure), self._row
        label = subject.language.gettext("mean") if measure.level is None else subject.level(measure, 250)
        if measure.level is None and isinstance(profile.variable, Rating):
            label += f" ({subject.detail(measure)})"
        self._line(label, {}, measure.overall, pattern, **style)
        # An index needs a true zero, which neither a cycle, a year nor a column with negative means has.
        has_index = measure.overall > 0 and not any(value < 0 for value in measure.values.values())
        has_index &= not isinstance(profile.variable, Cycle) and subject.result.set_aside.get(profile.column) != "year"
        for place, number in enumerate(self._numbers):
            value, mark = measure.values[number], measure.marks.get(number, 0)
            shade = tint(number, subject.lean(measure, number))
            own = style | ({"bg_color": shade} if shade else {})
            self._number(row, _FIRST + place, value, pattern, mark, **own)
            if has_index:
                self._number(row, self._indices + place, 100 * value / measure.overall, "0", 0, **own)

    def _outcome(self, outcome: Outcome, pattern: str) -> None:
        _ = self._subject.language.gettext
        for end, label in enumerate([_("95% interval, from"), _("95% interval, to")]):
            self._line(label, {n: bounds[end] for n, bounds in outcome.intervals.items()}, math.nan, pattern, **_SMALL)
        if summary.adds_up(self._subject, outcome):
            self._line(
                _("share of all cases") if outcome.measure.level else _("share of the total"), outcome.shares, 1, "0%"
            )

    def _pattern(self, profile: Profile, measure: Measure) -> str:
        if measure.level is not None:
            return "0.0%" if profile.is_rare else "0%"
        if profile.column in self._subject.result.percentages:
            return "0.0%"
        if self._subject.result.set_aside.get(profile.column) == "year":
            return "0"
        decimals = 1 if isinstance(profile.variable, Rating) else profile.decimals
        if decimals > 9 or abs(measure.overall) >= 1e12:
            return "0.000E+00"
        return "#,##0" + ("." + "0" * decimals) * (decimals > 0)

    def _line(self, label: str, values: Mapping[int, float], overall: float, pattern: str, **style: Any) -> None:
        self._text(1, label, shrink=True, indent=1, **style)
        self._number(self._row, _ALL, overall, pattern, 0, **style)
        for place, number in enumerate(self._numbers if values else ()):
            self._number(self._row, _FIRST + place, values[number], pattern, 0, **style)
        self._row += 1

    def _number(self, row: int, column: int, value: float, pattern: str, mark: int, **style: Any) -> None:
        # "_▲" leaves as much room as a mark takes, so that the digits line up.
        after = f'" {MARKS[mark]}"' if mark else '" "_▲' if column < self._indices else "_0"
        shown = self._format(**style | {"num_format": pattern + after, "align": "right"})
        if math.isfinite(value):
            self._sheet.write_number(row, column, value, shown)
        else:
            self._sheet.write_blank(row, column, None, shown)

    def _text(self, column: int, text: str, **style: Any) -> None:
        write_text(self._sheet, self._row, column, text, self._format(**style))

    def _format(self, **style: Any) -> Any:
        if (key := tuple(style.items())) not in self._formats:
            self._formats[key] = self._book.add_format(
                {"font_name": "Arial", "font_size": 10, "valign": "vcenter"} | style
            )
        return self._formats[key]


def _notes(subject: Subject) -> Iterator[str]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    yield str(verdict(subject))
    yield _(
        "A mark means that the group differs from the other rows at the 5% level, corrected for the number of "
        "comparisons in its column. The columns that formed the groups have none, since the groups were made to "
        "differ in them."
    )
    yield _(
        "The index is the group’s figure as a percentage of that of all rows. The base counts the rows with a value."
    )
    if subject.assigned:
        yield summary.assigned_later(subject)
    if result.options.weights is not None:
        yield _("Rows were weighted by {column:q}.", column=result.options.weights)
    if result.ungrouped:
        yield language.ngettext(
            "One row has no group and is left out.", "{count} rows have no group and are left out.", result.ungrouped
        )
    if any(finding.code == "streamed" for finding in result.findings) and result.descriptors:
        yield _("The other columns are described on a sample of the rows, as their bases show.")
    if left := [column for column in result.set_aside if column not in subject.profiles]:
        yield _(
            "Left out, since they hold identifiers, dates, free text, weights or a single value: {columns}.",
            columns=language.listed(map(language.quoted, left), 40),
        )
