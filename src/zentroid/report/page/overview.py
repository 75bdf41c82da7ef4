"""The first screen: verdict, groups and results paragraph."""

from collections.abc import Iterator

from zentroid.analysis.result import Column
from zentroid.report.findings import alerts
from zentroid.report.page.blocks import Block, Cell, Heading, Notes, Row, Table, Words
from zentroid.report.paragraph import paragraph, scores
from zentroid.report.subject import Subject
from zentroid.report.verdict import verdict

_MOST_GROUPS = 200
_WIDTH = 52  # characters that the page has left for the columns


def opening(subject: Subject) -> Iterator[Block]:
    yield from _essentials(subject, _MOST_GROUPS)
    yield Heading(subject.language.gettext("Results in one paragraph"))
    yield Words(paragraph(subject.result, subject.language), "quote")


def compact(subject: Subject) -> list[Block]:
    return [*_essentials(subject, 20), Words(scores(subject), "aside")]


def _essentials(subject: Subject, most: int) -> Iterator[Block]:
    yield Words(verdict(subject).meaning, "lead")
    yield _groups(subject, most)
    if notes := alerts(subject.result.findings, subject.language):
        yield Notes(notes, "alert")


def _groups(subject: Subject, most: int) -> Table:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    columns = _columns_that_fit(subject)
    head: list[Cell | str] = [_("Group"), Cell(_("Rows"), _("fitted + assigned") if subject.assigned else "")]
    head.append(Cell(_("Share"), _("by weight") if result.options.weights else ""))
    head += [Cell(subject.labels[column.name].text, subject.labels[column.name].unit) for column in columns]
    largest, rows = max(subject.shares.values()), []
    for group in subject.leading_groups(most):
        number, share = group.number, subject.shares[group.number]
        cells: list[Cell | str] = [
            Cell(subject.names[number], _("new") if group.new else "", number),
            subject.size(group.size, group.assigned),
            Cell(language.percent(share), bar=share / largest, tint=number),
            *(subject.value(column, group.center[column.name]) for column in columns),
            Cell(subject.firmness(group), language.number(group.stability, 2)),
        ]
        rows.append(Row(cells))
    means = [subject.value(column, column.mean) for column in columns]
    size = subject.size(result.rows_used - result.noise, subject.assigned)
    rows.append(Row([subject.everyone, size, "", *means, ""], "total"))
    if result.noise:
        noise = [
            Cell(_("noise"), group=0),
            Cell(language.number(result.noise)),
            Cell(language.percent(subject.shares[0])),
        ]
        rows.append(Row(noise + [Cell()] * (len(columns) + 1), "total"))
    return Table([*head, _("Firmness")], rows, " ".join(_legend(subject, len(columns), most)), "stacked")


def _columns_that_fit(subject: Subject) -> list[Column]:
    """A heading wraps only between words, so its longest word sets its width."""

    def width(column: Column) -> int:
        return 2 + max(map(len, [*subject.labels[column.name].text.split(), subject.value(column, column.mean)]))

    most = 5 if len(subject.result.columns) <= 5 else 4
    while most > 1 and sum(map(width, subject.quotable_columns(most, 105))) > _WIDTH:
        most -= 1
    return subject.quotable_columns(most, 105)


def _legend(subject: Subject, columns: int, groups: int) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    if columns < len(result.columns):
        yield _(
            "Values are the groups’ means in the {shown} of {count} columns that part them most.",
            shown=columns,
            count=len(result.columns),
        )
    else:
        yield _("Values are the groups’ means.")
    yield _("Firmness is how well a group reappears in resamples of the table, from 0 to 1.")
    if groups < result.k:
        yield _("Only the {shown} largest groups are shown; groups.csv has all {k}.", shown=groups, k=result.k)
