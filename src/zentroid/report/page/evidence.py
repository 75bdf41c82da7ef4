"""Why this number of groups."""

from collections.abc import Iterator

from zentroid.report.choice import criteria, next_split, runners_up, why_k
from zentroid.report.methods import method_name
from zentroid.report.other_solutions import named
from zentroid.report.page.blocks import Block, Cell, Figures, Fold, Row, Table, Words
from zentroid.report.page.pictures import figures
from zentroid.report.subject import Subject

_MOST_CHANGED = 12  # groups of a solution
_VISIBLE = 0.015  # share of a bar


def choice_of_k(subject: Subject) -> Iterator[Block]:
    """Why this k, and the groups that the neighbouring values would give."""
    result, _ = subject.result, subject.language.gettext
    yield Words(
        " ".join([why_k(subject), *runners_up(subject), *(() if result.other_solutions else next_split(subject))])
    )
    if result.other_solutions:
        notes = [
            _(
                "The bars show which of the present groups the rows come from. "
                "If another division suits your purpose better, ask for it with -k."
            )
        ]
        if result.is_steered:
            notes.append(_("These are the groups before any merge or size limit."))
        rows = [row for k in result.other_solutions for row in _solution(subject, k)]
        yield Table(["", _("Share"), _("Made of")], rows, " ".join(notes), "solutions")


def criteria_and_sweep(subject: Subject) -> Iterator[Block]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    blocks: list[Block] = []
    if not subject.sweep_is_own and result.sweep:
        words = _(
            "The tables and curves for each k show {other} for comparison; they do not describe the groups reported.",
            other=method_name(result.sweep_method.variant or result.sweep_method.name, language),
        )
        blocks.append(Words(words))
    if votes := list(criteria(subject)):
        rows = [Row([Cell(name, meaning), Cell(str(k), strong=k == result.k)]) for name, meaning, k in votes]
        blocks.append(Table([_("Criterion"), _("Best k")], rows, style="explained"))
    if result.sweep:
        blocks.append(_sweep(subject))
    blocks.append(Figures(figures(subject, "elbow", "silhouette", "silhouettes", "starts", "neighbours")))
    yield Fold(_("Criteria, elbow and silhouettes for each k"), blocks)


def _solution(subject: Subject, k: int) -> Iterator[Row]:
    """The groups that differ from the reported ones, in the order of those that they come from."""
    language, _ = subject.language, subject.language.gettext
    groups = named(subject, k)
    same = sorted(group.same_as for _name, group in groups if group.same_as is not None)
    changed = [(name, group) for name, group in groups if group.same_as is None]
    remark = language.ngettext(
        "group {groups} stays much the same", "groups {groups} stay much the same", len(same), groups=same
    )
    yield Row([Cell(_("{k} groups", k=k), remark if same else "", strong=True, span=3)], "part")
    for name, group in sorted(changed[:_MOST_CHANGED], key=lambda pair: next(iter(pair[1].sources))):
        parts = [(number, share) for number, share in group.sources.items() if share >= _VISIBLE]
        yield Row([name, language.percent(group.share), Cell(parts=parts)], "level")
    if len(changed) > _MOST_CHANGED:
        yield Row([Cell("", _("{count} more", count=len(changed) - _MOST_CHANGED), span=3)], "level")


def _sweep(subject: Subject) -> Table:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    started = any(row.starts_at_best is not None for row in result.sweep)
    head: list[Cell | str] = [
        "k",
        _("Sum of squares within"),
        _("Drop"),
        _("Explained"),
        _("Silhouette"),
        _("Smallest group"),
    ]
    head += [_("Starts at the best"), _("Distinct solutions"), _("Worst start")] * started
    rows = []
    for row in result.sweep:
        cells = [
            str(row.k),
            subject.sums(row.withinss),
            language.percent(row.drop, 1),
            language.percent(row.explained, 1),
        ]
        cells += [language.number(row.silhouette, 3), language.number(row.smallest)]
        worst = ("+" if row.worst_start else "") + language.percent(row.worst_start and round(row.worst_start, 3), 1)
        cells += [language.number(row.starts_at_best), language.number(row.distinct_solutions), worst] * started
        rows.append(Row(cells, "chosen" if row.k == result.k and subject.sweep_is_own else ""))
    notes = [_("The drop is the share of the previous sum of squares that one more group removes.")]
    if started:
        notes.append(
            _(
                "The last three columns describe plain independent starts, which the full search can beat. "
                "The worst is measured by how far its sum of squares exceeds the best."
            )
        )
    if result.sampled:
        notes.append(_("These figures are estimates from a sample of {rows} rows.", rows=result.sampled))
    return Table(head, rows, " ".join(notes))
