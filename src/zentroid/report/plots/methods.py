"""The figures that belong to one method."""

import numpy as np

from zentroid.report.colours import INK, MUTED, colour
from zentroid.report.plots.canvas import Canvas
from zentroid.report.plots.chart import HALF, Chart
from zentroid.report.plots.marks import Align, Line, Words, badge
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.text import SMALL, text_width

_LEAF = 10.5  # the least width of one with a label


def dendrogram(canvas: Canvas) -> Chart:
    """The top of the tree: each lower branch is one leaf, with its number of rows beneath it."""
    tree, language, _ = canvas.result.dendrogram, canvas.language, canvas.language.gettext
    assert tree is not None
    merges, rows = tree.merges, len(tree.merges) + 1
    most = int(canvas.width / _LEAF)
    first = max(0, rows - max(most * 3 // 4, min(2 * canvas.result.k, 200)))
    first = max(first, min(int((merges[:, 2] <= 0).sum()), rows - max(canvas.result.k, 2)))  # equal rows are one leaf
    leaves = _leaves(merges, first)
    sizes = [1 if node < rows else int(merges[node - rows, 3]) for node in leaves]
    ticks = {float(x): language.number(size) for x, size in enumerate(sizes)} if len(leaves) <= most else {}
    x, y = Ruler(-1, len(leaves)), Ruler(0, max(merges[:, 2].max(), tree.cut) * 1.08 or 1)
    upright = text_width(language.number(max(sizes)), SMALL) > (canvas.width - 60) / len(leaves)
    titles = (_("Rows in each branch") if ticks else "", _("Distance at which branches join"))
    chart = Chart(language, x, y, titles, (canvas.width, 280), ticks, upright)

    tips = {node: (float(x), 0.0, _group(merges, tree.labels, node)) for x, node in enumerate(leaves)}
    strokes: dict[int, list[tuple[float, float]]] = {}
    stems: dict[int, tuple[float, float]] = {}  # where each group meets the cut
    for step in range(first, rows - 1):
        children, height = [tips[int(child)] for child in merges[step, :2]], merges[step, 2]
        middle = (children[0][0] + children[1][0]) / 2
        joint = children[0][2] if children[0][2] == children[1][2] else 0
        for across, up, group in children:
            if group and not joint:
                stems[group] = (across, min(max(tree.cut, up), height))
            turn = height if joint else min(max(tree.cut, up), height)
            strokes.setdefault(group, []).extend([(across, up), (across, turn), (np.nan, np.nan)])
            strokes.setdefault(joint, []).extend([(across, turn), (across, height), (middle, height), (np.nan, np.nan)])
        tips[rows + step] = (middle, height, joint)
    for group, points in strokes.items():
        chart.marks.append(Line(np.array(points), colour(group), 1.4 if group else 1.0))
    if canvas.result.k <= most / 5:
        for group, place in stems.items():
            chart.marks += badge(place, group, rim=True)
    crossings = np.sort([x.low, x.high, *(across for across, _up in stems.values())])
    widest = np.diff(crossings).argmax()
    label = _("cut at {height}", height=language.significant(tree.cut))
    return _with_threshold(chart, tree.cut, label, crossings[widest : widest + 2].mean(), "center")


def k_distance(canvas: Canvas) -> Chart:
    density, _ = canvas.result.density, canvas.language.gettext
    assert density is not None
    distances = density.k_distances[np.isfinite(density.k_distances)]
    y = Ruler(0, max(distances.max(initial=0), density.eps) * 1.1)
    titles = (_("Rows, densest first"), _("Distance to neighbour no. {number}", number=density.min_samples))
    ticks = {share: canvas.language.percent(share) for share in (0.0, 0.25, 0.5, 0.75, 1.0)}
    chart = Chart(canvas.language, Ruler(0, 1.03), y, titles, (HALF, 270), ticks, grid=True)
    chart.marks.append(Line(np.column_stack([np.linspace(0, 1, len(distances)), distances]), MUTED, 1.5))
    return _with_threshold(chart, density.eps, "eps = " + canvas.language.significant(density.eps), 0.03, "left")


def _with_threshold(chart: Chart, height: float, label: str, x: float, align: Align) -> Chart:
    chart.marks.append(Line(np.array([(chart.x.low, height), (chart.x.high, height)]), INK, 0.8, dashed=True))
    chart.marks.append(Words(np.array([(x, height)]), label, align, shift=(0, -8), halo=True))
    return chart


def _leaves(merges: np.ndarray, first: int) -> list[int]:
    """From left to right, the nodes that the merges from `first` on start from. Trees can be too deep to recurse."""
    rows = len(merges) + 1
    leaves, pending = [], [2 * rows - 2]
    while pending:
        node = pending.pop()
        if node - rows < first:
            leaves.append(node)
        else:
            pending += [int(merges[node - rows, 1]), int(merges[node - rows, 0])]
    return leaves


def _group(merges: np.ndarray, labels: np.ndarray, node: int) -> int:
    while node >= len(labels):
        node = int(merges[node - len(labels), 0])
    return max(int(labels[node]), 0)
