"""What a column's text shows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from zentroid.analysis.audit.evidence.answers import is_no_answer
from zentroid.analysis.audit.evidence.numerals import are_few
from zentroid.analysis.audit.evidence.signs import Sign
from zentroid.model.variables.levels import cell_texts, level_key

_LOOKED_AT = 200  # distinct texts
_SENTENCE = 6  # words
_LONGEST_NAME = 50  # characters on average
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-zäé]*\.?"
_DATE = re.compile(
    r"\d{1,4}([./-])\d{1,2}\1(?:\d{4}|\d\d?)\b(?![./-]\d)|\d{1,2}:\d\d|(?:19|20)\d\d(?:[-/]\d\d|[- ]?[QMW]\d\d?)$"
    rf"|(?:\d\d?[ .-]+)?{_MONTH}[ ,.-]+(?:\d\d?[ ,]+)?(?:\d{{4}}|\d\d)\b|(?:Q[1-4]|\d\d)[ ./-](?:19|20)\d\d$",
    re.IGNORECASE,
)
_EMAIL = r"[^\s@]@[\w-]+\.\w"
_ADDRESS = re.compile(
    r"^(?:\+|00?[1-9]\d{0,4}[ /-]|\(\d{2,5}\))[\d ()/.-]{6,18}$|^(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}\b"  # phone
    r"|^\d{1,3}(?:\.\d{1,3}){3}$|^[A-Z]{2}\d\d(?: ?[\dA-Z]{4}){3,}"  # IP address, IBAN
    r"|^\d+\w?,? .*\b(?i:st|street|ave|avenue|rd|road|lane|ln|drive|dr|blvd|way|court|ct|place|rue|boulevard)\b"
    r"|(?i:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|ring|damm|straat|laan) ?\d+|^(?i:via|calle|rua|avenida) .*\d"
)


@dataclass(frozen=True)
class Texts:
    """A column's distinct texts. Spellings of one level count together, under the commonest."""

    counts: dict[str, int]  # of the commonest, in descending order
    no_answers: tuple[str, ...]  # such as "don't know"; they are counted nowhere here
    distinct: int
    filled: int
    has_email: bool

    @classmethod
    def of(cls, column: pl.Series) -> "Texts":
        cells = column if column.dtype == pl.String else cell_texts(column)
        found = cells.drop_nulls().rename("text").value_counts()
        distinct, filled = found.height, cells.count()
        if distinct > _LOOKED_AT:  # the hash picks among equally rare texts, whatever the order of the rows
            has_email = bool(found["text"].str.contains(_EMAIL).any())
            found = found.top_k(_LOOKED_AT, by=["count", pl.col("text").hash()])
        else:
            has_email = any("@" in text and re.search(_EMAIL, text) for text in found["text"])
        pairs = sorted(((text.strip(), count) for text, count in found.rows()), key=lambda pair: (-pair[1], pair[0]))
        # Beside EU and AS, NA is North America.
        abbreviated = sum(len(text) == 2 and text.isupper() for text, _ in pairs) > 2
        spellings: dict[str, str] = {}
        counts, no_answers = Counter[str](), Counter[str]()
        for text, count in pairs:
            missing = not text or (is_no_answer(text) and not (abbreviated and text == "NA"))
            (no_answers if missing else counts)[spellings.setdefault(level_key(text), text)] += count
        distinct -= len(pairs) - len(counts)
        return cls(
            dict(counts.most_common()),
            tuple(filter(None, no_answers)),
            distinct,
            filled - no_answers.total(),
            has_email,
        )


def signs_of_text(texts: Texts) -> Iterator[Sign]:
    examples, few = list(texts.counts), are_few(texts.distinct, texts.filled)
    yield Sign.TEXT
    if few:
        yield Sign.FEW_VALUES
    if few and texts.distinct <= 8:
        yield Sign.FEW_WORDS
    if texts.distinct >= 0.9 * texts.filled:
        yield Sign.UNIQUE
    with_digits = [text for text in examples if re.search(r"\d", text)]
    if sum(_DATE.match(text) is not None for text in with_digits) > 0.9 * len(examples):
        yield Sign.DATES
    elif texts.has_email or sum(_ADDRESS.search(text[:200]) is not None for text in with_digits) > len(examples) / 3:
        yield Sign.ADDRESSES
    words, characters = sum(text.count(" ") + 1 for text in examples), sum(map(len, examples))
    if not few and (words >= _SENTENCE * len(examples) or characters > _LONGEST_NAME * len(examples)):
        yield Sign.SENTENCES
