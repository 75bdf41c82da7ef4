"""The rows as points, in the plane of two columns or of the first two components."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from zentroid.report.colours import GREY, INK, MUTED, colour, marker
from zentroid.report.labels import clipped
from zentroid.report.plots.canvas import HALF, MOST_GROUPS, Canvas, badge, dots, key
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import Panel, Sheet

MOST_KEYS = 10
_SIZE = (HALF, 270.0)
_FEW_VALUES = 12
# Known labels are no groups, so they have colours of their own.
_OTHER_COLOURS = ("#332288", "#cc6677", "#999933", "#44aa99", "#aa4499", "#6699cc", "#117733", "#882255", "#ddaa33")


def data(canvas: Canvas) -> None:
    _draw(canvas, [(np.ones(len(canvas.result.picture.groups), dtype=bool), MUTED, "o", "")])


def scatter(canvas: Canvas) -> None:
    groups = canvas.result.picture.groups
    names = {number: f"{number}: {name}" for number, name in canvas.subject.names.items()}
    names[0] = canvas.language.gettext("noise")
    layers = [(groups == number, colour(number), marker(number), name) for number, name in names.items()]
    _centres(canvas, _draw(canvas, layers))


def kmeans(canvas: Canvas) -> None:
    groups = np.asarray(canvas.result.picture.kmeans)
    _draw(canvas, [_other(groups == group, position, "") for position, group in enumerate(np.unique(groups))])


def known(canvas: Canvas) -> None:
    compare, known = canvas.result.compare, canvas.result.picture.known
    assert compare is not None and known is not None
    layers = [_other(known == position, position, clipped(label, 60)) for position, label in enumerate(compare.labels)]
    _draw(canvas, [*layers, (known < 0, GREY, "x", canvas.language.gettext("no label"))])


def roles(canvas: Canvas) -> None:
    roles, _ = np.asarray(canvas.result.picture.roles), canvas.language.gettext
    core, border = (roles == 2, "#6699cc", "o", _("core row")), (roles == 1, "#aa4499", "^", _("border row"))
    _draw(canvas, [core, border, (roles == 0, INK, "x", _("noise"))])


def neighbours(canvas: Canvas) -> None:
    result = canvas.result
    solutions = sorted(result.picture.neighbouring.items())
    points, x, y = _plane(canvas)
    shown = thinned(result.picture.groups, 600)
    across = 2 if canvas.narrow else max(len(solutions), 3)
    width = canvas.width / across
    height = width * 0.85 + 24
    with Sheet(canvas, canvas.width, height * math.ceil(len(solutions) / across)) as sheet:
        for position, (k, groups) in enumerate(solutions):
            row, place = divmod(position, across)
            panel = Panel(sheet, place * width + 3, row * height + 20, width - 6, height - 24, x, y)
            panel.shade()
            chosen = k == result.k and canvas.subject.sweep_is_own
            title = canvas.language.gettext("k = {k} (chosen)", k=k) if chosen else f"k = {k}"
            sheet.text(
                panel.left, panel.top - 10, title, "left", INK if chosen else MUTED, fontweight=700 if chosen else 400
            )
            sheet.cloud(panel.at(*points[shown].T), groups[shown], dot_size(len(shown)) * 0.75)


def thinned(groups: np.ndarray, most: int) -> np.ndarray:
    """Positions of about `most` rows, taken evenly from each group so that small ones stay visible."""
    step = math.ceil(len(groups) / most)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    return np.concatenate([rows[:: min(step, max(1, len(rows) // 8))] for rows in members])


def shaken(values: np.ndarray) -> np.ndarray:
    """Columns with a few distinct values, such as ratings, are spread a little, or their rows would hide each other."""
    values, random = values.copy(), np.random.default_rng(0)
    for column in values.T:
        if is_coarse(column):
            column += random.uniform(-0.25, 0.25, len(column)) * np.diff(np.unique(column)).min()
    return values


def is_shaken(values: np.ndarray) -> bool:
    return any(map(is_coarse, values.T))


def is_coarse(column: np.ndarray) -> bool:
    return 1 < len(np.unique(column)) <= min(_FEW_VALUES, len(column) / 4)


def dot_size(count: int) -> float:
    return float(np.clip(19 / count**0.28, 2.0, 5.5))


Layer = tuple[np.ndarray, str, str, str]  # which rows, their colour, shape and name


def _other(rows: np.ndarray, position: int, name: str) -> Layer:
    return rows, _OTHER_COLOURS[position % len(_OTHER_COLOURS)], "os^Dv"[position % 5], name


def _plane(canvas: Canvas) -> tuple[np.ndarray, Ruler, Ruler]:
    picture, variables = canvas.result.picture, canvas.result.columns
    if len(variables) == 1 and not picture.components:
        points = np.column_stack([shaken(picture.values), np.random.default_rng(0).random(len(picture.values))])
        return points, Ruler.around(points[:, 0], variables[0].log_offset), Ruler(-0.2, 1.2)
    points = shaken(picture.plane)
    offsets = (None, None) if picture.components else (variables[0].log_offset, variables[1].log_offset)
    return points, Ruler.around(points[:, 0], offsets[0]), Ruler.around(points[:, 1], offsets[1])


def _titles(canvas: Canvas) -> tuple[str, str]:
    _, components = canvas.language.gettext, canvas.result.picture.components
    if components:
        shares = enumerate([*components.explained, 0.0][:2], 1)
        titles = [_("Component {number} ({share:%} of the variance)", number=i, share=share) for i, share in shares]
    else:
        titles = [canvas.title(column) for column in canvas.result.columns] + [_("Rows")]
    return titles[0], titles[1]


def _draw(canvas: Canvas, layers: list[Layer]) -> Axes:
    layers = [layer for layer in layers if layer[0].any()]
    legend = [key(name, ink, shape) for _, ink, shape, name in layers if name] if len(layers) <= MOST_KEYS else []
    if len(canvas.result.columns) == 1:
        return _histogram(canvas, layers, legend)
    points, x, y = _plane(canvas)
    ax = canvas.chart(x, y, _titles(canvas), size=_SIZE, legend=legend)
    for rows, ink, shape, _ in layers:
        ax.add_line(dots(points[rows], ink, dot_size(len(points)), len(points), shape, alpha=0.8))
    return ax


def _histogram(canvas: Canvas, layers: list[Layer], legend: list[Line2D]) -> Axes:
    values = canvas.result.picture.values[:, 0]
    x = Ruler.around(values, canvas.result.columns[0].log_offset)
    edges = x.uneven(np.linspace(x.even(x.low), x.even(x.high), int(np.clip(2 * len(values) ** 0.5, 12, 50))))
    tops = np.cumsum([np.histogram(values[rows], edges)[0] for rows, *_ in layers], axis=0)
    ax = canvas.chart(x, Ruler(0, max(tops.max() * 1.15, 5)), _titles(canvas), size=_SIZE, legend=legend)
    for top, (_, ink, _, _) in zip(tops[::-1], layers[::-1], strict=True):
        ax.stairs(top, edges, fill=True, color=ink, linewidth=0)
    return ax


def _centres(canvas: Canvas, ax: Axes) -> None:
    """Each group's number at its centre; where two would cover each other, one moves aside on a thread."""
    result = canvas.result
    centres = np.array(result.picture.plane_centers)
    if len(result.columns) == 1:
        centres = np.column_stack([centres[:, 0], np.full(len(centres), ax.get_ylim()[1] * 0.94)])
    size = 14.0 if result.k <= 12 else 11.5
    apart = size * ax.figure.dpi / 72
    turns = np.arange(120) * 2.4
    spiral = apart * 0.45 * np.sqrt(np.arange(120))[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    taken = np.full((1, 2), np.inf)
    numbered = {group.number for group in canvas.subject.leading_groups(MOST_GROUPS)}
    for group, centre in zip(result.groups, centres, strict=True):
        if group.number not in numbered:
            continue
        places = ax.transData.transform(centre) + spiral
        free = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1) >= apart
        taken = np.vstack([taken, places[free.argmax()]])
        place = ax.transData.inverted().transform(taken[-1])
        if not free[0]:
            ax.add_line(Line2D(*np.column_stack([centre, place]), color=INK, linewidth=0.6, zorder=3))
        badge(ax, (place[0], place[1]), group.number, size)
