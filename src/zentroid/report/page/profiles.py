"""Tables with the groups across and the columns' measures down."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from zentroid.analysis.profile.records import Measure, Outcome, Profile
from zentroid.model.variables import Category, Rating
from zentroid.report.colours import MARKS, tint
from zentroid.report.labels import clipped
from zentroid.report.page.blocks import Block, Cell, Fold, Heading, Row, Table
from zentroid.report.subject import Subject
from zentroid.report.summary import most_unequal, telling_descriptors

MOST_ACROSS = 12
MOST_OUTCOMES = 8
_MOST_NAMED = 6  # groups whose names head their columns
_FEWEST_TELLING, _MOST_TELLING = 3, 12
_MOST_OTHERS = 4
_NAME_WIDTH = 34  # characters
_DISTINCTIVE = 0.4  # standard deviations
_MOST_LEVELS = 8
_LINES_OPEN, _MOST_LINES = 16, 160


def leading_table(subject: Subject, lines: float) -> Table:
    """The most telling measures of the clustered columns, and of a few others, in about so many lines."""
    result, _ = subject.result, subject.language.gettext

    def height(measures: Sequence[Measure]) -> float:
        return sum(
            0.35 + 0.65 * math.ceil(len(measure_cell(subject, measure).text) / (_NAME_WIDTH - _across(subject)))
            for measure in measures
        )

    others = [measure for profile in telling_descriptors(subject) for measure in _distinctive(profile)][:_MOST_OTHERS]
    most = _MOST_TELLING
    while height(measures := subject.leading_measures(most)) + height(others) + bool(others) > lines:
        if others and 3 * len(others) >= len(measures):
            others.pop()
        elif (most := min(most, len(measures)) - 1) < _FEWEST_TELLING:
            break
    rows = [Row([measure_cell(subject, measure), *_figures(subject, measure)]) for measure in measures]
    if others:
        rows.append(Row([Cell(_("Not used to form the groups"), span=_across(subject) + 2)], "aside"))
        rows += [Row([measure_cell(subject, measure), *_figures(subject, measure, marked=False)]) for measure in others]
    notes = [_("Coloured figures lie above the average, and grey ones below it.")] * (result.k > 1)
    notes += _scale_ends(subject, [*measures, *others])
    if (shown := len({measure.column for measure in measures})) < len(result.columns):
        notes.append(
            _("These are {shown} of {count} columns; profile.xlsx has all.", shown=shown, count=len(result.columns))
        )
    return Table(_head(subject, named=True), rows, " ".join(notes), "profile")


def outcome_table(subject: Subject, outcomes: Sequence[Outcome]) -> Table:
    _, numbers = subject.language.gettext, [group.number for group in subject.leading_groups(MOST_ACROSS)]
    rows = []
    for outcome in outcomes[:MOST_OUTCOMES]:
        *cells, overall = _figures(subject, outcome.measure, marked=False)
        bounded = [
            Cell(c.text, interval(subject, outcome, n), shade=c.shade) for c, n in zip(cells, numbers, strict=True)
        ]
        rows.append(Row([measure_cell(subject, outcome.measure), *bounded, overall]))
    note = _rest(subject, len(outcomes) - MOST_OUTCOMES) if len(outcomes) > MOST_OUTCOMES else ""
    return Table([_("Further outcomes"), *_head(subject)[1:]], rows, note, "profile")


def interval(subject: Subject, outcome: Outcome, number: int) -> str:
    if not all(map(math.isfinite, outcome.intervals[number])):
        return ""
    return subject.language.between(*(subject.figure(outcome.measure, end) for end in outcome.intervals[number]))


def side_by_side(subject: Subject) -> Iterator[Block]:
    """Every column: the others, as far as they are news, and folded away the clustered ones."""
    result, language, _ = subject.result, subject.language, subject.language.gettext
    others = sorted((p for p in result.descriptors if p.like is None), key=lambda profile: -profile.strength)
    if others and result.k > 1:
        note = _(
            "▲ and ▼ mark a group that lies above or below the other rows by more than chance. "
            "The link to the groups runs from 0 (none) to 1 (complete)."
        )
        first = _within(subject, [profile for profile in others if profile.strength >= 0.1], _LINES_OPEN)
        if first:
            yield Heading(_("How the groups differ in columns that were not clustered"))
            yield _table(subject, first, note)
        if rest := others[len(first) :]:
            title = language.ngettext(
                "One column that was not clustered", "{count} columns that were not clustered", len(rest)
            )
            if first:
                title = language.ngettext(
                    "One more column that was not clustered", "{count} more columns that were not clustered", len(rest)
                )
            yield Fold(title, [_table(subject, rest, "" if first else note)])
    clustered = sorted(result.profiles.values(), key=lambda profile: -profile.strength)
    title = language.ngettext("The clustered column", "All {count} clustered columns, strongest first", len(clustered))
    yield Fold(title, [_table(subject, clustered, " ".join(_scale_ends(subject, [p.measures[0] for p in clustered])))])


def _table(subject: Subject, profiles: Sequence[Profile], note: str) -> Table:
    language, _ = subject.language, subject.language.gettext
    shown, rows = _within(subject, profiles, _MOST_LINES), []
    for profile in shown:
        measures, strength = subject.leading_levels(profile, _MOST_LEVELS), Cell(language.number(profile.strength, 2))
        alike = [
            subject.labels[other.column].short for other in subject.result.descriptors if other.like == profile.column
        ]
        remark = _("nearly the same: {columns}", columns=alike) if alike else ""
        label = subject.labels[profile.column].text
        if not isinstance(profile.variable, Category):
            name = Cell(label, " · ".join(filter(None, [subject.detail(measures[0]), remark])))
            rows.append(Row([name, *_figures(subject, measures[0]), strength]))
            continue
        rows.append(Row([Cell(label, remark, span=_across(subject) + 2), strength], "part"))
        rows += [Row([subject.level(measure), *_figures(subject, measure), ""], "level") for measure in measures]
        if hidden := len(profile.measures) - len(measures):
            rows.append(Row([Cell("", _rest(subject, hidden), span=_across(subject) + 3)], "level"))
    notes = [note, _rest(subject, len(profiles) - len(shown)) if len(shown) < len(profiles) else ""]
    if subject.result.k > MOST_ACROSS:
        notes.append(
            _(
                "Only the {shown} largest groups are shown; profile.xlsx has all {k}.",
                shown=MOST_ACROSS,
                k=subject.result.k,
            )
        )
    return Table([*_head(subject), _("Link")], rows, " ".join(filter(None, notes)), "profile trimmed")


def _distinctive(profile: Profile) -> list[Measure]:
    """Of a category, the level that each group has most in excess, where that is much."""
    if len(profile.headlines) <= 2:
        return [most_unequal(profile)]
    best = [(max(profile.headlines, key=lambda m: m.effects[number]), number) for number in profile.bases]
    levels = {
        m.level
        for m, number in best
        if m.marks[number] and m.effects[number] >= _DISTINCTIVE and m.values[number] >= 0.2
    }
    return [measure for measure in profile.headlines if measure.level in levels]


def _within(subject: Subject, profiles: Sequence[Profile], lines: int) -> list[Profile]:
    """As many as have room, and at least one."""
    taken: list[Profile] = []
    for profile in profiles:
        lines -= min(len(profile.headlines), _MOST_LEVELS) + isinstance(profile.variable, Category)
        if lines < 0 and taken:
            break
        taken.append(profile)
    return taken


def _head(subject: Subject, named: bool = False) -> list[Cell | str]:
    names = subject.names if named and 1 < subject.result.k <= _MOST_NAMED else {}
    room = 260 // subject.result.k
    heads = [Cell("", clipped(names.get(g.number, ""), room), g.number) for g in subject.leading_groups(MOST_ACROSS)]
    return ["", *heads, subject.language.gettext("All")]


def _across(subject: Subject) -> int:
    return min(subject.result.k, MOST_ACROSS)


def measure_cell(subject: Subject, measure: Measure) -> Cell:
    """What opens the measure's line in a table."""
    label = subject.labels[measure.column].text
    if isinstance(subject.profiles[measure.column].variable, Category):
        return Cell(f"{label}: {subject.level(measure)}")
    return Cell(label, subject.detail(measure))


def _figures(subject: Subject, measure: Measure, marked: bool = True) -> list[Cell]:
    cells = []
    for number in (group.number for group in subject.leading_groups(MOST_ACROSS)):
        mark = MARKS[measure.marks.get(number, 0)] if marked else ""
        shade = tint(number, subject.lean(measure, number))
        cells.append(Cell(subject.figure(measure, measure.values[number]), shade=shade, mark=mark))
    return [*cells, Cell(subject.figure(measure, measure.overall))]


def _scale_ends(subject: Subject, measures: Sequence[Measure]) -> Iterator[str]:
    """What the means of worded ratings stand for, if they share a scale or two."""
    ratings = [v for m in measures if isinstance(v := subject.profiles[m.column].variable, Rating) and any(v.labels)]
    scales = Counter((v.levels[0], v.levels[-1], v.level_names[0], v.level_names[-1]) for v in ratings)
    for (low, high, first, last), count in scales.most_common(2):
        values = {"low": low, "high": high, "first": first, "last": last}
        if count == len(ratings):
            yield subject.language.gettext(
                "Worded answers count from {low} ({first:q}) to {high} ({last:q}).", **values
            )
        else:
            column = next(v.name for v in ratings if (v.level_names[0], v.level_names[-1]) == (first, last))
            yield subject.language.gettext(
                "Answers such as those to {column:q} count from {low} ({first:q}) to {high} ({last:q}).",
                column=subject.labels[column].short,
                **values,
            )


def _rest(subject: Subject, count: int) -> str:
    return subject.language.gettext("{count} more in profile.xlsx.", count=count)
