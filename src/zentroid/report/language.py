"""German and English: sentences, numbers and lists.

English literals in the code are the keys, and the German stands in `locale/de/*.po`. Values go in by name and are
written the way the language writes them. Beyond Python's format specifications, `{column:q}` puts a name, or each name
of a list, in quotation marks, and `{count!s}` leaves a value as it is.
"""

import locale
import math
import os
import re
from collections.abc import Iterable
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from string import Formatter
from typing import Any

from zentroid.errors import InputError
from zentroid.report.labels import clipped

CATALOGUES = Path(__file__).with_name("locale")
LONGEST_LIST = 8
_LONGEST_QUOTE = 160
_GERMAN_NUMBERS = str.maketrans({",": ".", ".": ",", "%": "\u00a0%"})


class Language(Formatter):
    def __init__(self, code: str | None = None) -> None:
        self.code = code or _from_locale()

    def gettext(self, literal: str, /, **values: Any) -> str:
        return self.format(_catalogue(self.code).get(literal, literal), **values)

    def ngettext(self, one: str, many: str, count: int, /, **values: Any) -> str:
        """The sentence that suits `count`, which it can use as {count}."""
        return self.gettext(one if count == 1 else many, count=count, **values)

    def error(self, error: InputError) -> str:
        """Line numbers, small counts and the values of options stay as one would type them."""
        values = dict(error.values)
        for name, value in error.values.items():
            typed = name == "line" or re.search(rf"-[\w-]+ \{{{name}\}}", error.template)
            if (
                self.code == "de"
                and isinstance(value, int | float)
                and not typed
                and (value % 1 or abs(value) >= 10_000)
            ):
                values[name] = self.format_field(value, "")
        return _catalogue(self.code).get(error.template, error.template).format(**values)

    def number(self, value: float | None, decimals: int = 0) -> str:
        if value is None or not math.isfinite(value):
            return "–"
        extreme = abs(value) >= 1e15 or (decimals > 9 and value != 0)
        return self._localised(format(value, ".3e" if extreme else f"z,.{min(max(decimals, 0), 9)}f")).replace("-", "−")

    def significant(self, value: float, digits: int = 3) -> str:
        """With at least this many digits; those before the decimal mark all stay."""
        return self.number(value, decimals_for(value, digits))

    def exact(self, value: float) -> str:
        """With no trailing zeros, and none of the noise in a float's last digits."""
        return self._localised(format(value, "z,.12g")).replace("-", "−")

    def signed(self, value: float, decimals: int = 1) -> str:
        return ("+" if round(value, decimals) > 0 else "") + self.number(value, decimals)

    def percent(self, share: float | None, decimals: int = 0) -> str:
        """Never 0 % for something, nor 100 % for less than everything."""
        if share is None or not math.isfinite(share):
            return "–"
        step = 10.0 ** -(decimals + 2)
        if 1e-12 < share <= step / 2:
            return "<\u00a0" + self.percent(step, decimals)
        if 1e-12 < 1 - share <= step / 2:
            return ">\u00a0" + self.percent(1 - step, decimals)
        return self._localised(format(share, f"z,.{decimals}%"))

    def on_cycle(self, value: float, period: float) -> str:
        """A time of day where the period is 24."""
        if period != 24 or not math.isfinite(value):
            return self.number(value, decimals_for(period, 3) - (period >= 20))
        return "{:02}:{:02}".format(*divmod(round(value * 12) * 5 % 1440, 60))

    def between(self, low: str, high: str) -> str:
        """A range of two formatted numbers. A dash beside a minus would be hard to read."""
        if "−" in low + high or ">" in low + high or "<" in low + high:
            return self.gettext("{low} to {high}", low=low, high=high)
        return f"{low.removesuffix('%').rstrip()}–{high}"

    def quoted(self, text: object) -> str:
        return self.gettext("“{text}”", text=clipped(str(text), _LONGEST_QUOTE))

    def mentioned(self, name: str) -> str:
        """In quotation marks only where it would not be clear where the name ends."""
        return name if re.fullmatch(r"[^\W\d]+(?:[ .-][^\W\d]+){0,2}(?: \([^()]+\))?", name) else self.quoted(name)

    def listed(self, items: Iterable[str], longest: int = LONGEST_LIST, total: int = 0) -> str:
        """a, b and c. A long list, or the beginning of one that has `total` items, ends in a count of the rest."""
        words = list(items)
        total = max(total, len(words))
        if total > min(longest, len(words)):
            words = words[: longest - 1]
            words.append(self.gettext("{count} more", count=total - len(words)))
        if len(words) < 2:
            return "".join(words)
        return self.gettext("{first} and {last}", first=", ".join(words[:-1]), last=words[-1])

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            return self.listed(self.format_field(item, format_spec) for item in value)
        if format_spec == "q":
            return self.quoted(value)
        if value is None:
            return "–"
        if not isinstance(value, Real):
            return format(str(value), format_spec)
        if format_spec.endswith("%"):
            return self.percent(float(value), int(format_spec.strip(".%") or 1))
        if format_spec or isinstance(value, Integral):
            return self._localised(format(value, format_spec or ","))
        return self._localised(format(value, "z,.12g"))

    def _localised(self, number: str) -> str:
        return number.translate(_GERMAN_NUMBERS) if self.code == "de" else number


def later(literal: str) -> str:
    """Marks a literal for the catalogue that goes through `gettext` only once the language is known."""
    return literal


def decimals_for(value: float, digits: int) -> int:
    """The decimals that show this many significant digits."""
    if value == 0 or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))


def _from_locale() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or "en"
    return "de" if name.lower().startswith(("de", "german")) else "en"


@cache
def _catalogue(code: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for path in sorted(CATALOGUES.glob(f"{code}/*.po")):
        from babel.messages.pofile import read_po  # English does without

        with path.open("rb") as file:
            entries |= {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}
    return entries
