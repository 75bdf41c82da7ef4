"""The rows as points, in the plane of two columns or of the first two components."""

import math

import numpy as np

from zentroid.report.colours import GREY, INK, MUTED, OTHER_COLOURS, colour, marker, mixed
from zentroid.report.labels import clipped
from zentroid.report.plots.canvas import MOST_GROUPS, Canvas
from zentroid.report.plots.chart import HALF, Chart, Key
from zentroid.report.plots.marks import Align, Area, Dots, Line, Words, badge
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import Panel, Sheet
from zentroid.report.plots.text import SMALL, text_width

MOST_KEYS = 10
FEW_NAMED = 80  # rows, whose names fit into a low figure
_SIZE = (HALF, 270.0)
_FEW_VALUES = 12
_LABEL_PLACES: tuple[tuple[Align, float, float], ...] = (
    ("left", 4, 0),
    ("right", -4, 0),
    ("center", 0, -7),
    ("center", 0, 7),
)


def data(canvas: Canvas) -> Chart:
    return _draw(canvas, [(np.ones(len(canvas.result.picture.groups), dtype=bool), MUTED, "o", "")])


def scatter(canvas: Canvas) -> Chart:
    return _with_centres(canvas, _draw(canvas, _groups(canvas)))


def scatter_with_places(canvas: Canvas, size: tuple[float, float]) -> tuple[Chart, np.ndarray]:
    """`scatter` at this size, and where on the sheet each row of the picture lies. A histogram has no places."""
    chart = _with_centres(canvas, _draw(canvas, _groups(canvas), size))
    return chart, np.empty((0, 2)) if _is_one_axis(canvas) else chart.panel.at(*_plane(canvas)[0].T)


def members(canvas: Canvas) -> Chart:
    """With the name of each row that has room for it. Typical members come first, and then the rows far out."""
    result, picture = canvas.result, canvas.result.picture
    chart = _draw(canvas, _groups(canvas), (canvas.width, 270 if len(picture.keys) <= FEW_NAMED else 480))
    points, panel = _plane(canvas)[0], chart.panel
    places = panel.at(*points.T)
    taken = np.hstack([places - 1.5, places + 1.5])  # left, top, right and bottom of dots and labels
    typical = np.isin(picture.keys, [key for group in result.groups for key in group.typical])
    for row in np.lexsort((-np.linalg.norm(places - np.nanmedian(places, axis=0), axis=1), ~typical)):
        width = text_width(text := clipped(picture.keys[row], 26), SMALL)
        for align, right, down in _LABEL_PLACES:
            left = places[row, 0] + right - width * ("left", "center", "right").index(align) / 2
            box = np.array([left, places[row, 1] + down - 4, left + width, places[row, 1] + down + 4])
            others = taken[len(places) * typical[row] :]  # a typical member's name may cover dots
            covers = ((others[:, :2] < box[2:]) & (others[:, 2:] > box[:2])).all(axis=1)
            if not covers.any() and panel.left < left < canvas.width - width:
                ink = mixed(colour(int(picture.groups[row])), INK, 0.45)
                chart.marks.append(Words(points[[row]], text, align, ink, SMALL, shift=(right, down), halo=True))
                taken = np.vstack([taken, box])
                break
    return chart


def kmeans(canvas: Canvas) -> Chart:
    groups = np.asarray(canvas.result.picture.kmeans)
    return _draw(canvas, [_other(groups == group, position, "") for position, group in enumerate(np.unique(groups))])


def known(canvas: Canvas) -> Chart:
    compare, known = canvas.result.compare, canvas.result.picture.known
    assert compare is not None and known is not None
    layers = [_other(known == position, position, clipped(label, 60)) for position, label in enumerate(compare.labels)]
    return _draw(canvas, [*layers, (known < 0, GREY, "x", canvas.language.gettext("no label"))])


def roles(canvas: Canvas) -> Chart:
    roles, _ = np.asarray(canvas.result.picture.roles), canvas.language.gettext
    core, border = (roles == 2, "#6699cc", "o", _("core row")), (roles == 1, "#aa4499", "^", _("border row"))
    return _draw(canvas, [core, border, (roles == 0, INK, "x", _("noise"))])


def neighbours(canvas: Canvas) -> Sheet:
    result = canvas.result
    solutions = sorted(result.picture.neighbouring.items())
    points, x, y = _plane(canvas)
    shown = thinned(result.picture.groups, 600)
    across = 2 if canvas.narrow else max(len(solutions), 3)
    width = canvas.width / across
    height = width * 0.85 + 24
    sheet = canvas.sheet(canvas.width, height * math.ceil(len(solutions) / across))
    for position, (k, groups) in enumerate(solutions):
        row, place = divmod(position, across)
        panel = Panel(sheet, place * width + 3, row * height + 20, width - 6, height - 24, x, y)
        panel.shade()
        chosen = k == result.k and canvas.subject.sweep_is_own
        title = canvas.language.gettext("k = {k} (chosen)", k=k) if chosen else f"k = {k}"
        sheet.text(panel.left, panel.top - 10, title, "left", INK if chosen else MUTED, bold=chosen)
        sheet.cloud(panel.at(*points[shown].T), groups[shown], dot_size(len(shown)) * 0.75)
    return sheet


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
            column += random.uniform(-0.25, 0.25, len(column)) * np.nanmin(np.diff(np.unique(column)))
    return values


def is_shaken(values: np.ndarray) -> bool:
    return any(map(is_coarse, values.T))


def is_heaped(points: np.ndarray) -> bool:
    """Whether most rows share their place with another, as those with the same answers do."""
    return len(np.unique(points[:, 0].round(9))) < len(points) / 2


def is_coarse(column: np.ndarray) -> bool:
    return 1 < len(np.unique(column[~np.isnan(column)])) <= min(_FEW_VALUES, len(column) / 4)


def dot_size(count: int) -> float:
    return float(np.clip(19 / count**0.28, 2.0, 5.5))


Layer = tuple[np.ndarray, str, str, str]  # which rows, their colour, shape and name


def _other(rows: np.ndarray, position: int, name: str) -> Layer:
    return rows, OTHER_COLOURS[position % len(OTHER_COLOURS)], "os^Dv"[position % 5], name


def _groups(canvas: Canvas) -> list[Layer]:
    names = {number: f"{number}: {name}" for number, name in canvas.subject.names.items()}
    names[0] = canvas.language.gettext("noise")
    groups = canvas.result.picture.groups
    return [(groups == number, colour(number), marker(number), name) for number, name in names.items()]


def _is_one_axis(canvas: Canvas) -> bool:
    return len(canvas.result.columns) == 1 and not canvas.result.picture.components


def _plane(canvas: Canvas) -> tuple[np.ndarray, Ruler, Ruler]:
    picture, variables = canvas.result.picture, canvas.result.columns
    if _is_one_axis(canvas):
        points = np.column_stack([shaken(picture.values), np.random.default_rng(0).random(len(picture.values))])
        return points, Ruler.around(points[:, 0], variables[0].log_offset), Ruler(-0.2, 1.2)
    points = shaken(picture.plane)
    if picture.components and is_heaped(points):
        points += np.random.default_rng(0).normal(size=points.shape) * np.ptp(points, axis=0).max() / 80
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


def _draw(canvas: Canvas, layers: list[Layer], size: tuple[float, float] = _SIZE) -> Chart:
    layers = [layer for layer in layers if layer[0].any()]
    legend = [Key(name, ink, shape) for _, ink, shape, name in layers if name] if len(layers) <= MOST_KEYS else []
    if _is_one_axis(canvas):
        return _histogram(canvas, layers, legend)
    points, x, y = _plane(canvas)
    chart = Chart(canvas.language, x, y, _titles(canvas), size, legend=legend)
    chart.marks += [Dots(points[rows], ink, dot_size(len(points)), shape, 0.8) for rows, ink, shape, _ in layers]
    return chart


def _histogram(canvas: Canvas, layers: list[Layer], legend: list[Key]) -> Chart:
    values = canvas.result.picture.values[:, 0]
    x = Ruler.around(values, canvas.result.columns[0].log_offset)
    edges = x.value_at(np.linspace(0, 1, int(np.clip(2 * len(values) ** 0.5, 12, 50))))
    tops = np.cumsum([np.histogram(values[rows], edges)[0] for rows, *_ in layers], axis=0)
    chart = Chart(canvas.language, x, Ruler(0, max(tops.max() * 1.15, 5)), _titles(canvas), _SIZE, legend=legend)
    for top, (_, ink, _, _) in zip(tops[::-1], layers[::-1], strict=True):
        chart.marks.append(Area(np.column_stack([edges.repeat(2), np.r_[0, top.repeat(2), 0]]), ink))
    return chart


def _with_centres(canvas: Canvas, chart: Chart) -> Chart:
    """Each group's number at its centre; where two would cover each other, one moves aside on a thread."""
    result, centres = canvas.result, np.array(canvas.result.picture.plane_centers)
    if _is_one_axis(canvas):
        centres[:, 1] = chart.y.high * 0.94
    size = 14.0 if result.k <= 12 else 11.5
    turns = np.arange(120) * 2.4
    spiral = size * 0.45 * np.sqrt(np.arange(120))[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    taken = np.full((1, 2), np.inf)
    numbered = {group.number for group in canvas.subject.leading_groups(MOST_GROUPS)}
    for group, centre in zip(result.groups, centres, strict=True):
        if group.number not in numbered:
            continue
        places = chart.panel.at(*centre) + spiral
        free = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1) >= size
        taken = np.vstack([taken, places[free.argmax()]])
        place = chart.panel.values_at(taken[-1:])[0]
        if not free[0]:
            chart.marks.append(Line(np.array([centre, place]), INK, layer=5))
        chart.marks += badge(place, group.number, size, rim=True)
    return chart
