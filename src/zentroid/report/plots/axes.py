"""Figures in Matplotlib, for those who want to go on drawing in them. Only this file imports it."""

import io
from collections.abc import Iterable
from itertools import groupby
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import offset_copy

from zentroid.report.colours import GREY, INK, MUTED, RULE, WHITE
from zentroid.report.plots.chart import Chart
from zentroid.report.plots.marks import Area, Dots, Line, Mark, Words
from zentroid.report.plots.sheet import Sheet
from zentroid.report.plots.text import FONT, SMALL, fitted

_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a column's name is a dollar


class Picture(Figure):
    """A figure that shows in a notebook although pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110)
        return file.getvalue()


def drawn(figure: Sheet | Chart, ax: Axes | None) -> Figure:
    """Into the caller's axes, or into new ones. A chart's are in the data's own coordinates."""
    is_own = ax is None
    if ax is None:
        sheet = figure if isinstance(figure, Sheet) else figure.laid_out()
        picture = Picture((sheet.width / 72, sheet.height / 72), facecolor=WHITE)
        picture.set_layout_engine("none")
        box = np.array([0, 0, sheet.width, sheet.height])
        if isinstance(figure, Chart):
            panel = figure.panel
            box = np.array([panel.left + 6, sheet.height - panel.bottom + 2, panel.width - 6, panel.height])
        ax = picture.add_axes(tuple(box / np.tile([sheet.width, sheet.height], 2)))
    if isinstance(figure, Sheet):
        ax.set_axis_off()
        ax.set(xlim=(0, figure.width), ylim=(figure.height, 0))
    else:
        _frame(figure, ax, is_own)
    _add(figure.marks, ax)
    return cast(Figure, ax.get_figure(root=True))


def _frame(chart: Chart, ax: Axes, is_own: bool) -> None:
    ax.tick_params(labelsize=SMALL, labelcolor=MUTED, color=GREY, length=3, width=0.6, pad=3)
    ax.tick_params("x", labelrotation=90 * chart.upright_ticks)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color=GREY, linewidth=0.6)
    for name, ruler, ticks, title, room in (
        ("x", chart.x, chart.x_ticks, chart.titles[0], chart.panel.width),
        ("y", chart.y, chart.y_ticks, chart.titles[1], chart.panel.height),
    ):
        if ruler.log_offset is not None:
            getattr(ax, f"set_{name}scale")("function", functions=(ruler.even, ruler.uneven))
        axis = getattr(ax, f"{name}axis")
        axis.set_ticks(list(ticks), list(ticks.values()), **_AS_TEXT)
        axis.set_label_text(fitted(title, room + 16), fontsize=FONT, color=INK, **_AS_TEXT)
    ax.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high), axisbelow=True)
    if chart.grid:
        ax.grid(axis="y", color=RULE, linewidth=0.5)
    if chart.legend:
        below: dict[str, Any] = {
            "loc": "upper left",
            "bbox_to_anchor": (0, (chart.panel.bottom + 6 - chart.size[1]) / chart.panel.height),
            "frameon": False,
        }
        handles = [_dots(Dots(np.empty((0, 2)), key.ink, 6, key.shape)) for key in chart.legend]
        labels, columns = [fitted(key.label, 260) for key in chart.legend], 1 + (chart.size[0] > 600)
        legend = ax.legend(handles, labels, fontsize=FONT, labelspacing=0.35, ncols=columns, **below if is_own else {})
        for text in legend.get_texts():
            text.set(**_AS_TEXT)


def _add(marks: Iterable[Mark], ax: Axes) -> None:
    for (kind, layer), run in groupby(marks, lambda mark: (type(mark), mark.layer)):
        alike = list(run)
        if kind is Area:
            areas = cast(list[Area], alike)
            corners, fills = [area.points for area in areas], [area.fill for area in areas]
            ax.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0, zorder=layer), autolim=False)
        for mark in alike:
            if isinstance(mark, Line):
                style: dict[str, Any] = {"linestyle": "--" if mark.dashed else "-", "solid_capstyle": "butt"}
                ax.add_artist(Line2D(*mark.points.T, color=mark.ink, linewidth=mark.width, zorder=layer, **style))
            elif isinstance(mark, Dots):
                ax.add_artist(_dots(mark))
            elif isinstance(mark, Words) and np.isfinite(mark.points).all():
                _write(mark, ax)


def _dots(dots: Dots) -> Line2D:
    style: dict[str, Any] = {
        "linestyle": "",
        "marker": dots.shape,
        "markeredgewidth": dots.shape == "x",
        "clip_on": False,
    }
    return Line2D(*dots.points.T, markersize=dots.size, color=dots.ink, alpha=dots.opacity, zorder=dots.layer, **style)


def _write(words: Words, ax: Axes) -> None:
    ax.text(
        words.points[0, 0],
        words.points[0, 1],
        words.text,
        transform=offset_copy(ax.transData, ax.get_figure(root=True), words.shift[0], -words.shift[1], "points"),
        color=words.ink,
        fontsize=words.size,
        fontweight=700 if words.bold else 400,
        horizontalalignment=words.align,
        verticalalignment="center_baseline",
        rotation=90 * words.upright,
        rotation_mode="anchor",
        path_effects=[withStroke(linewidth=2.5, foreground=WHITE)] * words.halo,
        zorder=words.layer,
        **_AS_TEXT,
    )
