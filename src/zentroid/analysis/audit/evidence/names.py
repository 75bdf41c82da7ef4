"""What a column's name says. Its head decides: the last word, or the last before a preposition."""

import re
from collections.abc import Iterator
from functools import lru_cache

from zentroid.analysis.audit.evidence import vocabulary as known
from zentroid.analysis.audit.evidence.signs import Sign

_LONGEST = 5  # words; a longer name is a question, whose last word tells nothing
_CAMEL_HUMP = re.compile(r"(?<=[a-zäöüß])(?=[A-ZÄÖÜ])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")


def words_of(name: str) -> str:
    """A column name in lower case, with "CustomerID" and "customer_id" both as "customer id"."""
    return " ".join(re.findall(r"[^\W\d_]+", _CAMEL_HUMP.sub(" ", name))).lower()


def stem_of(name: str) -> str:
    """What pixel_1 and pixel_2 share."""
    return re.sub(r"\d+", "0", name)


def signs_of_name(name: str, label: str | None = None) -> frozenset[Sign]:
    """Where the name says nothing, the variable label of a statistics file may."""
    return _signs(stem_of(name)) or _signs(label or "") - {Sign.UNNAMED}


@lru_cache(4096)
def _signs(name: str) -> frozenset[Sign]:
    if name in ("column_0", "0"):
        return frozenset({Sign.UNNAMED})
    if name == "y":
        return frozenset({Sign.NAMED_TARGET})
    if name.strip() == "KW":  # the calendar week, while kW is a unit
        return frozenset({Sign.HINTS_AT_CATEGORY})
    everything = known.folded(words_of(name)).split()
    words = known.folded(words_of(_BRACKETS.sub(" ", name))).split() or everything
    if known.PARADATA.search(words_of(name)):
        return frozenset({Sign.NAMED_PARADATA, Sign.HINTS_AT_PARADATA})
    if not 0 < len(words) <= _LONGEST:
        return frozenset()
    end = next((j for j, word in enumerate(words) if j and word in known.PREPOSITIONS), len(words))
    return frozenset({*_head_signs(words[:end], words[end:]), *_side_signs(words[:end], everything)})


def _head_signs(phrase: list[str], qualifier: list[str]) -> Iterator[Sign]:
    """What kind of thing the column holds. The first reading that fits is taken."""
    words, head = phrase + qualifier, phrase[-1]
    personal = known.PERSON.any_of(words)
    if known.SURVEY_WEIGHT.any_of(phrase) or (head in known.WEIGHT and known.SAMPLING.any_of(phrase[:-1])):
        yield Sign.NAMED_SURVEY_WEIGHT
    elif head in known.POSTCODE or (known.POSTCODE.any_of(phrase) and not _is_quantity(words, head)):
        yield Sign.NAMED_POSTCODE
    elif _is_quantity(words, head):
        yield Sign.NAMED_QUANTITY
    elif known.CONTACT.any_of(phrase) and not (head in known.CATEGORY or head in known.DATE or head == "id"):
        yield Sign.NAMED_CONTACT
    elif known.CLUSTER.any_of(phrase):
        yield Sign.NAMED_CLUSTER
    elif known.PERSONAL.any_of(phrase) or (head == "name" and (personal or known.NAME_PART.any_of(phrase))):
        yield Sign.NAMED_PERSONAL_ID
    elif _is_identifier(words, head):
        yield Sign.NAMED_PERSONAL_ID if personal or words == ["id"] else Sign.NAMED_ID
    elif sign := _sign_of_word(head) or (_sign_of_word(phrase[0]) if phrase[0] in known.LEADING else None):
        yield sign
        if known.QUANTITY.any_of(phrase[:-1]):
            yield Sign.MENTIONS_QUANTITY
    elif known.QUANTITY.any_of(phrase):
        yield Sign.MENTIONS_QUANTITY


def _is_quantity(words: list[str], head: str) -> bool:
    """Also num_orders and no_of_employees, but not num_client."""
    counts = (
        len(words) > 1 and words[0] in known.COUNTERS and not (words[-1] in known.PERSON or words[-1] in known.THING)
    )
    return counts or known.PER.any_of(words[1:]) or head in known.QUANTITY or head in known.SIGNED or head in known.RATE


def _is_identifier(words: list[str], head: str) -> bool:
    """Also "invoice no", "num_client" and "custid", but not "paid" or a bare "number"."""
    glued = re.fullmatch("(.+?)(?:id|no|num|number|key|code)", head)
    if glued and (glued[1] in known.PERSON or glued[1] in known.THING):
        return True
    of_something = known.PERSON.any_of(words) or known.THING.any_of(words)
    numbered = head in known.NUMBER_OF or words[0] in known.NUMBER_OF or words[0] == "nr"
    return head in known.ID or (len(words) > 1 and words[0] in ("id", "cod")) or (of_something and numbered)


def _sign_of_word(word: str) -> Sign | None:
    for words, sign in (
        (known.ID, Sign.NAMED_ID),
        (known.DATE, Sign.NAMED_DATE),
        (known.CATEGORY, Sign.NAMED_CATEGORY),
        (known.CATEGORY_HINT, Sign.HINTS_AT_CATEGORY),
        (known.COMMENT, Sign.NAMED_COMMENT),
        (known.KEY_HINT, Sign.HINTS_AT_KEY),
        (known.NUMBER_OF, Sign.NAMED_NUMBER),
        (known.PERSON, Sign.NAMED_PERSON),
        (known.UNIT, Sign.NAMED_UNIT),
    ):
        if word in words:
            return sign
    return Sign.NAMED_UNIT if known.GLUED_ID.fullmatch(word) else None


def _side_signs(phrase: list[str], everything: list[str]) -> Iterator[Sign]:
    """Signs that need the values or the neighbours to mean anything."""
    head, is_per = phrase[-1], known.PER.any_of(everything[1:])
    for holds, sign in (
        (known.SIGNED.any_of(everything), Sign.NAMED_SIGNED),
        (is_per or known.RATE.any_of(everything), Sign.NAMED_RATE),
        (known.DATE_HINT.any_of(everything), Sign.HINTS_AT_DATE),
        (not is_per and known.YEAR.any_of(phrase), Sign.NAMED_YEAR),
        (not is_per and head in known.HOUR, Sign.NAMED_HOUR),
        (head in known.DIRECTION, Sign.NAMED_DIRECTION),
        (
            head in known.WEIGHT and all(word in known.PERSON or word == "final" for word in everything[:-1]),
            Sign.HINTS_AT_WEIGHT,
        ),
        (known.PARADATA_HINT.any_of(everything), Sign.HINTS_AT_PARADATA),
        (known.BACKGROUND.any_of(everything), Sign.NAMED_BACKGROUND),
        (head in known.TARGET and (len(everything) == 1 or len(head) > 5), Sign.NAMED_TARGET),
        (everything == ["name"], Sign.NAMED_PERSON),
    ):
        if holds:
            yield sign
