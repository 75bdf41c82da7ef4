"""Figures as small SVG files that are the same on every run."""

import base64
import io
import re
import threading
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from PIL import Image

from zentroid.report.plots import Plots

# Words stay words, so the reader's own fonts draw any script. DejaVu, which measures them, is the widest of these.
_FONTS = "'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"
_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "zentroid", "font.sans-serif": ["DejaVu Sans"]}
_NEEDLESS = re.compile(r'font-family: [^;"]*;? ?| transform="rotate\(-?0 [^"]*"')
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
_PIXELS_PER_INCH = 144
_settings_in_use = threading.Lock()  # two threads would restore each other's


def drawn(plots: Plots, names: Iterable[str]) -> dict[str, bytes]:
    defaults: dict[Any, Any] = {
        name: value
        for name, value in dict.items(matplotlib.rcParamsDefault)
        if not name.startswith("backend") and value != dict.get(matplotlib.rcParams, name)
    }
    with _settings_in_use, matplotlib.rc_context(defaults | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return {name: _svg(getattr(plots, name)()) for name in names}


def _svg(figure: Figure) -> bytes:
    file = io.StringIO()
    figure.set_dpi(_PIXELS_PER_INCH)
    FigureCanvasSVG(figure).print_svg(file, metadata=_NO_METADATA)
    svg = re.sub(r"<(?:path|use) [^>]*>", _tightened, file.getvalue())
    svg = re.sub(r"<!DOCTYPE[^>]*>\n|(?<=>)\n +(?=<)", "", svg)
    svg = re.sub(r'(?<=data:image/png;base64,)[^"]+', _with_palette, svg)
    svg = re.sub(r"<text [^>]*>", lambda tag: _NEEDLESS.sub("", tag[0]), svg)
    return svg.replace("<svg ", f'<svg font-family="{_FONTS}" ', 1).encode()


def _with_palette(png: re.Match[str]) -> str:
    """Dots have few colours, and take a third of the room with a palette."""
    file = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png[0]))).quantize(255).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


def _tightened(tag: re.Match[str]) -> str:
    """A hundredth of a point is fine enough."""
    return re.sub(r"(?<=\.\d\d)\d+|\n", "", tag[0])
