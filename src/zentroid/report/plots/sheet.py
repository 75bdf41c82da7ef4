"""A figure that is laid out in points from its top left corner, and the small panels on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zentroid.report.colours import FAINT, INK, MUTED, RULE, colour, marker
from zentroid.report.language import Language
from zentroid.report.plots.marks import Align, Area, Dots, Line, Mark, Words, badge
from zentroid.report.plots.ruler import Ruler
from zentroid.report.plots.text import LEADING, SMALL, text_width

Ticks = Mapping[float, str]

_NO_AXIS = Ruler(1, 0)


@dataclass
class Sheet:
    language: Language
    width: float
    height: float
    marks: list[Mark] = field(default_factory=list)

    def text(self, x: float, y: float, text: str, align: Align = "center", ink: str = INK, **style: Any) -> None:
        """Centred on y."""
        self.marks.append(Words(np.array([(x, y)]), text, align, ink, **style))

    def lines(self, x: float, y: float, lines: Sequence[str], align: Align = "center", **style: Any) -> None:
        """Several lines of text, together centred on y, or on x where they are upright."""
        for position, line in enumerate(lines):
            shift = (position - (len(lines) - 1) / 2) * LEADING
            self.text(*((x + shift, y) if "upright" in style else (x, y + shift)), line, align, **style)

    def area(self, corners: ArrayLike, fill: str, layer: float = 2) -> None:
        self.marks.append(Area(np.asarray(corners, dtype=float), fill, layer))

    def box(self, left: float, top: float, width: float, height: float, fill: str, layer: float = 2) -> None:
        right, bottom = left + width, top + height
        self.area([(left, top), (right, top), (right, bottom), (left, bottom)], fill, layer)

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self.marks.append(Dots(np.array([(x, y)]), fill, 2 * radius))

    def line(self, points: ArrayLike, ink: str, width: float = 0.6, dashed: bool = False, layer: float = 3) -> None:
        self.marks.append(Line(np.asarray(points, dtype=float), ink, width, dashed, layer))

    def cloud(self, points: np.ndarray, groups: np.ndarray, size: float) -> None:
        for group in np.unique(groups).tolist():
            self.marks.append(Dots(points[groups == group], colour(group), size, marker(group)))

    def badge(self, x: float, y: float, group: int, height: float = 13) -> None:
        self.marks += badge((x, y), group, height)


@dataclass(frozen=True)
class Panel:
    sheet: Sheet
    left: float
    top: float
    width: float
    height: float
    x: Ruler
    y: Ruler = _NO_AXIS

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def across(self, values: ArrayLike) -> np.ndarray:
        return self.left + self.width * self.x.share(values)

    def down(self, values: ArrayLike) -> np.ndarray:
        return self.bottom - self.height * self.y.share(values)

    def at(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        return np.column_stack([self.across(x), self.down(y)])

    def values_at(self, places: np.ndarray) -> np.ndarray:
        """The reverse of `at`."""
        shares = (places[:, 0] - self.left) / self.width, (self.bottom - places[:, 1]) / self.height
        return np.column_stack([self.x.value_at(shares[0]), self.y.value_at(shares[1])])

    def shade(self) -> None:
        self.sheet.box(self.left, self.top, self.width, self.height, FAINT, layer=0)

    def x_ticks(self, most: int, grid: bool = True) -> None:
        ticks = self.x.ticks(most, self.sheet.language)
        while most > 2 and max(map(text_width, ticks.values()), default=0) * len(ticks) > self.width * 0.9:
            most -= 1
            ticks = self.x.ticks(most, self.sheet.language)
        for x, text in zip(self.across(list(ticks)), ticks.values(), strict=True):
            self.sheet.line([(x, self.top if grid else self.bottom), (x, self.bottom + 3)], RULE, layer=1)
            self.sheet.text(x, self.bottom + 10, text, ink=MUTED, size=SMALL)

    def y_ticks(self, ticks: Ticks, grid: bool = True) -> None:
        for y, text in zip(self.down(list(ticks)), ticks.values(), strict=True):
            self.sheet.line([(self.left - 3, y), (self.left + self.width * grid, y)], RULE, layer=1)
            self.sheet.text(self.left - 5, y, text, "right", MUTED, size=SMALL)

    def quantiles(self, quantiles: ArrayLike, y: float, thickness: float, fill: str) -> None:
        """A whisker over the middle 90 %, a box over the middle half, and a gap in it at the median."""
        lowest, low, median, high, highest = self.across(quantiles)
        top = y - thickness / 2
        self.sheet.line([(lowest, y), (highest, y)], fill, 1.0, layer=1.5)
        self.sheet.box(low - 0.8, top, high - low + 1.6, thickness, fill)
        if high - low > 4:
            self.sheet.line([(median, top), (median, top + thickness)], FAINT, 1.0)
