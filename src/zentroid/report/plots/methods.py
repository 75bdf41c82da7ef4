"""The figures that belong to one method."""

import numpy as np

from zentroid.report.colours import GREY, INK, MUTED, colour
from zentroid.report.plots.canvas import AS_TEXT, FONT, HALF, Canvas, badge, grid, text_width
from zentroid.report.plots.ruler import Ruler

_LEAF = 10.5  # the least width of one with a label


def dendrogram(canvas: Canvas) -> None:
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
    upright = text_width(language.number(max(sizes)), 7.5) > (canvas.width - 60) / len(leaves)
    titles = (_("Rows in each branch") if ticks else "", _("Distance at which branches join"))
    ax = canvas.chart(x, y, titles, x_ticks=ticks, size=(canvas.width, 280), below=12 * upright)
    ax.tick_params("x", length=0, labelsize=7.5, labelrotation=90 * upright)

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
        ax.plot(*np.transpose(points), color=colour(group), linewidth=1.4 if group else 1.0, solid_capstyle="butt")
    if canvas.result.k <= most / 5:
        for group, place in stems.items():
            badge(ax, place, group, 13)
    crossings = np.sort([x.low, x.high, *(across for across, _up in stems.values())])
    widest = np.diff(crossings).argmax()
    label = _("cut at {height}", height=language.significant(tree.cut))
    _threshold(canvas, tree.cut, label, crossings[widest : widest + 2].mean(), "center")


def k_distance(canvas: Canvas) -> None:
    density, _ = canvas.result.density, canvas.language.gettext
    assert density is not None
    distances = density.k_distances[np.isfinite(density.k_distances)]
    y = Ruler(0, max(distances.max(initial=0), density.eps) * 1.1)
    titles = (_("Rows, densest first"), _("Distance to neighbour no. {number}", number=density.min_samples))
    ticks = {share: canvas.language.percent(share) for share in (0.0, 0.25, 0.5, 0.75, 1.0)}
    ax = canvas.chart(Ruler(0, 1.03), y, titles, x_ticks=ticks, size=(HALF, 270))
    grid(ax)
    ax.plot(np.linspace(0, 1, len(distances)), distances, color=MUTED, linewidth=1.5)
    _threshold(canvas, density.eps, "eps = " + canvas.language.significant(density.eps), 0.03, "left")


def _threshold(canvas: Canvas, height: float, label: str, x: float, align: str) -> None:
    ax = canvas.ax
    assert ax is not None
    ax.axhline(height, color=INK, linewidth=0.8, linestyle="--")
    backing = {"facecolor": "white", "edgecolor": GREY, "linewidth": 0, "pad": 1, "alpha": 0.85}
    ax.text(x, height + ax.get_ylim()[1] * 0.02, label, ha=align, color=INK, fontsize=FONT, bbox=backing, **AS_TEXT)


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
