"""The groups column by column."""

import math

import numpy as np

from zentroid.analysis.result import Result
from zentroid.report.colours import INK, MUTED, WHITE, colour, diverging, legible_on, mixed
from zentroid.report.plots.canvas import MOST_GROUPS, Canvas
from zentroid.report.plots.rows import dot_size, shaken, thinned
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import Panel, Sheet
from zentroid.report.plots.text import LEADING, SMALL, fitted, text_width, wrapped

MOST_SCALED = 12
MOST_PAIRED = 5
_DEEPEST = 2.0  # standard deviations


def most_profiled(result: Result) -> int:
    return int(np.clip(600 // result.k, 10, 60))


def most_distributed(result: Result) -> int:
    return 12 if result.k <= 12 else 4


def profile(canvas: Canvas) -> Sheet:
    subject, language, groups = canvas.subject, canvas.language, canvas.subject.leading_groups(MOST_GROUPS)
    measures = subject.leading_measures(most_profiled(canvas.result))
    logged = {column.name for column in canvas.result.columns if column.logged}
    labels = [subject.short_label(measure) + " (log)" * (measure.column in logged) for measure in measures]
    side = _Side(labels, canvas, 24 if len(measures) <= 8 else 15)
    width = min((canvas.width - side.width) / len(groups), 190)
    names = [wrapped(subject.names[group.number], width - 6, 4, SMALL) if width > 75 else [] for group in groups]
    top = 20 + LEADING * max(map(len, names))
    sheet = canvas.sheet(canvas.width, top + side.height + 32 + 12 * canvas.narrow)
    side.write(sheet, top)
    for position, (group, name) in enumerate(zip(groups, names, strict=True)):
        x = side.width + (position + 0.5) * width
        if position % math.ceil(10 / width) == 0:
            sheet.badge(x, 8, group.number, float(np.clip(width - 1, 9.5, 13)))
        sheet.lines(x, 8 + top / 2, name, size=SMALL)
        for measure, middle, height in zip(measures, top + side.middles, side.heights, strict=True):
            value = measure.effects[group.number]
            sheet.box(x - width / 2 + 0.5, middle - height / 2 + 0.5, width - 1, height - 1, _heat(value))
            if width > 24 and len(measures) * len(groups) <= 300:
                sheet.text(x, middle, language.signed(value), ink=legible_on(_heat(value)), size=SMALL)
    left, y = 0 if canvas.narrow else side.width, top + side.height + 18
    for step, value in enumerate(range(-2, 3)):
        sheet.box(left + 26 * step, y - 6.5, 25, 13, _heat(value))
        ink = legible_on(_heat(value))
        sheet.text(left + 26 * step + 12.5, y, language.signed(value, 0), ink=ink, size=SMALL)
    x, y = (left, y + 15) if canvas.narrow else (left + 138, y)
    sheet.text(x, y, language.gettext("standard deviations from the overall mean"), "left", MUTED, size=SMALL)
    return sheet


def distributions(canvas: Canvas) -> Sheet:
    subject, groups = canvas.subject, canvas.subject.leading_groups(MOST_GROUPS)
    columns = subject.leading_numbers(most_distributed(canvas.result))
    offsets = {variable.name: variable.log_offset for variable in canvas.result.columns}
    wordy = max(len(canvas.title(column)) for column in columns) > 50
    across = min(len(columns), 2 if canvas.narrow else 3 if len(columns) in (5, 6, 9) or wordy else 4)
    width, step = (canvas.width - 14) / across, 15 if len(groups) <= 12 else 11.5
    titles = [wrapped(canvas.title(column), width - 10, 4) for column in columns]
    head = LEADING * max(map(len, titles)) + 6
    height = head + step * len(groups) + 34
    sheet = canvas.sheet(canvas.width, height * math.ceil(len(columns) / across) - 8)
    for position, (column, title) in enumerate(zip(columns, titles, strict=True)):
        row, place = divmod(position, across)
        quantiles = [group.spread[column.name].quantiles for group in groups]
        means = [group.center[column.name] for group in groups]
        x = Ruler.around(np.c_[quantiles, means], offsets[column.name], margin=0.08)
        panel = Panel(sheet, 20 + place * width, row * height + head, width - 18, step * len(groups) + 6, x)
        panel.shade()
        panel.x_ticks(5)
        sheet.lines(panel.left, panel.top - 4 - LEADING * len(title) / 2, title, "left")
        for level, (group, values) in enumerate(zip(groups, quantiles, strict=True)):
            y = panel.top + 3 + (level + 0.5) * step
            panel.quantiles(values, y, step * 0.6, colour(group.number))
            if len(groups) <= 12 and math.isfinite(means[level]):
                sheet.disc(float(panel.across(means[level])), y, 1.7, INK)
            if place == 0:
                sheet.badge(8, y, group.number, min(13, step - 0.5))
    return sheet


def pairs(canvas: Canvas) -> Sheet:
    result, picture = canvas.result, canvas.result.picture
    columns = canvas.subject.leading_numbers(MOST_PAIRED - canvas.narrow)
    if canvas.narrow and max(len(canvas.title(column)) for column in columns) > 24:
        columns = canvas.subject.leading_numbers(3)
    chosen = [result.preparation.names.index(column.name) for column in columns]
    count = len(columns) - 1
    shown = thinned(picture.groups, 3000 // count**2 + 300)
    values = shaken(picture.values[shown][:, chosen])
    rulers = [Ruler.around(values[:, i], result.columns[j].log_offset) for i, j in enumerate(chosen)]
    ticks = [ruler.ticks(4, canvas.language) for ruler in rulers]
    height = min(canvas.width / count * 0.8, 165)
    titles = [wrapped(canvas.title(column), height - 10, 5, SMALL) for column in columns]
    side, foot = (LEADING * max(map(len, part)) + 4 for part in (titles[1:], titles[:-1]))
    left = side + 8 + max(text_width(text, SMALL) for tick in ticks[1:] for text in ["0", *tick.values()])
    width = (canvas.width - left) / count
    sheet = canvas.sheet(canvas.width, count * height + 16 + foot)
    for row in range(count):
        for place in range(row + 1):
            x, y = rulers[place], rulers[row + 1]
            panel = Panel(sheet, left + place * width, row * height + 4, width - 8, height - 8, x, y)
            panel.shade()
            points = panel.at(values[:, place], values[:, row + 1])
            sheet.cloud(points, picture.groups[shown], dot_size(len(shown)) * (0.5 if canvas.narrow else 0.75))
            if place == 0:
                panel.y_ticks(ticks[row + 1], grid=False)
                sheet.lines(side / 2, panel.top + panel.height / 2, titles[row + 1], upright=True, size=SMALL)
            if row == count - 1:
                panel.x_ticks(4, grid=False)
                sheet.lines(panel.left + panel.width / 2, panel.bottom + 17 + foot / 2, titles[place], size=SMALL)
    if result.k <= height // 16 and not canvas.narrow:
        for line, (number, name) in enumerate(canvas.subject.names.items()):
            sheet.badge(left + width + 8, 12 + 16 * line, number)
            sheet.text(left + width + 19, 12 + 16 * line, fitted(name, canvas.width - left - width - 20), "left")
    return sheet


def scaling(canvas: Canvas) -> Sheet:
    subject, result, _ = canvas.subject, canvas.result, canvas.language.gettext
    columns = subject.leading_numbers(MOST_SCALED)
    chosen = [result.preparation.names.index(column.name) for column in columns]
    before = np.array([column.spread.quantiles if column.spread else np.zeros(5) for column in result.columns])
    after = result.preparation.scaled(before.T).T[np.searchsorted(result.preparation.owners, np.arange(len(before)))]
    side = _Side([subject.labels[column.name].short_titled() for column in columns], canvas, 18)
    across = 1 if canvas.narrow else 2
    width, height = (canvas.width - side.width) / across, side.height + 48
    sheet = canvas.sheet(canvas.width, height * 2 / across)
    stages = ((_("Before: the table’s own units"), before[chosen]), (_("After: as clustered"), after[chosen]))
    for position, (title, quantiles) in enumerate(stages):
        row, place = divmod(position, across)
        x = Ruler.around(quantiles)
        panel = Panel(sheet, side.width + place * width, row * height + 20, width - 16, side.height + 6, x)
        panel.shade()
        panel.x_ticks(6)
        sheet.text(panel.left, panel.top - 11, title, "left")
        for middle, values in zip(side.middles, quantiles, strict=True):
            panel.quantiles(values, panel.top + 3 + middle, 9, mixed(INK, WHITE, 0.3))
        if place == 0:
            side.write(sheet, panel.top + 3)
    return sheet


class _Side:
    """Labels down the left side. One that has to wrap makes its row higher."""

    def __init__(self, labels: list[str], canvas: Canvas, least_height: float) -> None:
        self._lines = [wrapped(label, canvas.width * 0.43, 4) for label in labels]
        self.width = max(text_width(line) for lines in self._lines for line in lines) + 14
        self.heights = np.array([max(least_height, LEADING * len(lines) + 4) for lines in self._lines])
        self.middles = self.heights.cumsum() - self.heights / 2
        self.height = float(self.heights.sum())

    def write(self, sheet: Sheet, top: float) -> None:
        for middle, lines in zip(self.middles, self._lines, strict=True):
            sheet.lines(self.width - 8, top + middle, lines, "right")


def _heat(value: float) -> str:
    return diverging(float(np.clip(value / _DEEPEST, -1, 1)))
