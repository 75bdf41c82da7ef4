"""A figure with one pair of axes, whose marks stand in the data's own coordinates."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zentroid.report.colours import GREY, MUTED
from zentroid.report.language import Language
from zentroid.report.plots.marks import Dots, Mark
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.sheet import Panel, Sheet, Ticks
from zentroid.report.plots.text import LEADING, SMALL, fitted, text_width, wrapped

HALF = 330.0  # the width of a figure that shares the page with another


class Key(NamedTuple):
    """An entry of a legend."""

    label: str
    ink: str
    shape: str = "o"


@dataclass
class Chart:
    language: Language
    x: Ruler
    y: Ruler
    titles: tuple[str, str]
    size: tuple[float, float] = (HALF, 210)  # without the legend
    given_ticks: Ticks | None = None  # of x
    upright_ticks: bool = False
    grid: bool = False
    percent: bool = False  # y is a share
    legend: list[Key] = field(default_factory=list)
    right: float = 12  # the margin
    marks: list[Mark] = field(default_factory=list)

    @cached_property
    def y_ticks(self) -> Ticks:
        ticks = self.y.ticks(6, self.language)
        if not self.percent:
            return ticks
        decimals = int(any(round(100 * tick, 6) % 1 for tick in ticks))
        return {tick: self.language.percent(tick, decimals) for tick in ticks}

    @cached_property
    def x_ticks(self) -> Ticks:
        if self.given_ticks is not None:
            return self.given_ticks
        longest = max(map(text_width, self.x.ticks(7, self.language).values()), default=0)
        return self.x.ticks(int(np.clip(self.panel.width // (longest + 10), 2, 7)), self.language)

    @cached_property
    def panel(self) -> Panel:
        """Where the axes lie on a sheet that is still empty."""
        left = 20 * bool(self.titles[1]) + 6 + max([20, *map(text_width, self.y_ticks.values())])
        foot = 22 + 14 * bool(self.titles[0]) + 12 * self.upright_ticks
        sheet = Sheet(self.language, *self.size)
        return Panel(sheet, left, 8, self.size[0] - left - self.right, self.size[1] - 8 - foot, self.x, self.y)

    def laid_out(self) -> Sheet:
        sheet = Sheet(self.language, *self.size)
        panel = replace(self.panel, sheet=sheet)
        sheet.line(
            [(panel.left, panel.top), (panel.left, panel.bottom), (panel.left + panel.width, panel.bottom)], GREY
        )
        panel.y_ticks(self.y_ticks, self.grid)
        for x, text in zip(panel.across(list(self.x_ticks)), self.x_ticks.values(), strict=True):
            if self.upright_ticks:
                sheet.text(x, panel.bottom + 4, text, "right", MUTED, size=SMALL, upright=True)
            else:
                sheet.line([(x, panel.bottom), (x, panel.bottom + 3)], GREY)
                sheet.text(x, panel.bottom + 11, text, ink=MUTED, size=SMALL)
        sheet.text(panel.left + panel.width / 2, sheet.height - 8, fitted(self.titles[0], panel.width + 24))
        sheet.text(8, panel.top + panel.height / 2, fitted(self.titles[1], panel.height + 16), upright=True)
        sheet.marks += [replace(mark, points=panel.at(*mark.points.T)) for mark in self.marks]
        across = max(int(sheet.width // HALF), 1)
        for start in range(0, len(self.legend), across):
            keys = self.legend[start : start + across]
            labels = [wrapped(key.label, sheet.width / across - 30, 2) for key in keys]
            for place, (key, lines) in enumerate(zip(keys, labels, strict=True)):
                x, y = 12 + place * sheet.width / across, sheet.height + 8
                sheet.marks.append(Dots(np.array([(x, y)]), key.ink, 6, key.shape))
                sheet.lines(x + 9, y + LEADING * (len(lines) - 1) / 2, lines, "left")
            sheet.height += 3 + LEADING * max(map(len, labels))
        sheet.height += 4 * bool(self.legend)
        return sheet
