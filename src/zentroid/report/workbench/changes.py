"""One solution against another, and new rows against the fitted ones."""

from collections.abc import Iterator, Sequence

from zentroid.analysis.grouping.cross_table import CrossTable
from zentroid.findings import Finding
from zentroid.model.assignment import Assignment
from zentroid.report.findings import cautions, steps
from zentroid.report.labels import capitalised, clipped
from zentroid.report.page.blocks import Block, Callout, Cell, Heading, Notes, Row, Table, Words
from zentroid.report.page.method import crossed
from zentroid.report.page.provenance import command_blocks
from zentroid.report.subject import Subject
from zentroid.report.summary import headline, unplaced
from zentroid.report.verdict import verdict
from zentroid.report.workbench.columns import changed_types
from zentroid.report.workbench.controls import changed_settings

_MOST_LINES = 12
_VISIBLE = 0.015  # share of a bar


def moves(subject: Subject, before: Subject, cross: CrossTable | None) -> Iterator[Block]:
    """Where the rows of each earlier group are now; nothing if no row has moved."""
    language, _ = subject.language, subject.language.gettext
    if cross is None or cross.matched == sum(map(sum, cross.table)):
        return
    rows = []
    for name, counts in list(zip(before.names.values(), cross.table, strict=True))[:_MOST_LINES]:
        shares = sorted(zip(subject.names, counts, strict=True), key=lambda pair: -pair[1])
        parts = [(group, count / sum(counts)) for group, count in shares if count > _VISIBLE * sum(counts)]
        rows.append(Row([name, language.number(sum(counts)), Cell(parts=parts)]))
    yield Heading(_("How the rows moved in the last step"))
    yield Table([_("Group before"), _("Rows"), _("Now in")], rows, _agreement(subject, cross), "solutions")


def facts(subject: Subject, other: Subject) -> dict[str, str]:
    """What tells solutions apart at a glance. The columns that the other does not cluster come first."""
    result, language, _ = subject.result, subject.language, subject.language.gettext
    theirs = {column.name for column in other.result.columns}
    columns = [subject.labels[each.name].short for each in sorted(result.columns, key=lambda each: each.name in theirs)]
    settings = [*changed_settings(result.options, language), *changed_types(subject)]
    return {
        _("Table"): clipped(result.source, 60),
        _("Groups"): language.number(result.k),
        _("Method"): subject.method,
        _("Columns"): language.listed(columns, 6),
        _("Changed settings"): clipped("; ".join(settings), 300) or "–",
        _("Verdict"): verdict(subject)[0],
        _("Silhouette"): language.number(result.silhouette, 2),
        _("Explained"): language.percent(result.explained),
        _("Lowest stability"): language.number(min(group.stability for group in result.groups), 2),
        _("Smallest group"): language.percent(min(subject.shares[number] for number in subject.names)),
    }


def in_brief(subject: Subject) -> tuple[str, str]:
    """A title and a line for a list of solutions."""
    language = subject.language
    names = language.listed([language.format("{:q}", clipped(name, 40)) for name in subject.names.values()], 4)
    return headline(subject), f"{verdict(subject)[0]} · {subject.method} · {names}"


def comparison(subject: Subject, pinned: Subject, cross: CrossTable | None) -> Iterator[Block]:
    _, theirs, ours = subject.language.gettext, facts(pinned, subject), facts(subject, pinned)
    rows = [Row([name, theirs[name], Cell(ours[name], strong=ours[name] != theirs[name])]) for name in ours]
    yield Table(["", _("Pinned"), _("Now")], rows, style="versus")
    yield Heading(_("The pinned groups against the present ones"))
    if cross is None:
        yield Words(_("The two solutions are of different rows, so they cannot be compared row by row."))
        return
    yield Words(_agreement(subject, cross))
    names = [f"{number}: {name}" for number, name in pinned.names.items()]
    yield crossed(subject, cross, _("Pinned group"), names)
    yield Words(" · ".join(f"{number}: {name}" for number, name in list(subject.names.items())[:_MOST_LINES]), "aside")


def assigned(subject: Subject, source: str, assignment: Assignment, notes: Sequence[Finding]) -> Iterator[Block]:
    language, _ = subject.language, subject.language.gettext
    total, rows = sum(assignment.sizes.values()), []
    shares = {number: size / (total or 1) for number, size in assignment.sizes.items()}
    fitted = {group.number: group.rows / subject.grouped for group in subject.result.groups}
    top = max(*shares.values(), *fitted.values())
    for number, name in subject.names.items():
        both = [
            Cell(language.percent(share), bar=share / top, tint=tint, style="barred")
            for share, tint in ((fitted[number], 0), (shares[number], number))
        ]
        change = language.signed(100 * (shares[number] - fitted[number]))
        rows.append(Row([Cell(name, group=number), language.number(assignment.sizes[number]), *both, change]))
    yield Heading(f"{clipped(source, 80)}: {language.ngettext('One row assigned', '{count} rows assigned', total)}")
    if assignment.drift:
        yield Callout(_("Drift"), _("The new rows differ from those that the groups were fitted on."), "arbitrary")
    else:
        yield Callout(_("No drift"), _("Nothing has moved beyond chance and by enough to matter."), "separated")
    findings = [*assignment.drift, *notes]
    yield Notes(cautions(findings, language))
    head: list[Cell | str] = [_("Group"), capitalised(subject.units)]
    head += [Cell(_("Share before"), style="barred"), Cell(_("Share now"), style="barred")]
    note = " ".join(unplaced(assignment.outliers, assignment.ungrouped, language))
    yield Table([*head, Cell(_("Change"), _("percentage points"))], rows, note, "groups stacked")
    yield Notes(steps(findings, language))


def command_lines(subject: Subject, path: str | None) -> Iterator[Block]:
    """`path` is where the table lies, which is not known of one that was dropped onto the page."""
    if path is None:
        yield Words(subject.language.gettext("Run it in the folder that holds {file:q}.", file=subject.result.source))
    yield from command_blocks(subject, path)


def _agreement(subject: Subject, cross: CrossTable) -> str:
    return subject.language.gettext(
        "{matched} of {rows} rows are in matching groups (adjusted Rand index {ari}).",
        matched=cross.matched,
        rows=sum(map(sum, cross.table)),
        ari=subject.language.number(cross.ari, 2),
    )
