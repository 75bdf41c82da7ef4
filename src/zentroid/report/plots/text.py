"""How wide words are, and how they are cut and wrapped to fit."""

from functools import cache
from unicodedata import east_asian_width

from zentroid.report.labels import clipped

FONT, SMALL = 9.0, 8.0  # points
LEADING = 10.5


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


@cache
def _width(character: str) -> float:
    if character in " .,:;()/-ijlftrI!'":
        return 0.34
    if character in "mwMW%…" or east_asian_width(character) in "WF":
        return 0.98
    return 0.7 if character.isupper() else 0.6
