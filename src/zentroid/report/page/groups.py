"""A portrait of each group, and all of them side by side."""

import math
from collections.abc import Iterator, Sequence

from zentroid.analysis.result import Column, Condition, Descriptor, Group, Rule
from zentroid.report.labels import clipped, labels
from zentroid.report.language import decimals_for
from zentroid.report.page.blocks import Block, Card, Cell, Facts, Heading, Row, Table, Words
from zentroid.report.subject import Subject

_MOST_CARDS = 40
_MOST_SIDE_BY_SIDE = 10
_MOST_COLUMNS = 60
_MOST_DESCRIPTORS = 12
_NOTABLE = 0.35  # standard deviations, as in the names
_USEFUL = 0.6  # a rule's precision
_LONGEST_LEVEL = 80  # characters; beyond it a column holds remarks rather than categories
_TELLING = 0.1  # a descriptor's strength


def portraits(subject: Subject) -> Iterator[Block]:
    result, _ = subject.result, subject.language.gettext
    yield from (_card(subject, group) for group in subject.leading_groups(_MOST_CARDS))
    if result.k > _MOST_CARDS:
        yield Words(
            _("Only the {shown} largest groups are shown; groups.csv has all {k}.", shown=_MOST_CARDS, k=result.k)
        )
    groups = result.groups if result.k <= _MOST_SIDE_BY_SIDE else ()
    if len(result.columns) > 1 and result.k > 1 and not any(group.name.layer for group in result.groups):
        yield Heading(_("Which columns part the groups"))
        yield _centres(subject, groups)
    if _categories(subject) and groups and result.k > 1:
        yield Heading(_("How the groups differ in columns that were not clustered"))
        yield _descriptors(subject, groups)
    yield Words(
        _(
            "{file} gives each row’s group. Its column “confidence” is the estimated share of resamples in which the "
            "row "
            "stays there; about 0.5 means that it lies on a border.",
            file=result.rows_file,
        ),
        "aside",
    )
    if result.profiled:
        yield Words(_("Spreads, rules and comparisons are estimates from {rows} rows.", rows=result.profiled), "aside")


def _card(subject: Subject, group: Group) -> Card:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    columns = list(result.columns)
    if len(columns) > 6:
        columns = _most_unusual(subject, group)[:5]
    subtitle = [subject.rows(group), language.percent(subject.shares[group.number]), subject.firmness(group)]
    facts = {}
    if group.rule is not None and group.rule.precision >= _USEFUL:
        facts[_("Rule of thumb")] = _rule(subject, group.rule)
    elif result.k > 1:
        facts[_("Rule of thumb")] = _("No short rule picks this group out.")
    if marks := list(_marks(subject, group)):
        facts[_("Also stands out in")] = "; ".join(marks[:4])
    members = language.listed(clipped(key, 60) for key in group.typical)
    if members:
        facts[_("Typical members")] = (
            f"{members} ({clipped(result.key, 60) if result.key else _('numbers of the data rows')})"
        )
    blocks: list[Block] = [Words(" ".join(_character(subject, group))), _spreads(subject, group, columns), Facts(facts)]
    return Card(group.number, subject.names[group.number], " · ".join(subtitle + [_("new")] * group.new), blocks)


def _most_unusual(subject: Subject, group: Group) -> list[Column]:
    """Those in the group's name come first."""
    named = {trait.column for trait in group.name.traits if trait.level}
    return sorted(subject.result.columns, key=lambda c: (c.name not in named, -abs(group.center_sd[c.name])))


def _character(subject: Subject, group: Group) -> Iterator[str]:
    """What sets the group apart."""
    result, _ = subject.result, subject.language.gettext
    notable = [c for c in _most_unusual(subject, group)[:3] if abs(group.center_sd[c.name]) >= _NOTABLE]
    above, below = (
        [subject.labels[column.name].text for column in notable if side * group.center_sd[column.name] > 0]
        for side in (1, -1)
    )
    if group.name.layer:
        yield {
            "inner": _("This group lies inside another."),
            "middle": _("This group lies between an inner and an outer one."),
            "outer": _("This group surrounds another."),
        }[group.name.layer]
        yield _("Their means nearly coincide: what tells them apart is the distance from their common centre.")
    elif above and below:
        yield _("This group is above average in {above:q}, and below average in {below:q}.", above=above, below=below)
    elif above:
        yield _("This group is above average in {above:q}.", above=above)
    elif below:
        yield _("This group is below average in {below:q}.", below=below)
    else:
        yield _("This group is close to the average in every column.")
    if result.k > 1:
        yield (
            _("A gap separates it from all others.") if group.apart else _("It borders on another without a clear gap.")
        )


def _spreads(subject: Subject, group: Group, columns: list[Column]) -> Table:
    _ = subject.language.gettext
    rows = []
    for column in columns:
        label, spread, lean = subject.labels[column.name], group.spread[column.name], group.center_sd[column.name]
        low, high = (subject.value(column, spread.quantiles[position]) for position in (1, 3))
        cells: list[Cell | str] = [
            Cell(label.text, label.unit),
            Cell(subject.value(column, group.center[column.name]), strong=True),
            subject.value(column, spread.sd),
            _("{low} to {high}", low=low, high=high),
            subject.value(column, column.mean),
            Cell(
                subject.language.signed(lean) + "*" * column.logged, lean=max(-1, min(1, lean / 2.5)), tint=group.number
            ),
        ]
        rows.append(Row(cells))
    head = ["", _("Mean"), _("SD"), _("Middle half"), subject.everyone, _("Difference in SDs")]
    note = _("* On the log scale that was clustered, where a few large values count less than in the mean.")
    return Table(head, rows, note if any(column.logged for column in columns) else "", "trimmed")


def _rule(subject: Subject, rule: Rule) -> str:
    language = subject.language
    return language.gettext(
        "{conditions}. This finds {recall:.0%} of the group, and {precision:.0%} of the rows it picks belong to it; "
        "it is right for {accuracy:.0%} of all rows.",
        conditions=language.listed(_condition(subject, condition) for condition in rule.conditions),
        recall=rule.recall,
        precision=rule.precision,
        accuracy=rule.accuracy,
    )


def _condition(subject: Subject, condition: Condition) -> str:
    label, language, _ = subject.labels[condition.column], subject.language, subject.language.gettext
    low, high = (None if x is None else label.amount(language.exact(x)) for x in (condition.above, condition.up_to))
    name = language.mentioned(label.text)
    if low and high:
        return _("{column} over {low} but at most {high}", column=name, low=low, high=high)
    if low:
        return _("{column} over {low}", column=name, low=low)
    return _("{column} at most {high}", column=name, high=high)


def _marks(subject: Subject, group: Group) -> Iterator[str]:
    """Where the group differs from the rest in the columns that were set aside."""
    _ = subject.language.gettext
    for descriptor in _categories(subject):
        own, overall, column = descriptor.by_group[group.number], descriptor.overall, _label(descriptor)
        if descriptor.strength < _TELLING:
            return
        if descriptor.levels:
            level = max(range(len(own)), key=lambda level: own[level] - overall[level])
            excess = own[level] - overall[level]
            if excess >= max(0.1, 2 * (overall[level] * (1 - overall[level]) / max(group.size, 1)) ** 0.5):
                yield _(
                    "{column} = {level}: {own:.0%} (all rows: {overall:.0%})",
                    column=column,
                    level=clipped(descriptor.levels[level], 40),
                    own=own[level],
                    overall=overall[level],
                )
        elif descriptor.strength >= 2 * _TELLING and own[0] in _extremes(descriptor):
            mean, everyone = (_mean(subject, descriptor, value) for value in (own[0], overall[0]))
            yield _("{column}: mean {own} (all rows: {overall})", column=column, own=mean, overall=everyone)


def _centres(subject: Subject, groups: Sequence[Group]) -> Table:
    result, _ = subject.result, subject.language.gettext
    columns = sorted(result.columns, key=lambda column: -column.separation)[: _MOST_COLUMNS if groups else 20]
    rows = [
        Row(
            [
                Cell(clipped(subject.labels[column.name].full, 160), subject.labels[column.name].unit),
                *(subject.value(column, group.center[column.name]) for group in groups),
                subject.value(column, column.mean),
                Cell(subject.language.percent(column.separation), bar=column.separation / (columns[0].separation or 1)),
            ]
        )
        for column in columns
    ]
    note = _("Means, and each column’s share of the sum of squares between the groups.")
    if len(columns) < len(result.columns):
        note += " " + _("groups.csv has all {count} columns.", count=len(result.columns))
    return Table(
        ["", *(Cell(group=group.number) for group in groups), subject.everyone, _("Share of the separation")],
        rows,
        note,
    )


def _descriptors(subject: Subject, groups: Sequence[Group]) -> Table:
    language, _ = subject.language, subject.language.gettext
    rows = []
    for descriptor in _categories(subject):
        sides = [*(descriptor.by_group[group.number] for group in groups), descriptor.overall]
        strength = Cell(language.number(descriptor.strength, 2), bar=descriptor.strength)
        if not descriptor.levels:
            means = [_mean(subject, descriptor, side[0]) for side in sides]
            rows.append(Row([Cell(_label(descriptor), _("Mean"), strong=True), *means, strength], "part"))
            continue
        rows.append(Row([Cell(_label(descriptor), strong=True, span=len(sides) + 1), strength], "part"))
        for level, name in enumerate(descriptor.levels if descriptor.strength >= _TELLING else ()):
            rows.append(Row([clipped(name, 60), *(language.percent(side[level]) for side in sides), ""], "level"))
    note = _(
        "The link to the groups runs from 0 (none) to 1 (complete). "
        "It is Cramér’s V or the correlation ratio, corrected for chance."
    )
    return Table(["", *(Cell(group=group.number) for group in groups), subject.everyone, _("Link")], rows, note)


def _categories(subject: Subject) -> list[Descriptor]:
    brief = [d for d in subject.result.descriptors if max(map(len, d.levels), default=0) <= _LONGEST_LEVEL]
    return brief[:_MOST_DESCRIPTORS]


def _label(descriptor: Descriptor) -> str:
    return labels([descriptor.column])[descriptor.column].titled()


def _extremes(descriptor: Descriptor) -> tuple[float, float]:
    """The lowest and the highest of the groups' means. A group without values has none."""
    means = [mean for (mean,) in descriptor.by_group.values() if math.isfinite(mean)]
    return min(means, default=0), max(means, default=0)


def _mean(subject: Subject, descriptor: Descriptor, value: float) -> str:
    if subject.result.set_aside[descriptor.column] == "year" and math.isfinite(value):
        return f"{value:.0f}"
    low, high = _extremes(descriptor)
    return subject.language.number(value, decimals_for(max(high - low, abs(high) / 1000), 2))
