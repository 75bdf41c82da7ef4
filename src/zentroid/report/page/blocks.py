"""What a page is made of. All strings are plain text; the macro of a block's name turns it into HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

from zentroid.report.findings import Note


@dataclass(frozen=True)
class Words:
    text: str
    style: str = ""  # "lead", "aside" or "quote"


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Callout:
    label: str
    text: str
    style: str  # the verdict


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Cell:
    text: str = ""
    detail: str = ""  # in small print
    group: int | None = None  # its badge stands before the text
    bar: float | None = None  # 0..1
    whisker: tuple[float, float] | None = None  # over the bar, on its scale
    parts: Sequence[tuple[int, float]] = ()  # a bar of groups' shares
    lean: float | None = None  # -1..1, a bar to either side
    tint: int | None = None  # the group whose colour the bar has
    shade: str | None = None  # the colour behind it
    mark: str = ""  # after the text
    strong: bool = False
    span: int = 1
    style: str = ""  # "barred" in a column of bars, and "opens" where that also opens a set of columns


@dataclass(frozen=True)
class Row:
    """Its first cell names it."""

    cells: Sequence[Cell | str]
    style: str = ""  # "chosen", "total", "part", "level" or "aside"


@dataclass(frozen=True)
class Table:
    head: Sequence[Cell | str]
    rows: Sequence[Row]
    note: str = ""
    # "groups", "profile", "solutions", "narrow" or "explained"; for phones, "stacked" or "trimmed" of its last column
    style: str = ""


@dataclass(frozen=True)
class Image:
    svg: bytes
    width: int  # CSS pixels
    height: int

    @property
    def is_wide(self) -> bool:
        return self.width > 600


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    image: Image
    for_phones: Image | None


@dataclass(frozen=True)
class Figures:
    """Side by side, as far as they fit."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Notes:
    notes: Sequence[Note]
    style: str = ""  # "alert"


@dataclass(frozen=True)
class Listing:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    facts: dict[str, str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Card:
    group: int
    title: str
    subtitle: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Fold:
    """What few readers need, closed until they ask for it."""

    title: str
    blocks: Sequence["Block"]


Block = Title | Callout | Fold | Words | Heading | Table | Figures | Notes | Listing | Facts | Code | Card


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]
