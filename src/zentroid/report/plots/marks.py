"""What figures are made of. `svg.py` writes marks into a file, and `axes.py` draws them with Matplotlib.

Places are in the figure's own coordinates, and all sizes in points. Higher layers cover lower ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from zentroid.report.colours import INK, WHITE, colour, legible_on
from zentroid.report.plots.text import FONT, text_width

Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Line:
    points: np.ndarray  # a row of NaN breaks it
    ink: str
    width: float = 0.6
    dashed: bool = False
    layer: float = 3


@dataclass(frozen=True)
class Area:
    points: np.ndarray  # its corners
    fill: str
    layer: float = 2


@dataclass(frozen=True)
class Dots:
    points: np.ndarray
    ink: str
    size: float
    shape: str = "o"  # as Matplotlib spells it: o, s, ^, v, D or x
    opacity: float = 1
    layer: float = 4


@dataclass(frozen=True)
class Words:
    points: np.ndarray  # one, at the middle of the line's height
    text: str
    align: Align = "center"
    ink: str = INK
    size: float = FONT
    bold: bool = False
    upright: bool = False  # turned to read from the bottom up
    shift: tuple[float, float] = (0, 0)  # to the right and down
    halo: bool = False  # keeps it legible over lines
    layer: float = 5


Mark = Line | Area | Dots | Words


def badge(place: Sequence[float] | np.ndarray, group: int, size: float = 13, rim: bool = False) -> list[Mark]:
    """A group's number on its colour."""
    points, fill = np.array([place], dtype=float), colour(group)
    font = min(size * 0.66, size * 0.76 / text_width(str(group), 1))
    number = Words(points, str(group), ink=legible_on(fill), size=font, bold=True, layer=6)
    return [*[Dots(points, WHITE, size + 2, layer=5.4)] * rim, Dots(points, fill, size, layer=5.5), number]
