"""A curve per group over columns that follow an order."""

import numpy as np

from zentroid.report.colours import MUTED, colour
from zentroid.report.plots.canvas import Canvas
from zentroid.report.plots.chart import Chart, Key
from zentroid.report.plots.marks import Line, badge
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.text import SMALL, fitted, text_width

MOST_CURVES = 12
_LOG_FROM = 8  # the highest curve's level over the lowest one's


def curves(canvas: Canvas) -> Chart:
    subject, found, _ = canvas.subject, canvas.result.curves, canvas.language.gettext
    assert found is not None
    groups, positions = subject.leading_groups(MOST_CURVES), np.array(found.series.positions)
    values = np.array([found.by_group[group.number] for group in groups])
    row_scale, levels = canvas.result.preparation.row_scale, np.nanmean(values, axis=1)
    title = {
        None: subject.labels[found.series.columns[0]].amount(_("Mean")).replace("\u00a0", ", "),
        "share": _("Share of the row’s total"),
        "center": _("Difference from the row’s mean"),
        "z": _("Standard deviations from the row’s mean"),
    }[row_scale]
    lowest = np.nanmin(values)
    y = Ruler.around(values, margin=0.07)
    if lowest > 0 and levels.max() > _LOG_FROM * levels.min():
        y, title = Ruler.around(values, lowest / 1000, 0.07), _("{title}, log scale", title=title)
    elif 0 <= lowest < y.high / 2:
        y = Ruler(0, y.high)
    legend = [Key(f"{group.number}: {subject.names[group.number]}", colour(group.number)) for group in groups]
    chart = Chart(
        canvas.language,
        Ruler.around(positions, margin=0.02),
        y,
        ("", title),
        (canvas.width, 235),
        _ticks(positions, [subject.labels[column].short for column in found.series.columns], canvas.width - 60),
        grid=True,
        percent=row_scale == "share",
        legend=legend,
        right=24,
    )
    chart.marks.append(Line(np.column_stack([positions, found.overall]), MUTED, 1, dashed=True))
    heights, taken = np.nan_to_num(chart.panel.down(values)), np.zeros(len(positions))
    for place, group in enumerate(groups):
        chart.marks.append(Line(np.column_stack([positions, values[place]]), colour(group.number), 2))
        # The number stands where the curve is clearest of the others, and rather above them than below.
        gaps = np.delete(heights, place, axis=0) - heights[place]
        clearance = np.where(gaps > 0, gaps, -gaps / 2).min(axis=0, initial=1000)
        best = int((clearance - taken).argmax())
        taken[best] += 10
        chart.marks += badge((positions[best], values[place, best]), group.number, 14, rim=True)
    return chart


def _ticks(positions: np.ndarray, labels: list[str], width: float) -> dict[float, str]:
    """As many as have room. A long beginning that all columns share is left out."""
    start = labels[0].rpartition(" ")[0]
    shared = len(start) if len(start) > 8 and all(label.startswith(start) for label in labels) else 0
    labels = [fitted(label[shared:].strip(), 70, SMALL) for label in labels]
    room = (max(text_width(label, SMALL) for label in labels) + 12) / width * np.ptp(positions)
    step = next(
        (n for n in (1, 2, 3, 4, 6, 8, 12, 24) if n * np.ptp(positions) / len(labels) >= room), len(labels) // 6
    )
    ticks: dict[float, str] = {}
    for position, label in zip(positions[::step].tolist(), labels[::step], strict=True):
        if position - max(ticks, default=-np.inf) >= room * 0.9:
            ticks[position] = label
    return ticks
