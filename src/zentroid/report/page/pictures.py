"""The figures as blocks, and the section that shows the rows and columns in them."""

from collections.abc import Iterator

from zentroid.analysis.result import Components
from zentroid.report.labels import clipped
from zentroid.report.page.blocks import Block, Cell, Figure, Figures, Fold, Image, Row, Table
from zentroid.report.page.captions import titled
from zentroid.report.plots import figures_of
from zentroid.report.plots.canvas import NARROW, WIDE, Canvas
from zentroid.report.plots.chart import Chart
from zentroid.report.plots.sheet import Sheet
from zentroid.report.plots.svg import svg
from zentroid.report.subject import Subject

_MOST_LOADINGS = 10


def gallery(subject: Subject, has_opened: bool) -> Iterator[Block]:
    """`has_opened` says that the first screen has shown the leading figure."""
    result, leading, _ = subject.result, leading_figure(subject), subject.language.gettext
    shown = {leading, *["data"] * (leading == "scatter")} if has_opened else set()
    plane: list[str] = [name for name in ("data", "scatter") if name not in shown]
    first: list[str] = [name for name in ("members", "answers") if name not in shown and name in figures_of(subject)]
    # The labelled points show the same plane.
    first, later = (first, plane) if "members" in first else ([*first, *plane], [])
    yield Figures(figures(subject, *first))
    more: list[Block] = [Figures(figures(subject, *later, "profile", "distributions", "pairs", "scaling"))]
    if result.picture.components is not None:
        more.append(loadings(subject, result.picture.components))
    yield from more if not first else [Fold(_("More figures, column by column"), more)]


def leading_figure(subject: Subject) -> str:
    """The name of the one that suits this table best."""
    return next(name for name in ("curves", "members", "scatter") if name in figures_of(subject))


def figures(subject: Subject, *names: str) -> list[Figure]:
    """Those of these names that the result has."""
    found = []
    for name in names:
        if name in figures_of(subject):
            wide = image(subject, name)
            found.append(Figure(*titled(subject, name), wide, image(subject, name, NARROW) if wide.is_wide else None))
    return found


def image(subject: Subject, name: str, width: float = WIDE) -> Image:
    def drawn() -> Image:
        drawing = figures_of(subject)[name](Canvas(subject, width))
        return image_of(drawing.laid_out() if isinstance(drawing, Chart) else drawing)

    return subject.kept((name, width), drawn)


def image_of(sheet: Sheet) -> Image:
    return Image(svg(sheet), round(sheet.width * 4 / 3), round(sheet.height * 4 / 3))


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
                subject.labels[name].text if name in subject.labels else clipped(name, 110),
                *(Cell(language.signed(x, 2), lean=x, tint=0) for x in weights[name]),
            ]
        )
        for name in shown
    ]
    note = _("Loadings say how much each column contributes to a component, and in which direction.")
    if len(shown) < len(weights):
        note += " " + _("Only the strongest are shown.")
    return Table([_("Loadings"), *head], rows, note, "narrow")
