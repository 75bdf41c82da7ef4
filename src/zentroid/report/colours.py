"""One colour per group, in the page, the figures and the terminal."""

# Okabe and Ito's palette for colour-blind readers, continued with colours of Paul Tol's.
_PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#999933",
    "#882255",
    "#8c6d4f",
)
# For known labels and for levels, which are no groups. The second set is Paul Tol's light one, for areas with text.
OTHER_COLOURS = ("#332288", "#cc6677", "#999933", "#44aa99", "#aa4499", "#6699cc", "#117733", "#882255", "#ddaa33")
LEVEL_COLOURS = ("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33")
_BELOW, _LEVEL, _ABOVE = "#8c510a", "#ebebe8", "#01665e"  # hues that no early group has
_SHADES = (0.0, 0.45, -0.4, 0.25, -0.2, 0.6)
_MARKERS = "os^Dv"

MARKS = {1: "▲", -1: "▼", 0: ""}  # for a figure above or below the others by more than chance

INK = "#1c2530"
MUTED = "#5b6672"
GREY = "#9aa3ad"
RULE = "#d9dee3"
FAINT = "#f4f6f8"
WHITE = "#ffffff"


def colour(group: int) -> str:
    """It follows the number, so a group that keeps its number next month keeps its colour. 0 is no group."""
    if group < 1:
        return GREY
    turn, position = divmod(group - 1, len(_PALETTE))
    shade = _SHADES[turn % len(_SHADES)]
    return mixed(_PALETTE[position], WHITE if shade > 0 else "#000000", abs(shade))


def diverging(value: float) -> str:
    """For a value from -1 to 1."""
    return mixed(_LEVEL, _ABOVE if value > 0 else _BELOW, abs(value))


def tint(group: int, effect: float) -> str | None:
    """A cell's background: the group's colour above the overall figure, grey below it, and none near it.

    `effect` is in standard deviations.
    """
    if abs(effect) < 0.2:
        return None
    depth = min(0.08 + abs(effect) / 3.2, 0.5)
    return mixed(WHITE, colour(group), round(depth, 2)) if effect > 0 else mixed(WHITE, GREY, round(0.7 * depth, 2))


def marker(group: int) -> str:
    """No palette keeps more than a handful of groups apart for every eye, so shapes help out."""
    return "x" if group < 1 else _MARKERS[(group - 1) // 6 % len(_MARKERS)]


def legible_on(background: str) -> str:
    red, green, blue = bytes.fromhex(background[1:])
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else WHITE


def mixed(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
