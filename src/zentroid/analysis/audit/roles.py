"""What each column is. This is the one place that decides it.

Each sign gives points to some roles or takes them away, and the role with the most points wins. A number starts with 3
points for being a measurement, so a hint of 2 or 3 needs a second sign to prevail, and 5 or more stands alone.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import lru_cache

import numpy as np
import polars as pl

from zentroid.analysis.audit.codes import accepted_codes
from zentroid.analysis.audit.evidence.batteries import NO_ITEM, company_of, shared_codes
from zentroid.analysis.audit.evidence.contents import Contents, Source, contents_of
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.blocks.threads import map_threads
from zentroid.table import Declared, Stray


class Role(StrEnum):
    """In a tie, the earlier wins."""

    NUMBER = auto()
    FLAG = auto()
    CATEGORY = auto()
    RATING = auto()
    CYCLE = auto()
    YEAR = auto()
    DATE = auto()
    KEY = auto()
    CONTACT = auto()
    FREE_TEXT = auto()
    EARLIER_RESULT = auto()
    SURVEY_WEIGHT = auto()
    PARADATA = auto()


_NEVER = -99
_POINTS: dict[Sign, dict[str, int]] = {
    # The name
    Sign.NAMED_QUANTITY: {"number": 3, "key": -2},
    Sign.MENTIONS_QUANTITY: {"number": 1},
    Sign.NAMED_ID: {"key": 6, "category": 5},
    Sign.NAMED_PERSONAL_ID: {"key": 7},
    Sign.NAMED_POSTCODE: {"key": 7},
    Sign.NAMED_NUMBER: {"key": 4, "category": 3},
    Sign.NAMED_PERSON: {"key": 4},
    Sign.NAMED_UNIT: {"key": 4, "category": 3},
    Sign.HINTS_AT_KEY: {"key": 2},
    Sign.NAMED_CATEGORY: {"category": 5, "key": 2},
    Sign.HINTS_AT_CATEGORY: {"category": 3},
    Sign.NAMED_DATE: {"date": 6},
    Sign.HINTS_AT_DATE: {"date": 3},
    Sign.NAMED_YEAR: {"year": 3, "key": -1},
    Sign.NAMED_CONTACT: {"contact": 3, "key": _NEVER},
    Sign.NAMED_COMMENT: {"free_text": 2},
    Sign.NAMED_CLUSTER: {"earlier_result": 8},
    Sign.NAMED_SURVEY_WEIGHT: {"survey_weight": 7},
    Sign.HINTS_AT_WEIGHT: {"survey_weight": 3},
    Sign.NAMED_PARADATA: {"paradata": 3},
    # The values
    Sign.NUMBERS: {"number": 3},
    Sign.TEXT: {"category": 3, "key": 3, "contact": 3, "free_text": 3, "number": _NEVER, "survey_weight": _NEVER},
    Sign.FRACTIONS: {"category": _NEVER, "key": _NEVER, "earlier_result": _NEVER},
    Sign.NEGATIVE: {"key": -3, "survey_weight": _NEVER},
    Sign.FEW_VALUES: {"category": 1, "contact": -3, "free_text": -3},
    Sign.FEW_WORDS: {"key": -4},
    Sign.UP_TO_THREE: {"rating": 4, "number": -3},
    Sign.ONE_AND_TWO: {"category": 4, "rating": _NEVER},
    Sign.YES_NO: {"flag": 7, "category": _NEVER, "rating": _NEVER, "key": _NEVER},
    Sign.UNIQUE: {"key": 1, "category": -6},
    Sign.FLAT: {"key": 1, "category": 1},
    Sign.TAPERING: {"number": 2},
    Sign.RUNNING: {"key": 5, "cycle": -2},
    Sign.ISSUED: {"key": 5},
    Sign.NUMBERED_HIGH: {"key": 2, "category": 2},
    Sign.LONG_NUMBERS: {"contact": 3},
    Sign.SAME_LENGTH: {"key": 2},
    Sign.SAME_PREFIX: {"key": 3},
    Sign.DATES: {"date": 14},
    Sign.DATE_RANGE: {"date": 3},
    Sign.RECENT_DATES: {"date": 1},
    Sign.YEAR_RANGE: {"year": 3},
    Sign.RECENT_YEARS: {"year": 2},
    Sign.FULL_CIRCLE: {"cycle": 6},
    Sign.MEAN_OF_ONE: {"survey_weight": 3},
    Sign.ON_SCALE: {"rating": 4},
    Sign.ORDERED_WORDS: {"rating": 6, "category": _NEVER},
    Sign.SENTENCES: {"free_text": 4},
    Sign.ADDRESSES: {"contact": 20},
    # The neighbours; see also `role_of`
    Sign.TICK_BOX: {"flag": 14},
    Sign.IN_FORM: {"paradata": 6},
    Sign.AMONG_COUNTS: {"number": 8},
    Sign.AMONG_RANKS: {"number": 4},
    # The file
    Sign.LABELLED: {"category": 4, "number": -3},
    Sign.DECLARED_NOMINAL: {"category": 1},
    Sign.DECLARED_SCALE: {"number": 1},
    Sign.LEADING_ZEROS: {"key": 7},
}
_ITEM = _ORDINAL = 4  # points for a rating, where the values are on a scale at all
_THREADED_ROWS = 5000  # on shorter columns the time goes to Python, which threads only slow down
_ROUNDS = 3  # codes at one end of a column can hide those at the other


@dataclass(frozen=True)
class Column:
    """A column with all that is known about it."""

    contents: Contents
    signs: frozenset[Sign]
    role: Role
    scale: dict[float, str]  # if it is taken as a rating: each point's text by its number
    nothing_of: str | None = None  # it is a rate, and its zeros are those of this column
    period: float | None = None  # of a cycle, if the user has given it

    @property
    def name(self) -> str:
        return self.contents.name

    @property
    def is_item(self) -> bool:
        return self.role in (Role.RATING, Role.FLAG, Role.CATEGORY) and _is_item(self.signs)

    @property
    def is_coarse(self) -> bool:
        """Whether it has up to three values and stands alone, as codes do more often than measurements."""
        return self.role == Role.RATING and Sign.UP_TO_THREE in self.signs and not self.is_item

    @property
    def varies(self) -> bool:
        return self.contents.varies or Sign.TICK_BOX in self.signs


def judge_columns(
    frame: pl.DataFrame, declared: Mapping[str, Declared], strays: Mapping[str, Stray], na: Mapping[str, Sequence[str]]
) -> dict[str, Column]:
    """Each column's missing-value codes and role, whatever the order of the rows. `na` is by column."""
    undeclared = Declared()
    sources = [
        Source(cells, declared.get(name, undeclared), strays.get(name), na.get(name))
        for name, cells in zip(frame.columns, frame.get_columns(), strict=True)
    ]
    is_long = frame.height >= _THREADED_ROWS
    contents = _without_codes(map_threads(contents_of, sources) if is_long else list(map(contents_of, sources)))
    bases = _rates_of_nothing(contents)
    for j in bases:
        contents[j] = contents_of(sources[j], contents[j].guessed | {0.0})
    columns = {}
    for j, (own, company) in enumerate(zip(contents, company_of(contents), strict=True)):
        signs = own.signs | company.signs
        columns[own.name] = Column(own, signs, role_of(signs), dict(company.scale), bases.get(j))
    return columns


@lru_cache(4096)
def role_of(signs: frozenset[Sign]) -> Role:
    points = Counter[str]()
    for sign in signs:
        points.update(_POINTS.get(sign, {}))
    if Sign.ON_SCALE in signs:
        points[Role.RATING] += _ITEM * _is_item(signs) + _ORDINAL * (Sign.DECLARED_ORDINAL in signs)
    return max(Role, key=lambda role: points[role])


def _is_item(signs: frozenset[Sign]) -> bool:
    """A region coded 1 to 5 is no item of the battery beside it, but "Country" between "Folk" and "Classical" is."""
    return Sign.IN_BATTERY in signs and (Sign.BETWEEN_ITEMS in signs or not signs & NO_ITEM)


def _without_codes(contents: list[Contents]) -> list[Contents]:
    for _ in range(_ROUNDS):
        found = accepted_codes([own.suspects for own in contents], [own.values for own in contents])
        if not any(found):
            break
        contents = [
            contents_of(c.source, c.guessed | new) if new else c for c, new in zip(contents, found, strict=True)
        ]
    for j, codes in shared_codes(contents).items():
        if not codes <= contents[j].guessed:
            contents[j] = contents_of(contents[j].source, contents[j].guessed | codes)
    return contents


def _rates_of_nothing(contents: Sequence[Contents]) -> dict[int, str]:
    """By rate, the count that is 0 in just the rows where the rate is. There the rate is not 0 but undefined."""
    rates = [j for j, own in enumerate(contents) if own.has_zero_apart]
    if not rates:
        return {}

    def zeros(own: Contents) -> bytes:
        return np.packbits(own.source.numbers() == 0).tobytes()

    counts = [own for own in contents if Sign.NUMBERS in own.signs and not own.signs & {Sign.FRACTIONS, Sign.YES_NO}]
    bases = {zeros(own): own.name for own in sorted(counts, key=lambda own: own.name) if not own.has_zero_apart}
    return {j: base for j in rates if (base := bases.get(zeros(contents[j]))) is not None}
