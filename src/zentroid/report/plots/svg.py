"""Figures as small SVG files. Words stay words, so the reader's own fonts draw any script."""

from html import escape
from itertools import groupby

import numpy as np

from zentroid.report.labels import one_line
from zentroid.report.plots.marks import Area, Dots, Line, Mark, Words
from zentroid.report.plots.sheet import Sheet

_FONTS = "'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
# From a dot's centre, in units of its size.
_OUTLINES = {
    "^": [(0, -0.6), (0.6, 1.1), (-1.2, 0)],
    "v": [(0, 0.6), (0.6, -1.1), (-1.2, 0)],
    "D": [(0, -0.6), (0.6, 0.6), (-0.6, 0.6), (-0.6, -0.6)],
}


def svg(sheet: Sheet) -> bytes:
    width, height = f"{sheet.width:.0f}", f"{sheet.height:.0f}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONTS}"><rect width="100%" height="100%" fill="#fff"/>'
    ]
    for style, marks in groupby(sorted(sheet.marks, key=lambda mark: mark.layer), _style):
        if style:
            parts.append(f'<path {style} d="{"".join(map(_path, marks))}"/>')
        else:
            parts += [_text(words) for words in marks if isinstance(words, Words) and words.text]
    return "\n".join([*parts, "</svg>\n"]).encode()


def _style(mark: Mark) -> str:
    """Marks that follow each other in one style share a path."""
    match mark:
        case Line():
            dashes = ' stroke-dasharray="4 2.5"' * mark.dashed
            return f'fill="none" stroke="{mark.ink}" stroke-width="{mark.width}" stroke-linejoin="round"{dashes}'
        case Area():
            return f'fill="{mark.fill}"'
        case Dots(shape="o" | "s"):  # a line of no length shows as its cap
            cap = "round" if mark.shape == "o" else "square"
            return f'stroke="{mark.ink}" stroke-width="{mark.size:.1f}" stroke-linecap="{cap}" opacity="{mark.opacity}"'
        case Dots():
            return f'{"stroke" if mark.shape == "x" else "fill"}="{mark.ink}" opacity="{mark.opacity}"'
    return ""


def _path(mark: Mark) -> str:
    known = np.isfinite(mark.points).all(axis=1)
    places = [f"{x:.1f} {y:.1f}" for x, y in mark.points[known].tolist()]
    if isinstance(mark, Dots):
        return "".join(f"M{place}{outline}" for outline in [_outline(mark)] for place in places)
    goes_on = np.r_[False, known[:-1]][known].tolist()
    return "".join("ML"[joined] + place for joined, place in zip(goes_on, places, strict=True))


def _outline(dots: Dots) -> str:
    if dots.shape == "x":
        return "m-{0:.1f}-{0:.1f}l{1:.1f} {1:.1f}m0-{1:.1f}l-{1:.1f} {1:.1f}".format(dots.size / 2, dots.size)
    if dots.shape in _OUTLINES:
        return "m" + " ".join(f"{x * dots.size:.1f} {y * dots.size:.1f}" for x, y in _OUTLINES[dots.shape]) + "z"
    return "h0"


def _text(words: Words) -> str:
    x, y = words.points[0] + words.shift
    if not np.isfinite(x + y):
        return ""
    drop = 0.35 * words.size  # from the middle to the baseline
    place = f'x="{x:.1f}" y="{y + drop:.1f}"'
    if words.upright:
        place = f'transform="translate({x + drop:.1f} {y:.1f})rotate(-90)"'
    style = f'font-size="{words.size:.1f}" fill="{words.ink}" text-anchor="{_ANCHORS[words.align]}"'
    style += ' font-weight="700"' * words.bold + ' stroke="#fff" stroke-width="2.5" paint-order="stroke"' * words.halo
    return f"<text {place} {style}>{escape(one_line(words.text), quote=False)}</text>"
