"""Column names as readers want them: the unit apart, and long ones shortened so that they stay distinct."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

_TEXT, _SHORT = 110, 72  # characters
_UNITS = (
    r"mm|cm|km|m|km2|m2|km²|m²|m³|ha|mg|kg|g|ml|ms|sec|kwh|kw|rpm|hz|°c|°f|kcal|ppm|pct|%|‰|"
    r"chf|eur|usd|gbp|fr\.|€|\$|£|years|days|hours|minutes|jahre|tage|stunden|minuten"
)
_BRACKETS = re.compile(r"(.+?)[\s_]*\[([^\[\]]+)\]")
_PARENTHESES = re.compile(r"(.+?)[\s_]*\(([^()]+)\)")
_SUFFIX = re.compile(rf"(.{{3,}}?)(?:_in_|\sin\s|_)({_UNITS})", re.IGNORECASE)
_UNIT = re.compile(rf"(?:in\s)?(?:{_UNITS})|(?:in|per|je|pro)\s.+|.+(?:\s(?:per|je|pro)\s|/)\w.*", re.IGNORECASE)
_MONTHS = r"jan|feb|mär|mar|apr|mai|may|jun|jul|aug|sep|okt|oct|nov|dez|dec"
_DATE = re.compile(
    rf"\s(?:(?:am|im|on|in|at)\s)?(?:\d\d?\.\d\d?\.|(?:{_MONTHS})[a-z]*\s)?(?:19|20)\d\d(?:-\d\d-\d\d)?\b",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\s(?:von \.\.\. bis \.\.\. Jahren|\([+-]\))|(?:\s[-–])?\s(?:insgesamt|in total)\b", re.IGNORECASE
)
_DIVIDER = re.compile(r"\s[-–]\s|:\s")
_SMALL_WORD = re.compile(r"(?:\s(?:[a-zäöü]{1,4}\.?|[^\w\s]+))+$")


@dataclass(frozen=True)
class Label:
    """A column's name without its unit, in four lengths. Each is distinct among the table's columns."""

    full: str
    text: str  # for sentences and tables: without dates and filler words
    short: str  # for figures
    brief: str  # for the groups' names: also without a question that all columns begin with
    unit: str

    def titled(self) -> str:
        return f"{self.text} ({self.unit})" if self.unit else self.text

    def short_titled(self) -> str:
        return f"{self.short} ({self.unit})" if self.unit else self.short

    def amount(self, number: str) -> str:
        """A formatted number with the unit after it."""
        if not self.unit:
            return number
        return f"{number} ({self.unit})" if self.unit.startswith("in ") else f"{number}\u00a0{self.unit}"


def labels(columns: Sequence[str], titles: Mapping[str, str] | None = None) -> dict[str, Label]:
    """`titles` are the labels that a file gives its columns, which take the place of their names."""
    given = [one_line(column) for column in columns]
    called = _distinct([one_line((titles or {}).get(column, column)) for column in columns], given)
    parts = list(map(_split_unit, called))
    full = _distinct([text for text, _ in parts], called)
    wordy = max(map(len, full), default=0) > _SHORT / 2
    undated = _distinct([_undated(text) for text in full], full) if wordy else full
    lengths = zip(
        full, _within(undated, _TEXT), _within(undated, _SHORT), _within(_items(undated), _SHORT), strict=True
    )
    return {
        column: Label(*texts, unit if texts[0] == name else "")
        for column, texts, (name, unit) in zip(columns, lengths, parts, strict=True)
    }


def spaced(name: str) -> str:
    """An identifier such as MonthlyCharges or CASH_ADVANCE as words. A code such as Q5_1 or pH stays as it is."""
    if not re.fullmatch(r"\w+", name) or re.fullmatch(r"[^\W\d_]{1,2}\d+(?:_\w{1,3})+", name):
        return name
    words = (
        re.sub(r"(?<=[a-zäöü]{2})(?=[A-ZÄÖÜ])|(?<=[A-ZÄÖÜ][a-zäöü])(?=[A-ZÄÖÜ][a-zäöü]{2})", " ", name)
        .replace("_", " ")
        .split()
    )
    shouts = name.isupper() and any(len(word) > 4 and word.isalpha() for word in words)
    return " ".join(word.capitalize() if shouts and len(word) > 3 else word for word in words) or name


def clipped(text: str, limit: int) -> str:
    """On one line, and cut between words where that loses little."""
    text = one_line(text)
    if len(text) <= limit:
        return text
    words = _SMALL_WORD.sub("", text[:limit].rpartition(" ")[0]).rstrip(",;:")
    return (words.rstrip(".") if len(words) >= limit // 3 else text[: limit - 1]) + "…"


def joined(names: Sequence[str]) -> str:
    """With commas, or with semicolons where the names have commas of their own."""
    return ("; " if any("," in name for name in names) else ", ").join(names)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str) -> str:
    """Without line breaks, and without the control characters that steer a terminal or spoil an SVG file."""
    return re.sub(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text).strip(" ")


def _items(texts: list[str]) -> list[str]:
    """Without the question, where most columns are its items."""
    texts = _distinct([re.sub(r"^(\w+), (\w+)$", r"\1/\2", text) for text in texts], texts)  # commas part traits
    parts = [_DIVIDER.split(text, 1) for text in texts]
    topic, count = next(iter(Counter(part[0] for part in parts if len(part) == 2).most_common(1)), ("", 0))
    if count < max(3, len(texts) / 2):
        return texts
    return _distinct([part[-1] if part[0] == topic else text for part, text in zip(parts, texts, strict=True)], texts)


def _within(texts: list[str], limit: int) -> list[str]:
    short = _distinct([_shortened(text, texts, limit) for text in texts], [_ends(text, limit) for text in texts])
    return _distinct(short, [f"{text} #{position}" for position, text in enumerate(short, 1)])


def _distinct(texts: list[str], fallbacks: list[str]) -> list[str]:
    seen = Counter(texts)
    return [text if text and seen[text] == 1 else fallback for text, fallback in zip(texts, fallbacks, strict=True)]


def _split_unit(name: str) -> tuple[str, str]:
    # Parentheses hold many things besides units, as in CO(GT) or "weight (male)".
    match = _BRACKETS.fullmatch(name) or _SUFFIX.fullmatch(name)
    if not match and (enclosed := _PARENTHESES.fullmatch(name)) and _UNIT.fullmatch(enclosed[2]):
        match = enclosed
    text, unit = match.groups() if match and len(match[2]) <= 16 else (name, "")
    unit = re.sub(r"^in\s(?!\d)", "", re.sub(r"\b(k?m)2\b", r"\1²", unit))
    return spaced(text), "%" if unit == "pct" else unit.upper() if unit in ("chf", "eur", "usd", "gbp") else unit


def _undated(text: str) -> str:
    return _DIVIDER.sub(": ", _FILLER.sub("", _DATE.sub("", text)), count=1)


def _shortened(text: str, others: list[str], limit: int) -> str:
    """The topic gives way before the detail, which tells a column from its siblings."""
    if len(text) <= limit:
        return text
    topic, divider, detail = text.partition(": ")
    if not detail:
        words = text.split()
        shared = max((_shared(words[:-1], other.split()) for other in others[:200] if other != text), default=0)
        if shared < 2:
            return clipped(text, limit)
        topic, divider, detail = " ".join(words[:shared]), " ", " ".join(words[shared:])
    detail = _fitted(detail, limit - len(divider) - min(len(topic), limit // 3))
    return _fitted(topic, limit - len(divider) - len(detail)) + divider + detail


def _shared(words: list[str], others: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(words, others, strict=False)))


def _fitted(text: str, limit: int) -> str:
    """Abbreviates very long words before it drops any."""
    text = re.sub(r"/-innen\b|\s\([^()]*\)$", "", text) if len(text) > limit else text
    if len(text) > limit and " " in text:
        text = re.sub(r"\b(?=[^\W\d]{15})([^\W\d]{7,9}[^\W\daeiouäöü])[^\W\d]+", r"\1.", text)
    return clipped(text, limit)


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit // 2].rstrip() + "…" + text[1 - limit // 2 :].lstrip()
