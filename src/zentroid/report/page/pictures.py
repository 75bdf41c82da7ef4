"""The rows and columns in figures."""

from collections.abc import Iterator

from zentroid.analysis.result import Components
from zentroid.report.page.blocks import Block, Cell, Figure, Figures, Row, Table
from zentroid.report.plots import columns
from zentroid.report.plots.rows import is_shaken
from zentroid.report.subject import Subject

_MOST_LOADINGS = 10


def gallery(subject: Subject) -> Iterator[Block]:
    result, _ = subject.result, subject.language.gettext
    found = _("The same rows in their groups’ colours. Numbers mark the groups’ means.")
    yield Figures(
        [Figure("data", _("The data as it is"), " ".join(_plane(subject))), Figure("scatter", _("The groups"), found)]
    )
    if result.picture.components is not None:
        yield loadings(subject, result.picture.components)
    profile = _("How far each group’s mean lies above or below that of all rows.")
    if any(column.logged for column in result.columns):
        profile += " " + _("Columns marked (log) are compared on the log scale that was clustered.")
    spread = _(
        "Boxes hold the middle half of a group and whiskers the middle 90%; "
        "the white line is the median and the dot the mean."
    )
    pairs = _("A split that shows in no pair of columns rests on several at once.")
    if is_shaken(
        result.picture.values[:, [result.columns.index(c) for c in subject.leading_columns(columns.MOST_PAIRED)]]
    ):
        pairs += " " + _("Equal values are spread a little, so that they all show.")
    scaling = _("Distances add up over the columns, so a column’s spread is its say in the result.")
    figures = [
        Figure("profile", _("Profiles"), profile + _selection(subject, columns.most_profiled(result))),
        Figure("distributions", _("Distributions"), spread + _selection(subject, columns.most_distributed(result))),
        Figure("pairs", _("Column against column"), pairs + _selection(subject, columns.MOST_PAIRED)),
        Figure("scaling", _("Before and after scaling"), scaling + _selection(subject, columns.MOST_SCALED)),
    ]
    yield Figures(figures)


def loadings(subject: Subject, components: Components) -> Table:
    language, _ = subject.language, subject.language.gettext
    weights = {name: row[:4] for name, row in components.loadings.items()}
    count = len(next(iter(weights.values())))
    strongest = {
        name
        for position in range(count)
        for name in sorted(weights, key=lambda name: -abs(weights[name][position]))[: _MOST_LOADINGS // count]
    }
    shown = [name for name in weights if name in strongest or len(weights) <= _MOST_LOADINGS]
    head = [
        Cell(_("Component {number}", number=number), _("{share:%} of the variance", share=share))
        for number, share in enumerate(components.explained[:count], 1)
    ]
    rows = [
        Row(
            [
                subject.labels[name].text if name in subject.labels else name,
                *(Cell(language.signed(x, 2), lean=x, tint=0) for x in weights[name]),
            ]
        )
        for name in shown
    ]
    note = _("Loadings say how much each column contributes to a component, and in which direction.")
    if len(shown) < len(weights):
        note += " " + _("Only the strongest are shown.")
    return Table([_("Loadings"), *head], rows, note, "narrow")


def _plane(subject: Subject) -> Iterator[str]:
    result, _ = subject.result, subject.language.gettext
    if (components := result.picture.components) is not None:
        yield _(
            "The {count} columns flattened to two components, which keep {share:.0%} of the variance.",
            count=len(result.columns),
            share=sum(components.explained[:2]),
        )
    else:
        yield _("Without colours, so that you can judge for yourself whether there are groups.")
    if len(result.picture.groups) < result.rows_used:
        yield _("A sample of {rows} rows is drawn.", rows=len(result.picture.groups))
    if len(result.columns) > 1 and is_shaken(result.picture.plane):
        yield _("Equal values are spread a little, so that they all show.")


def _selection(subject: Subject, most: int) -> str:
    if len(subject.result.columns) <= most:
        return ""
    return " " + subject.language.gettext("Only the columns that part the groups most are shown.")
