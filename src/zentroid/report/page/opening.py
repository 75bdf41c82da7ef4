"""The first screen, which prints on one page. Each part can be rendered alone."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from zentroid.analysis.profile.records import Outcome
from zentroid.analysis.result import Group
from zentroid.methods.bootstrap import DOUBTFUL
from zentroid.report import summary
from zentroid.report.findings import Note, alerts
from zentroid.report.labels import capitalised, clipped, joined
from zentroid.report.page import pictures, profiles
from zentroid.report.page.blocks import Block, Callout, Cell, Figures, Heading, Notes, Row, Table, Title, Words
from zentroid.report.plots.rows import FEW_NAMED
from zentroid.report.subject import Subject
from zentroid.report.verdict import verdict as worded_verdict

MOST_GROUPS = profiles.MOST_ACROSS
_OUTCOMES_BESIDE = 2  # the groups; further ones get a table of their own
_LINES = 42.5  # of a table, that an A4 page has room for
_FIXED_LINES = 15  # that headings, verdict and notes take
_FIGURE_LINES = 15.5
_FEWEST_LINES = 5  # that make an exhibit
_FEWEST_GROUPS = 6  # that are listed, however little room is left
_CHARACTERS = 90  # of a line of text


def headline(subject: Subject) -> Iterator[Block]:
    yield Title(summary.headline(subject))
    if sentences := summary.lead(subject):
        yield Words(" ".join(sentences), "lead")


def groups(subject: Subject, most: int | None = None) -> Iterator[Block]:
    """Their names and sizes, with the first outcomes. By default, as many groups as the page has room for."""
    result, language, _ = subject.result, subject.language, subject.language.gettext
    beside = summary.leading_outcomes(subject)[:_OUTCOMES_BESIDE]
    shown = subject.leading_groups(most or _listed(subject))
    head: list[Cell | str] = [_("Group"), capitalised(subject.units)]
    head.append(Cell(_("Share"), _("by weight") if result.options.weights else "", style="barred"))
    total: list[Cell | str] = [_("All"), language.number(subject.grouped), ""]
    for outcome in beside:
        head += _outcome_heads(subject, outcome)
        total.append(Cell(subject.figure(outcome.measure, outcome.measure.overall), style="opens"))
        total += [""] * summary.adds_up(subject, outcome)
    rows = [_line(subject, group, beside) for group in shown]
    for name, numbers, count in _without_a_line(subject, shown):
        share = Cell(language.percent(sum(subject.shares[number] for number in numbers)), style="barred")
        rows.append(Row([name, language.number(count), share, *[""] * (len(head) - 3)], "total"))
    note = _("The small figures and the thin lines give the 95% interval.") if beside else ""
    yield Table(head, [*rows, Row(total, "total")], note, "groups stacked " + ("plain", "", "crowded")[len(beside)])


def verdict(subject: Subject) -> Iterator[Block]:
    """With the cautions that nobody should miss."""
    yield Callout(*worded_verdict(subject), subject.result.verdict)
    if notes := _alerts(subject):
        yield Notes(notes, "alert")


def outcomes(subject: Subject) -> Iterator[Block]:
    """Those that have no room beside the groups, and every level of a category."""
    if further := _further_outcomes(subject):
        yield profiles.outcome_table(subject, further)


def exhibit(subject: Subject) -> Iterator[Block]:
    """What the groups are like, in the form that suits the columns."""
    result, _ = subject.result, subject.language.gettext
    figure = pictures.leading_figure(subject)
    if figure != "curves" and _room(subject) >= _FEWEST_LINES:
        yield Heading(_("What sets the groups apart") if result.k > 1 else _("The table as a whole"))
        yield profiles.leading_table(subject, _room(subject) - _FIGURE_LINES * has_figure(subject))
    if has_figure(subject):
        yield Figures(pictures.figures(subject, *["data"] * (figure == "scatter"), figure))


def has_figure(subject: Subject) -> bool:
    """Whether the exhibit has the leading figure, which otherwise opens the pictures."""
    result, figure = subject.result, pictures.leading_figure(subject)
    fits = len(result.columns) + _FIGURE_LINES <= _room(subject) and len(result.picture.keys) <= FEW_NAMED
    is_plain = len(result.columns) <= 2 and not result.preparation.nominal
    return figure == "curves" or (fits and (figure == "members" or is_plain))


def _further_outcomes(subject: Subject) -> list[Outcome]:
    leading, levels = summary.leading_outcomes(subject), Counter(o.measure.column for o in subject.result.outcomes)
    return [o for o in subject.result.outcomes if levels[o.measure.column] > 2 or o in leading[_OUTCOMES_BESIDE:]]


def _listed(subject: Subject) -> int:
    needed = -4 + _FIGURE_LINES * bool(subject.result.curves)  # without a table, the lines of its head are free
    return next((n for n in range(MOST_GROUPS, _FEWEST_GROUPS, -1) if _room(subject, n) >= needed), _FEWEST_GROUPS)


def _room(subject: Subject, listed: int | None = None) -> float:
    """The lines that are left for the exhibit on paper, roughly, after so many groups."""
    listed = listed or _listed(subject)
    beside = min(len(summary.leading_outcomes(subject)), _OUTCOMES_BESIDE)
    lines = _FIXED_LINES + len(" ".join(summary.lead(subject))) // _CHARACTERS + 1.5 * bool(beside)
    for group in subject.leading_groups(listed):
        texts = [subject.names[group.number], " · ".join(_remarks(subject, group))]
        wrapped = sum(math.ceil(len(text) / (_CHARACTERS * (0.65, 0.4, 0.28)[beside])) for text in texts)
        lines += 0.6 + 0.65 * max(wrapped, 2 * bool(beside))
    lines += 1.2 * (bool(subject.result.noise) + (subject.result.k > listed))
    if further := _further_outcomes(subject):
        lines += 2 + 1.5 * min(len(further), profiles.MOST_OUTCOMES)
    return _LINES - lines - sum(1.5 + 0.8 * len(str(note)) / _CHARACTERS for note in _alerts(subject))


def _alerts(subject: Subject) -> list[Note]:
    untold = [finding for finding in subject.result.findings if finding.code != "partly_separated"]  # it is the verdict
    return alerts(untold, subject.language)


def _line(subject: Subject, group: Group, beside: list[Outcome]) -> Row:
    number, share, language = group.number, subject.shares[group.number], subject.language
    cells: list[Cell | str] = [
        Cell(subject.names[number], " · ".join(_remarks(subject, group)), number),
        language.number(group.rows),
        Cell(language.percent(share), bar=share / max(subject.shares.values()), tint=number, style="barred"),
    ]
    return Row([*cells, *(cell for outcome in beside for cell in _outcome_cells(subject, outcome, number))])


def _remarks(subject: Subject, group: Group) -> Iterator[str]:
    _ = subject.language.gettext
    if group.members:
        yield _("such as {members}", members=joined([clipped(key, 32) for key in group.typical]))
    if group.new:
        yield _("new")
    if round(group.stability, 2) < DOUBTFUL and subject.result.verdict != "arbitrary":
        yield _("not stable in resamples")


def _without_a_line(subject: Subject, shown: list[Group]) -> Iterator[tuple[Cell, list[int], int]]:
    """The smaller groups and the noise: a name, their numbers and their rows."""
    result, language = subject.result, subject.language
    if rest := [group for group in result.groups if group.number not in {each.number for each in shown}]:
        name = language.ngettext("one smaller group, see below", "{count} smaller groups, see below", len(rest))
        yield Cell(name), [group.number for group in rest], sum(group.rows for group in rest)
    if result.noise:
        yield Cell(language.gettext("noise"), group=0), [0], result.noise


def _outcome_heads(subject: Subject, outcome: Outcome) -> Iterator[Cell]:
    measure, _ = outcome.measure, subject.language.gettext
    label, detail = clipped(subject.labels[measure.column].short, 40), subject.detail(measure)
    yield Cell(label, detail if measure.level else ", ".join(filter(None, [_("mean"), detail])), style="opens")
    if summary.adds_up(subject, outcome):
        yield Cell(_("Share"), _("of all cases") if measure.level else _("of the total"))


def _outcome_cells(subject: Subject, outcome: Outcome, number: int) -> Iterator[Cell]:
    measure, (low, high) = outcome.measure, outcome.intervals[number]
    value, interval = measure.values[number], profiles.interval(subject, outcome, number)
    cell = Cell(subject.figure(measure, value), interval, strong=True, style="opens")
    top = 1.15 * max(filter(math.isfinite, measure.values.values()), default=0)
    if top > 0 and math.isfinite(low) and not any(value < 0 for value in measure.values.values()):
        cell = replace(cell, bar=value / top, whisker=(max(low / top, 0), min(high / top, 1)), tint=number)
    yield cell
    if summary.adds_up(subject, outcome):
        yield Cell(subject.language.percent(outcome.shares[number]))
