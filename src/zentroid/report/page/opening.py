"""The first screen, which prints on one page. Each part can be rendered alone."""

import math
from collections.abc import Iterator

from zentroid.analysis.profile.records import Outcome
from zentroid.analysis.result import Group
from zentroid.analysis.stability.verdict import DOUBTFUL
from zentroid.report import summary
from zentroid.report.findings import alerts
from zentroid.report.labels import capitalised, clipped
from zentroid.report.page import pictures, profiles
from zentroid.report.page.blocks import Block, Callout, Cell, Figures, Heading, Notes, Row, Table, Title, Words
from zentroid.report.subject import Subject
from zentroid.report.verdict import verdict as worded_verdict

MOST_GROUPS = profiles.MOST_ACROSS
_OUTCOMES_BESIDE = 2  # the groups; further ones stand above the profile
_LINES = 22  # of tables, that the page has room for
_FIGURE_LINES = 11


def headline(subject: Subject) -> Iterator[Block]:
    yield Title(summary.headline(subject))
    if sentences := summary.lead(subject):
        yield Words(" ".join(sentences), "lead")


def groups(subject: Subject, most: int = MOST_GROUPS) -> Iterator[Block]:
    """Their names and sizes, with the first outcomes."""
    result, language, _ = subject.result, subject.language, subject.language.gettext
    beside, shown = summary.leading_outcomes(subject)[:_OUTCOMES_BESIDE], subject.leading_groups(most)
    head: list[Cell | str] = [_("Group"), capitalised(subject.units)]
    head.append(Cell(_("Share"), _("by weight") if result.options.weights else ""))
    total: list[Cell | str] = [_("All"), language.number(subject.grouped), ""]
    rows, largest = [], max(subject.shares.values())
    for outcome in beside:
        head += _outcome_heads(subject, outcome)
        total += [
            Cell(subject.figure(outcome.measure, outcome.measure.overall), " "),
            *[""] * summary.adds_up(subject, outcome),
        ]
    for group in shown:
        share = subject.shares[group.number]
        cells: list[Cell | str] = [
            Cell(subject.names[group.number], " · ".join(_remarks(subject, group)), group.number),
            language.number(group.rows),
            Cell(language.percent(share), bar=share / largest, tint=group.number),
        ]
        rows.append(Row([*cells, *(cell for o in beside for cell in _outcome_cells(subject, o, group.number))]))
    for name, numbers, count in _without_a_line(subject, shown):
        share = sum(subject.shares[number] for number in numbers)
        rows.append(Row([name, language.number(count), language.percent(share), *[""] * (len(head) - 3)], "total"))
    note = _("The small figures and the thin lines give the 95% interval.") if beside else ""
    yield Table(head, [*rows, Row(total, "total")], note, "groups stacked")


def verdict(subject: Subject) -> Iterator[Block]:
    """With the cautions that nobody should miss."""
    yield Callout(*worded_verdict(subject), subject.result.verdict)
    untold = [finding for finding in subject.result.findings if finding.code != "partly_separated"]  # it is the verdict
    if notes := alerts(untold, subject.language):
        yield Notes(notes, "alert")


def outcomes(subject: Subject) -> Iterator[Block]:
    """Those that have no room beside the groups, and every level of a category."""
    beside = summary.leading_outcomes(subject)[:_OUTCOMES_BESIDE]
    levels = [outcome.measure.column for outcome in subject.result.outcomes]
    further = [
        o
        for o in subject.result.outcomes
        if levels.count(o.measure.column) > 2 or o in summary.leading_outcomes(subject)
    ]
    if further := [outcome for outcome in further if outcome not in beside or levels.count(outcome.measure.column) > 2]:
        yield profiles.outcome_table(subject, further)


def exhibit(subject: Subject) -> Iterator[Block]:
    """What the groups are like, in the form that suits the columns."""
    result, _ = subject.result, subject.language.gettext
    figure = pictures.leading_figure(subject)
    if figure != "curves":
        yield Heading(_("What sets the groups apart") if result.k > 1 else _("The table as a whole"))
        yield profiles.leading_table(subject, max(_room(subject) - _FIGURE_LINES * has_figure(subject), 5))
    if has_figure(subject):
        yield Figures(pictures.figures(subject, figure))


def has_figure(subject: Subject) -> bool:
    """Whether the exhibit has the leading figure, which otherwise opens the pictures."""
    figure, needed = (
        pictures.leading_figure(subject),
        len(subject.result.columns) + len(summary.telling_descriptors(subject)[:2]),
    )
    fits = needed + _FIGURE_LINES + 2 <= _room(subject) and len(subject.result.picture.keys) <= 80
    return figure == "curves" or (fits and (figure == "members" or len(subject.result.columns) <= 2))


def _room(subject: Subject) -> int:
    """The lines that are left for the exhibit."""
    result = subject.result
    further = max(len(result.outcomes) - _OUTCOMES_BESIDE, 0)
    warnings = sum(len(str(note)) // 150 + 1 for note in alerts(result.findings, subject.language))
    line = 1.5 if result.groups[0].members or max(map(len, subject.names.values())) > 45 else 1.1
    return round(_LINES - line * min(result.k, MOST_GROUPS) - further - 2 * bool(further) - warnings)


def _remarks(subject: Subject, group: Group) -> Iterator[str]:
    _ = subject.language.gettext
    if group.members:
        yield _("such as {members}", members=[clipped(key, 32) for key in group.typical])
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
    yield Cell(label, detail if measure.level else ", ".join(filter(None, [_("mean"), detail])))
    if summary.adds_up(subject, outcome):
        yield Cell(_("Share of"), _("all cases") if measure.level else _("the total"))


def _outcome_cells(subject: Subject, outcome: Outcome, number: int) -> Iterator[Cell]:
    measure, (low, high) = outcome.measure, outcome.intervals[number]
    value, top = measure.values[number], max(filter(math.isfinite, measure.values.values()), default=0) * 1.15
    cell = Cell(subject.figure(measure, value), profiles.interval(subject, outcome, number) or " ", strong=True)
    if top > 0 and math.isfinite(low) and not any(value < 0 for value in measure.values.values()):
        cell = Cell(
            cell.text,
            cell.detail,
            bar=value / top,
            whisker=(max(low / top, 0), min(high / top, 1)),
            tint=number,
            strong=True,
        )
    yield cell
    if summary.adds_up(subject, outcome):
        yield Cell(subject.language.percent(outcome.shares[number]))
