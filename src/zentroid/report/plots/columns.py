"""The groups column by column."""

import math

import numpy as np

from zentroid.analysis.result import Result
from zentroid.report.colours import INK, MUTED, WHITE, colour, legible_on, mixed
from zentroid.report.plots.canvas import FULL, LINE, Canvas, fitted, text_width, wrapped
from zentroid.report.plots.rows import dot_size, shaken, thinned
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import SMALL, Panel, Sheet

MOST_SCALED = 12
MOST_PAIRED = 5
_BELOW, _LEVEL, _ABOVE = "#01665e", "#f3f3f1", "#8c510a"  # hues that no early group has
_DEEPEST = 2.0  # standard deviations


def most_profiled(result: Result) -> int:
    return int(np.clip(1000 // result.k, 10, 60))


def most_distributed(result: Result) -> int:
    return 24 if result.k <= 4 else 12 if result.k <= 12 else 4


def profile(canvas: Canvas) -> None:
    subject, groups, language = canvas.subject, canvas.result.groups, canvas.language
    columns = subject.leading_columns(most_profiled(canvas.result))
    labels = [fitted(subject.labels[column.name].short, 235) for column in columns]
    left = max(map(text_width, labels)) + 12
    width, height = min((FULL - left) / len(groups), 190), 24 if len(columns) <= 8 else 16
    names = [wrapped(subject.names[group.number], width - 8, 3, SMALL) if width > 95 else [] for group in groups]
    top = 20 + 10.5 * max(map(len, names))
    bottom = top + height * len(columns)
    with Sheet(canvas, FULL, bottom + 32) as sheet:
        for row, label in enumerate(labels):
            sheet.text(left - 8, top + (row + 0.5) * height, label, "right")
        for position, (group, name) in enumerate(zip(groups, names, strict=True)):
            x = left + (position + 0.5) * width
            sheet.badge(x, 8, group.number, min(12, width - 1))
            for line, words in enumerate(name):
                sheet.text(x, 23 + 10.5 * line, words, fontsize=SMALL)
            for row, column in enumerate(columns):
                value = group.center_sd[column.name]
                sheet.box(x - width / 2 + 0.5, top + row * height + 0.5, width - 1, height - 1, _heat(value))
                if width > 24 and len(columns) * len(groups) <= 400:
                    ink = legible_on(_heat(value))
                    sheet.text(x, top + (row + 0.5) * height, language.signed(value), ink=ink, fontsize=SMALL)
        for step, value in enumerate(range(-2, 3)):
            sheet.box(left + 26 * step, bottom + 12, 25, 13, _heat(value))
            ink = legible_on(_heat(value))
            sheet.text(left + 26 * step + 12.5, bottom + 18.5, language.signed(value, 0), ink=ink, fontsize=SMALL)
        legend = language.gettext("standard deviations from the overall mean")
        sheet.text(left + 138, bottom + 18.5, legend, "left", MUTED, fontsize=SMALL)


def distributions(canvas: Canvas) -> None:
    subject, groups = canvas.subject, canvas.result.groups
    columns = subject.leading_columns(most_distributed(canvas.result))
    offsets = {feature.name: feature.log_offset for feature in canvas.result.preparation.features}
    across = len(columns) if len(columns) <= 4 else 3 if len(columns) in (5, 6, 9) else 4
    width, step = (FULL - 14) / across, 15 if len(groups) <= 12 else 10.5
    titles = [wrapped(subject.labels[column.name].with_unit(), width - 18, 2) for column in columns]
    head = LINE * max(map(len, titles)) + 4
    height = head + step * len(groups) + 34
    with Sheet(canvas, FULL, height * math.ceil(len(columns) / across) - 8) as sheet:
        for position, (column, title) in enumerate(zip(columns, titles, strict=True)):
            row, place = divmod(position, across)
            quantiles = [group.spread[column.name].quantiles for group in groups]
            x = Ruler.around(quantiles, offsets[column.name], margin=0.08)
            panel = Panel(sheet, 20 + place * width, row * height + head, width - 18, step * len(groups) + 6, x)
            panel.shade()
            panel.x_ticks(5)
            for line, words in enumerate(title[::-1]):
                sheet.text(panel.left, panel.top - 9 - LINE * line, words, "left")
            for level, (group, values) in enumerate(zip(groups, quantiles, strict=True)):
                y = panel.top + 3 + (level + 0.5) * step
                panel.quantiles(values, y, step * 0.6, colour(group.number))
                if place == 0:
                    sheet.badge(8, y, group.number, min(12, step - 1))


def pairs(canvas: Canvas) -> None:
    result, picture = canvas.result, canvas.result.picture
    names = [column.name for column in canvas.subject.leading_columns(MOST_PAIRED)]
    chosen = [result.preparation.names.index(name) for name in names]
    count = len(names) - 1
    shown = thinned(picture.groups, 3000 // count**2 + 300)
    values = shaken(picture.values[shown][:, chosen])
    rulers = [Ruler.around(values[:, i], result.preparation.features[j].log_offset) for i, j in enumerate(chosen)]
    titles = [canvas.subject.labels[name].with_unit() for name in names]
    ticks = [ruler.ticks(4, canvas.language) for ruler in rulers]
    left = 34 + max(text_width(text, SMALL) for tick in ticks[1:] for text in ["0", *tick.values()])
    width = (FULL - left) / count
    height = min(width * 0.72, 170)
    with Sheet(canvas, FULL, count * height + 40) as sheet:
        for row in range(count):
            for place in range(row + 1):
                x, y = rulers[place], rulers[row + 1]
                panel = Panel(sheet, left + place * width, row * height + 4, width - 10, height - 8, x, y)
                panel.shade()
                points = panel.at(values[:, place], values[:, row + 1])
                sheet.cloud(points, picture.groups[shown], dot_size(len(shown)) * 0.75)
                if place == 0:
                    panel.y_ticks(ticks[row + 1], grid=False)
                    for line, words in enumerate(wrapped(titles[row + 1], height - 6, 2)[::-1]):
                        sheet.text(18 - 11 * line, panel.top + panel.height / 2, words, rotation=90)
                if row == count - 1:
                    panel.x_ticks(4, grid=False)
                    for line, words in enumerate(wrapped(titles[place], width - 10, 2)):
                        sheet.text(panel.left + panel.width / 2, panel.bottom + 24 + 11 * line, words)
        if result.k <= height // 16 and count > 1:
            for line, (number, name) in enumerate(canvas.subject.names.items()):
                sheet.badge(left + width + 12, 12 + 16 * line, number)
                sheet.text(left + width + 24, 12 + 16 * line, fitted(name, FULL - left - width - 26), "left")


def scaling(canvas: Canvas) -> None:
    subject, result, _ = canvas.subject, canvas.result, canvas.language.gettext
    columns = subject.leading_columns(MOST_SCALED)
    chosen = [result.preparation.names.index(column.name) for column in columns]
    before = np.array([column.spread.quantiles for column in result.columns])
    after = result.preparation.scaled(before.T).T
    labels = [fitted(subject.labels[column.name].with_unit(), 225) for column in columns]
    left = max(map(text_width, labels)) + 12
    width, step = (FULL - left) / 2, 18
    with Sheet(canvas, FULL, step * len(columns) + 46) as sheet:
        for row, label in enumerate(labels):
            sheet.text(left - 8, 23 + (row + 0.5) * step, label, "right")
        sides = ((_("Before: the table's own units"), before[chosen]), (_("After: as clustered"), after[chosen]))
        for side, (title, quantiles) in enumerate(sides):
            panel = Panel(sheet, left + side * width, 20, width - 16, step * len(columns) + 6, Ruler.around(quantiles))
            panel.shade()
            panel.x_ticks(6)
            sheet.text(panel.left, 9, title, "left")
            for row, values in enumerate(quantiles):
                panel.quantiles(values, 23 + (row + 0.5) * step, 9, mixed(INK, WHITE, 0.3))


def _heat(value: float) -> str:
    """In a few steps, so that cells of one colour make one artist."""
    depth = round(min(abs(np.nan_to_num(value)) / _DEEPEST, 1) * 10) / 10
    return mixed(_LEVEL, _ABOVE if value > 0 else _BELOW, depth)
