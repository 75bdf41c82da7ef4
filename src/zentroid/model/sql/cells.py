"""A column of the database as a variable's values. The query cannot know the column's type, so it suits any."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from zentroid.model.sql.dialect import Dialect, ascii_lower
from zentroid.model.sql.terms import Term, call, case, compared, node
from zentroid.model.values import LARGEST

_USUAL_MISSING = ("", "nan", "na", "n/a", "null", "-", ".")
_CLOCK = (
    "CASE WHEN :cell_text LIKE '__:__:__%' THEN CAST(SUBSTRING(:cell_text, 1, 2) AS DOUBLE) * 3600 "
    "+ CAST(SUBSTRING(:cell_text, 4, 2) AS DOUBLE) * 60 + CAST(SUBSTRING(:cell_text, 7, 9) AS DOUBLE) END"
)


@dataclass
class Cells:
    """What a variable's `sql` method is given."""

    dialect: Dialect
    column: Any
    text: Any
    na: Sequence[str]  # the values that the option declares missing in this column
    _number: Term | None = field(default=None, init=False)  # where `assign` would refuse text that is no number

    def numbers(self, missing_codes: Iterable[float], hours: bool = False, strict: bool = True) -> Term:
        """With `hours`, a time span or a time of day counts as its hours. Unless `strict`, other text is missing."""
        number = self._filled(self.dialect.number)
        if hours:
            seconds = [self._filled(template) for template in (self.dialect.interval, _CLOCK) if template]
            number = call("COALESCE", number, *(each / 3600.0 for each in seconds))
        self._number = number if strict else None
        for code in missing_codes:
            number = call("NULLIF", number, float(code))
        return number

    def looked_up(self, values: Mapping[str, float], other: Any = math.nan, spellings: Iterable[str] = ()) -> Term:
        """The value under each cell's `level_key`, and `other` where there is none. An empty cell's key is "".

        `spellings` are those of the fitted table, which SQL may not be able to reduce to their keys.
        """
        values = {"": math.nan, "nan": values.get("", math.nan), **values}
        exact = {key: value for key, value in values.items() if len(key) <= 2 and key.lower() != key.upper()}
        exact |= dict.fromkeys(self.na, values[""])
        lowered = {text: values[key] for key in values if key not in exact for text in _as_lowered(key)}
        for spelling in spellings:
            if (key := " ".join(spelling.lower().split())) in values and len(key) > 2:
                lowered |= dict.fromkeys([spelling.lower(), ascii_lower(spelling)], values[key])
        return self._by_text(self._trimmed, exact, self._by_text(call("LOWER", self._trimmed), lowered, other))

    @property
    def is_unreadable(self) -> Term | None:
        """1 where a cell is neither a finite number nor missing, and else 0; None where any cell can be read."""
        if self._number is None:
            return None
        missing = map(self.dialect.string, dict.fromkeys([*_USUAL_MISSING, *map(ascii_lower, self.na)]))
        is_missing = exp.In(this=node(call("LOWER", self._trimmed)), expressions=list(missing))
        return case([(compared(exp.LT, abs(self._number), LARGEST), 0), (is_missing, 0)], 1)

    @property
    def _trimmed(self) -> Term:
        return call("COALESCE", exp.Trim(this=self.text), exp.Literal.string(""))

    def _by_text(self, text: Term, values: Mapping[str, float], other: Any) -> Term:
        needless = isinstance(other, float) and math.isnan(other)
        branches = [(key, value) for key, value in values.items() if not (needless and math.isnan(value))]
        return case([(self.dialect.string(key), float(value)) for key, value in branches], other, of=text)

    def _filled(self, template: str) -> Term:
        return Term(self.dialect.filled(template, cell=self.column, cell_text=self.text))


def _as_lowered(key: str) -> list[str]:
    """What LOWER may make of the cells with this key. Some databases lower only A to Z, or write 2 as 2.0."""
    if re.fullmatch(r"-?[0-9]+", key):
        return [key, f"{key}.0", f"{key}.00"]
    return [key, *(ascii_lower(text) for text in (key.upper(), key.title(), key.capitalize()) if text.lower() == key)]
