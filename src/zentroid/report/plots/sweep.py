"""The evidence for the number of groups."""

import math

import numpy as np

from zentroid.report.colours import GREY, INK, MUTED, colour
from zentroid.report.plots.canvas import Canvas
from zentroid.report.plots.chart import HALF, Chart
from zentroid.report.plots.marks import Dots, Line, Words
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import Panel, Sheet
from zentroid.report.plots.text import SMALL

_HEIGHT = 210


def elbow(canvas: Canvas) -> Chart:
    curve = {row.k: row.withinss for row in canvas.result.sweep}
    y, title = Ruler(0, max(curve.values()) * 1.08 or 1), canvas.language.gettext("Sum of squares within")
    if (
        0 < curve.get(canvas.result.k, 0) < y.high / 25 and min(curve.values()) > 0
    ):  # the bend would be lost on the floor
        y, title = (
            Ruler.around(list(curve.values()), min(curve.values()) / 1000),
            canvas.language.gettext("{title}, log scale", title=title),
        )
    return _curve(canvas, curve, y, title)


def silhouette(canvas: Canvas) -> Chart:
    curve = {row.k: row.silhouette for row in canvas.result.sweep if row.silhouette is not None}
    y = Ruler(min(0, *curve.values()), max(0.1, *curve.values()) * 1.18)
    return _curve(canvas, curve, y, canvas.language.gettext("Mean silhouette"))


def silhouettes(canvas: Canvas) -> Sheet:
    result, picture, _ = canvas.result, canvas.result.picture, canvas.language.gettext
    scored = np.isfinite(picture.silhouettes) & (picture.groups > 0)
    count = int(scored.sum())
    gap = count * min(0.02, 0.2 / result.k)
    x, y = Ruler(-gap, count + gap * result.k), Ruler(min(picture.silhouettes[scored].min() - 0.03, 0), 1)
    sheet = canvas.sheet(HALF, _HEIGHT)
    panel = _panel(sheet, x, y, (_("Rows by group, best placed first"), _("Silhouette")))
    start, free = 0.0, 0.0
    for group in result.groups:
        values = np.sort(picture.silhouettes[scored & (picture.groups == group.number)])[::-1]
        if not len(values):
            continue
        steps = np.linspace(0, len(values), min(len(values), 3 + 250 * len(values) // count) + 1)
        heights = values[np.minimum(steps.astype(int), len(values) - 1)]
        sheet.area(panel.at(start + np.r_[0, steps, len(values)], np.r_[0, heights, 0]), colour(group.number))
        if (middle := float(panel.across(start + len(values) / 2))) > free:
            sheet.badge(middle, panel.bottom + 10, group.number, 12)
            free = middle + 13
        start += len(values) + gap
    if result.silhouette is not None:
        sheet.line(panel.at([x.low, x.high], [result.silhouette] * 2), INK, 0.8, dashed=True)
    return sheet


def starts(canvas: Canvas) -> Sheet:
    result, _ = canvas.result, canvas.language.gettext
    reached = {row.k: row.starts_at_best for row in result.sweep if row.starts_at_best is not None and row.k > 1}
    x, y = Ruler(min(reached) - 0.7, max(reached) + 0.7), Ruler(0, max(result.options.starts, *reached.values(), 5))
    sheet = canvas.sheet(HALF, _HEIGHT)
    panel = _panel(sheet, x, y, (_("Number of groups, k"), _("Starts that reach the best solution")))
    for k, count in reached.items():
        fill = INK if k == result.k and canvas.subject.sweep_is_own else GREY
        sheet.area(panel.at(k + np.array([-0.35, -0.35, 0.35, 0.35]), [0, count, count, 0]), fill)
    for tick, text in _k_ticks(list(reached)).items():
        sheet.text(float(panel.across(tick)), panel.bottom + 10, text, ink=MUTED, size=SMALL)
    return sheet


def _panel(sheet: Sheet, x: Ruler, y: Ruler, titles: tuple[str, str]) -> Panel:
    panel = Panel(sheet, 48, 8, HALF - 60, _HEIGHT - 44, x, y)
    panel.y_ticks(y.ticks(6, sheet.language))
    sheet.text(panel.left + panel.width / 2, panel.bottom + 27, titles[0])
    sheet.text(8, panel.top + panel.height / 2, titles[1], upright=True)
    return panel


def _curve(canvas: Canvas, curve: dict[int, float], y: Ruler, title: str) -> Chart:
    result, ks = canvas.result, [row.k for row in canvas.result.sweep]
    x = Ruler(min(ks) - 0.5, max(max(ks) + 0.5, result.k + 0.18 * max(ks)))  # with room for the label
    titles, points = (canvas.language.gettext("Number of groups, k"), title), np.array(list(curve.items()))
    chart = Chart(canvas.language, x, y, titles, given_ticks=_k_ticks(ks), grid=True)
    chart.marks += [Line(points, MUTED, 1.2), Dots(points, MUTED, 4 if len(ks) < 25 else 2)]
    if result.k in curve and canvas.subject.sweep_is_own:
        point = points[points[:, 0] == result.k]
        chart.marks += [
            Dots(point, INK, 8),
            Words(point, f"k = {result.k}", "left", bold=True, shift=(5, -11), halo=True),
        ]
    return chart


def _k_ticks(ks: list[int]) -> dict[float, str]:
    span = max(ks) - min(ks)
    step = 1 if span < 15 else 2 if span < 25 else 5 * math.ceil(span / 50)
    return {k: str(k) for k in range(min(ks), max(ks) + 1) if k % step == 0}
