"""Why this number of groups."""

from collections.abc import Iterator

from zentroid.report.choice import criteria, next_split, runners_up, why_k
from zentroid.report.methods import method_name
from zentroid.report.page.blocks import Block, Cell, Figure, Figures, Row, Table, Words
from zentroid.report.subject import Subject


def number_of_groups(subject: Subject) -> Iterator[Block]:
    result, language, _ = subject.result, subject.language, subject.language.gettext
    yield Words(" ".join([why_k(subject), *runners_up(subject), *next_split(subject)]))
    if not subject.sweep_is_own and result.sweep:
        yield Words(
            _(
                "The tables and curves for each k show {other} for comparison; "
                "they do not describe the groups reported.",
                other=method_name(result.sweep_method.name, language),
            )
        )
    if votes := list(criteria(subject)):
        rows = [Row([Cell(name, meaning), Cell(str(k), strong=k == result.k)]) for name, meaning, k in votes]
        yield Table([_("Criterion"), _("Best k")], rows, style="explained")
    if result.sweep:
        yield _sweep(subject)
    elbow = _("Past the bend, a further group gains little. A smooth curve speaks for no particular k.")
    silhouette = _("How much closer rows are to their own group than to the next, from −1 to 1. Higher is better.")
    rows_placed = _("Rows near 0 lie on a border, and those below it nearer to another group. The line is the mean.")
    starts = _("Where few independent starts reach the best solution, many divisions are about equally good.")
    neighbours = _("Groups that are really there keep their shape while others split or merge.")
    yield Figures(
        [
            Figure("elbow", _("Elbow"), elbow),
            Figure("silhouette", _("Silhouette for each k"), silhouette),
            Figure("silhouettes", _("Silhouette of each row"), rows_placed),
            Figure("starts", _("Agreement of the starts"), starts),
            Figure("neighbours", _("With fewer or more groups"), neighbours),
        ]
    )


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
