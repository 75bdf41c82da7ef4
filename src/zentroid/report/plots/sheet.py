"""Many small panels in one Matplotlib axes.

A panel costs a hundredth of what axes with ticks cost, and a figure of many panels still fits the caller's one `ax`.
Coordinates are points from the top left corner; marks of one style are gathered into one artist.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from zentroid.report.colours import FAINT, INK, MUTED, RULE, colour, legible_on, marker
from zentroid.report.plots.canvas import AS_TEXT, FONT, Canvas, Ticks, dots, text_width
from zentroid.report.plots.ruler import Ruler

SMALL = 8.0
LEADING = 10.5
_NO_AXIS = Ruler(1, 0)


class Sheet:
    """A context manager: the marks are drawn when it is left."""

    def __init__(self, canvas: Canvas, width: float, height: float) -> None:
        self.language = canvas.language
        self._ax = canvas.axes(width, height)
        self._ax.set_axis_off()
        self._ax.set(xlim=(0, width), ylim=(height, 0))
        self._areas: dict[tuple[str, float], list[Path]] = defaultdict(list)
        self._lines: dict[tuple[str, float, Any, float], list[np.ndarray]] = defaultdict(list)
        self._dots: dict[tuple[str, float, str], list[np.ndarray]] = defaultdict(list)
        self._discs: dict[tuple[str, float], list[tuple[float, float]]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for (fill, layer), paths in self._areas.items():
            self._add(PathPatch(Path.make_compound_path(*paths), facecolor=fill, linewidth=0, zorder=layer))
        for (ink, width, style, layer), lines in self._lines.items():
            x, y = np.concatenate(lines).T
            self._add(Line2D(x, y, color=ink, linewidth=width, linestyle=style, solid_capstyle="butt", zorder=layer))
        for (fill, radius), centres in self._discs.items():
            self._add(dots(np.array(centres), fill, 2 * radius, 0, zorder=4.5))
        count = sum(len(points) for clouds in self._dots.values() for points in clouds)
        for (ink, size, shape), clouds in self._dots.items():
            self._add(dots(np.concatenate(clouds), ink, size, count, shape, zorder=4))

    def text(self, x: float, y: float, text: str, align: str = "center", ink: str = INK, **style: Any) -> None:
        """Centred on y."""
        style = {"fontsize": FONT, "rotation_mode": "anchor", "zorder": 5, **AS_TEXT} | style
        shift = 0.35 * style["fontsize"] / 72  # from the middle to the baseline, in inches
        right, up = (shift, 0) if "rotation" in style else (0, -shift)
        style["transform"] = self._ax.transData + ScaledTranslation(right, up, self._ax.figure.dpi_scale_trans)
        self._add(Text(x, y, text, color=ink, horizontalalignment=align, **style))  # type: ignore[arg-type]

    def area(self, corners: ArrayLike, fill: str, layer: float = 2) -> None:
        points = np.asarray(corners, dtype=float)
        self._areas[fill, layer].append(Path(np.concatenate([points, points[:1]]), closed=True))

    def box(self, left: float, top: float, width: float, height: float, fill: str, layer: float = 2) -> None:
        right, bottom = left + width, top + height
        self.area([(left, top), (right, top), (right, bottom), (left, bottom)], fill, layer)

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self._discs[fill, radius].append((x, y))

    def line(self, points: ArrayLike, ink: str, width: float = 0.6, style: str = "-", layer: float = 3) -> None:
        self._lines[ink, width, style, layer] += [np.asarray(points, dtype=float), np.full((1, 2), np.nan)]

    def cloud(self, points: np.ndarray, groups: np.ndarray, size: float) -> None:
        for group in np.unique(groups).tolist():
            self._dots[colour(group), size, marker(group)].append(points[groups == group])

    def badge(self, x: float, y: float, group: int, height: float = 13) -> None:
        """A group's number on its colour."""
        self.disc(x, y, height / 2, colour(group))
        size = min(height * 0.66, height * 0.76 / text_width(str(group), 1))
        self.text(x, y, str(group), ink=legible_on(colour(group)), fontsize=size)

    def lines(self, x: float, y: float, lines: Sequence[str], align: str = "center", **style: Any) -> None:
        """Several lines of text, together centred on y, or on x where they are rotated."""
        for position, line in enumerate(lines):
            shift = (position - (len(lines) - 1) / 2) * LEADING
            self.text(*((x + shift, y) if "rotation" in style else (x, y + shift)), line, align, **style)

    def _add(self, artist: Any) -> None:
        artist.set_clip_on(False)
        self._ax.add_artist(artist)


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

    def shade(self) -> None:
        self.sheet.box(self.left, self.top, self.width, self.height, FAINT, layer=0)

    def x_ticks(self, most: int, grid: bool = True) -> None:
        ticks = self.x.ticks(most, self.sheet.language)
        while most > 2 and max(map(text_width, ticks.values()), default=0) * len(ticks) > self.width * 0.9:
            most -= 1
            ticks = self.x.ticks(most, self.sheet.language)
        for x, text in zip(self.across(list(ticks)), ticks.values(), strict=True):
            self.sheet.line([(x, self.top if grid else self.bottom), (x, self.bottom + 3)], RULE, layer=1)
            self.sheet.text(x, self.bottom + 10, text, ink=MUTED, fontsize=SMALL)

    def y_ticks(self, ticks: Ticks, grid: bool = True) -> None:
        for y, text in zip(self.down(list(ticks)), ticks.values(), strict=True):
            self.sheet.line([(self.left - 3, y), (self.left + self.width * grid, y)], RULE, layer=1)
            self.sheet.text(self.left - 5, y, text, "right", MUTED, fontsize=SMALL)

    def quantiles(self, quantiles: ArrayLike, y: float, thickness: float, fill: str) -> None:
        """A whisker over the middle 90 %, a box over the middle half, and a gap in it at the median."""
        lowest, low, median, high, highest = self.across(quantiles)
        top = y - thickness / 2
        self.sheet.line([(lowest, y), (highest, y)], fill, 1.0, layer=1.5)
        self.sheet.box(low - 0.8, top, high - low + 1.6, thickness, fill)
        if high - low > 4:
            self.sheet.line([(median, top), (median, top + thickness)], FAINT, 1.0)
