"""A portrait of each group."""

from collections.abc import Iterator
from dataclasses import replace

from zentroid.analysis.profile.records import Condition, Measure, Rule
from zentroid.analysis.result import Group
from zentroid.model.variables import OTHER, Category, Cycle, Flag
from zentroid.report.labels import clipped, joined
from zentroid.report.page.blocks import Block, Card, Cell, Facts, Fold, Listing, Row, Table, Words
from zentroid.report.page.profiles import measure_cell
from zentroid.report.subject import Subject
from zentroid.report.summary import assigned_later, telling_descriptors

_OPEN_CARDS, _MOST_CARDS = 8, 60
_MEMBERS_OPEN = 30
_MOST_LINES = 5
_USEFUL = 0.6  # a rule's precision
_NOTABLE = 0.3  # standard deviations


def portraits(subject: Subject) -> Iterator[Block]:
    result, _ = subject.result, subject.language.gettext
    first = {group.number for group in subject.leading_groups(_OPEN_CARDS if result.k > _OPEN_CARDS + 2 else result.k)}
    cards = [_card(subject, group) for group in subject.leading_groups(_MOST_CARDS)]
    yield from (card for card in cards if card.group in first)
    if rest := [card for card in cards if card.group not in first]:
        yield Fold(_("{count} smaller groups", count=len(rest)), rest)
    notes = [
        _(
            "{file} gives each row’s group. Its column “confidence” is the estimated share of resamples in which the "
            "row stays there; about 0.5 means that it lies on a border.",
            file=result.rows_file.name,
        )
    ]
    if subject.assigned:
        notes.append(assigned_later(subject))
    if result.profiled:
        notes.append(_("Spreads and rules are estimates from {rows} rows.", rows=result.profiled))
    if result.k > _MOST_CARDS:
        notes.append(
            _("Only the {shown} largest groups are shown; profile.xlsx has all {k}.", shown=_MOST_CARDS, k=result.k)
        )
    yield Words(" ".join(notes), "aside")


def _card(subject: Subject, group: Group) -> Card:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    subtitle = [language.number(group.rows), language.percent(subject.shares[group.number])]
    subtitle[0] += f" {subject.units}" if group.rows > 1 else ""
    subtitle += [subject.firmness(group), *[_("stands apart")] * group.apart] * (result.k > 1) + [_("new")] * group.new
    facts = {}
    if group.layer:
        facts[_("Shape")] = {
            "inner": _("This group lies inside another, so their means nearly coincide."),
            "middle": _("This group lies between an inner and an outer one, so their means nearly coincide."),
            "outer": _("This group surrounds another, so their means nearly coincide."),
        }[group.layer]
    if group.rule is not None and group.rule.precision >= _USEFUL:
        facts[_("Rule of thumb")] = _rule(subject, group.rule)
    if marks := list(_marks(subject, group)):
        facts[_("Also stands out in")] = "; ".join(marks[:3])
    names, folded = [clipped(key, 90) for key in group.members], []
    if len(names) > _MEMBERS_OPEN:
        folded.append(Fold(_("All {count} members", count=len(names)), [Listing(names)]))
    if names and not folded:
        facts[_("Members")] = joined(names)
    elif members := language.listed(clipped(key, 60) for key in group.typical):
        facts[_("Typical members")] = (
            f"{members} ({clipped(result.key, 60) if result.key else _('numbers of the data rows')})"
        )
    return Card(
        group.number, subject.names[group.number], " · ".join(subtitle), [_table(subject, group), Facts(facts), *folded]
    )


def _most_unusual(subject: Subject, group: Group) -> list[Measure]:
    """One measure for each column. Those in the group's name come first, and those that repeat others last."""
    result, number, named = subject.result, group.number, group.name.columns
    measures = [max(profile.headlines, key=lambda m: m.effects[number]) for profile in result.profiles.values()]
    if len(measures) <= _MOST_LINES + 1:
        return measures
    shown: list[Measure] = []
    for measure in sorted(measures, key=lambda m: (m.column not in named, -round(abs(m.effects[number]), 9))):
        if len(shown) < _MOST_LINES and not any(_says_the_same(measure, other) for other in shown):
            shown.append(measure)
    return shown


def _says_the_same(measure: Measure, other: Measure) -> bool:
    return len(measure.effects) > 2 and all(
        abs(abs(e) - abs(other.effects[n])) < 1e-3 for n, e in measure.effects.items()
    )


def _table(subject: Subject, group: Group) -> Table:
    _, measures = subject.language.gettext, _most_unusual(subject, group)
    has_spreads, rows = any(measure.column in group.spread for measure in measures), []
    for measure in measures:
        lean, middle = subject.lean(measure, group.number), ""
        if spread := group.spread.get(measure.column):
            low, high = (subject.figure(measure, spread.quantiles[position]) for position in (1, 3))
            middle = _("{low} to {high}", low=low, high=high)
        cells: list[Cell | str] = [
            measure_cell(subject, measure),
            Cell(subject.figure(measure, measure.values[group.number]), strong=True),
            *[middle] * has_spreads,
            subject.figure(measure, measure.overall),
            Cell(lean=max(-1, min(1, lean / 2.5)), tint=group.number),
        ]
        rows.append(Row(cells))
    head = ["", _("This group"), *[_("Middle half")] * has_spreads, _("All"), _("Difference")]
    return Table(head, rows, style="trimmed")


def _rule(subject: Subject, rule: Rule) -> str:
    language = subject.language
    return language.gettext(
        "{conditions}. This finds {recall:.0%} of the group, and {precision:.0%} of the rows it picks belong to it.",
        conditions=language.listed(_condition(subject, condition) for condition in rule.conditions),
        recall=rule.recall,
        precision=rule.precision,
    )


def _condition(subject: Subject, condition: Condition) -> str:
    label, language, _ = subject.labels[condition.column], subject.language, subject.language.gettext
    name, variable = language.mentioned(label.text), subject.profiles[condition.column].variable
    if isinstance(variable, Flag):
        return f"{name} = {_('yes') if 'yes' in condition.levels else _('no')}"
    if condition.levels:
        others = [level for level in variable.level_names if level not in condition.levels]
        negated = isinstance(variable, Category) and len(others) < len(condition.levels)
        words = [
            _("other") if level == OTHER else language.quoted(level)
            for level in (others if negated else condition.levels)
        ]
        either = _("{first} or {last}", first=", ".join(words[:-1]), last=words[-1]) if len(words) > 1 else words[0]
        return _("{column} not {levels}", column=name, levels=either) if negated else f"{name} = {either}"
    if isinstance(variable, Cycle):
        start, end = (language.on_cycle(x or 0, variable.period) for x in (condition.above, condition.up_to))
        return _("{column} from {low} to {high}", column=name, low=start, high=end)
    ends = [condition.above, condition.up_to]
    if condition.column in subject.result.percentages:
        label, ends = replace(label, unit="%"), [x and 100 * x for x in ends]
    low, high = (None if x is None else label.amount(language.exact(x)) for x in ends)
    if low and high:
        return _("{column} over {low} but at most {high}", column=name, low=low, high=high)
    if low:
        return _("{column} over {low}", column=name, low=low)
    return _("{column} at most {high}", column=name, high=high)


def _marks(subject: Subject, group: Group) -> Iterator[str]:
    """Where the group differs clearly from the rest in the columns that were not clustered."""
    number = group.number
    for profile in (*subject.result.outcome_profiles, *telling_descriptors(subject)):
        measure = max(profile.headlines, key=lambda m: m.effects[number])
        if measure.marks.get(number) and abs(measure.effects[number]) >= _NOTABLE:
            yield subject.language.gettext(
                "{column} {own} (all: {overall})",
                column=subject.mention(measure),
                own=subject.amount(measure, measure.values[number]),
                overall=subject.amount(measure, measure.overall),
            )
