"""Where a figure is drawn: the caller's axes, or new ones in a figure laid out in points."""

import io
from collections.abc import Mapping
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from zentroid.analysis.result import Column
from zentroid.report.colours import GREY, INK, MUTED, RULE, WHITE, colour, legible_on
from zentroid.report.labels import clipped
from zentroid.report.plots.ruler import Ruler
from zentroid.report.subject import Subject

HALF = 330.0  # the width of a figure that shares the page with another
MOST_GROUPS = 60  # that a figure numbers
FONT = 9.0
LINE = 12.5
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a column's name is a dollar
_MOST_VECTOR_DOTS = 700  # beyond it pixels take less room

Ticks = Mapping[float, str]


class Picture(Figure):
    """A figure that shows in a notebook although pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110)
        return file.getvalue()


class Canvas:
    def __init__(self, subject: Subject, ax: Axes | None, narrow: bool) -> None:
        self.subject, self.result, self.language = subject, subject.result, subject.language
        self.ax, self._own = ax, ax is None
        self.width = 290.0 if narrow else 675.0  # of a wide figure
        if ax is not None:
            self.width = max(ax.bbox.width * 72 / ax.figure.dpi, 250)
        self.narrow = self.width < 450

    def title(self, column: Column) -> str:
        """Of an axis, which is logarithmic where the column was clustered so."""
        label = self.subject.labels[column.name].short_titled()
        return self.language.gettext("{title}, log scale", title=label) if column.logged else label

    def axes(self, width: float, height: float, margins: tuple[float, ...] = (0, 0, 0, 0)) -> Axes:
        """Margins go left, top, right, bottom. Fixed ones spare the second drawing that a layout engine needs."""
        if self.ax is None:
            left, top, right, bottom = margins
            figure = Picture((width / 72, height / 72), facecolor=WHITE)
            figure.set_layout_engine("none")
            box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (top + bottom) / height)
            self.ax = figure.add_axes(box)
        return self.ax

    def chart(
        self,
        x: Ruler,
        y: Ruler,
        titles: tuple[str, str],
        *,
        x_ticks: Ticks | None = None,
        size: tuple[float, float] = (HALF, 210),
        legend: list[Line2D] | None = None,
        below: float = 0,
    ) -> Axes:
        """Ordinary axes in the data's own coordinates, which the caller can go on drawing in.

        `below` is more room for the ticks of x.
        """
        y_ticks = y.ticks(6, self.language)
        left = 24 + max(24, *map(text_width, y_ticks.values()), 0)
        words = [wrapped(str(handle.get_label()), HALF - 30, 2) for handle in legend or []]
        keys = 6 + LINE * sum(map(len, words)) if legend else 0
        width, height = size[0] - left - 12, size[1] - 44
        ax = self.axes(size[0], size[1] + below + keys, (left, 8, 12, 36 + below + keys))
        if x_ticks is None:
            longest = max(map(text_width, x.ticks(7, self.language).values()), default=0)
            x_ticks = x.ticks(int(np.clip(width // (longest + 10), 2, 7)), self.language)
        ax.tick_params(labelsize=FONT, labelcolor=MUTED, color=GREY, length=3, width=0.6, pad=3)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set(color=GREY, linewidth=0.6)
        for name, ruler, ticks, title, room in (
            ("x", x, x_ticks, titles[0], width),
            ("y", y, y_ticks, titles[1], height),
        ):
            if ruler.log_offset is not None:
                getattr(ax, f"set_{name}scale")("function", functions=(ruler.even, ruler.uneven))
            axis = getattr(ax, f"{name}axis")
            axis.set_ticks(list(ticks), list(ticks.values()))
            axis.set_label_text(fitted(title, room + 24), fontsize=FONT, color=INK, **AS_TEXT)
        ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        if self._own:
            ax.xaxis.set_label_coords(0.5, -(22 + below) / height)
            ax.yaxis.set_label_coords((13 - left) / width, 0.5)
        if legend:
            self._legend(ax, legend, ["\n".join(lines) for lines in words], (-(left - 8) / width, -38 / height))
        return ax

    def _legend(self, ax: Axes, handles: list[Line2D], words: list[str], corner: tuple[float, float]) -> None:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": corner, "frameon": False} if self._own else {}
        spacing: dict[str, Any] = {"borderaxespad": 0.2, "borderpad": 0.2, "labelspacing": 0.35, "handletextpad": 0.6}
        legend = ax.legend(handles, words, fontsize=FONT, labelcolor=INK, handlelength=1, **spacing, **place)
        for text in legend.get_texts():
            text.set(**AS_TEXT)


def dots(points: np.ndarray, ink: str, size: float, among: int, shape: str = "o", **style: Any) -> Line2D:
    """`among` counts all dots of the figure."""
    style = {"markeredgewidth": 1.0 if shape == "x" else 0, "rasterized": among > _MOST_VECTOR_DOTS} | style
    return Line2D(
        points[:, 0],
        points[:, 1],
        linestyle="",
        marker=shape,
        markersize=size * (1.2 if shape in "x^v" else 1),
        color=ink,
        **style,
    )


def badge(ax: Axes, place: tuple[float, float], group: int, size: float) -> None:
    """A group's number on its colour."""
    style: dict[str, Any] = {"markeredgecolor": WHITE, "markeredgewidth": 1.1, "zorder": 4, "clip_on": False}
    ax.add_line(dots(np.array([place]), colour(group), size, 0, **style))
    font = min(size * 0.6, size * 0.75 / text_width(str(group), 1))
    style = {"ha": "center", "va": "center_baseline", "fontsize": font, "fontweight": 700, "zorder": 5}
    ax.text(place[0], place[1], str(group), color=legible_on(colour(group)), **style, **AS_TEXT)


def key(label: str, ink: str, shape: str = "o") -> Line2D:
    """An entry of a legend."""
    return dots(np.empty((0, 2)), ink, 6, 0, shape, label=label)


def grid(ax: Axes) -> None:
    ax.hlines(ax.get_yticks(), *ax.get_xlim(), color=RULE, linewidth=0.5, zorder=0)


def text_width(text: str, size: float = FONT) -> float:
    """An estimate, since the reader's browser picks the font."""
    return size * sum(_width(character) for character in text)


def fitted(text: str, room: float, size: float = FONT) -> str:
    limit = len(text)
    while limit > 3 and (width := text_width(clipped(text, limit), size)) > room:
        limit = max(3, min(limit - 1, int(limit * room / width) + 1))
    return clipped(text, limit)


def wrapped(text: str, room: float, most: int, size: float = FONT) -> list[str]:
    lines: list[str] = []
    words = text.split(" ")
    while words:
        count = 1
        while count < len(words) and text_width(" ".join(words[: count + 1]), size) <= room:
            count += 1
        count = len(words) if len(lines) == most - 1 else count
        lines.append(fitted(" ".join(words[:count]), room, size))
        words = words[count:]
    return lines


def _width(character: str) -> float:
    if character in " .,:;()/-ijlftrI!'":
        return 0.34
    if character in "mwMW%…" or east_asian_width(character) in "WF":
        return 0.98
    return 0.7 if character.isupper() else 0.6
