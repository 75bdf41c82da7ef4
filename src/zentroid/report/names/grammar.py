"""What English and German need to know about a column's name to make a phrase of it.

Each rule is a guess from the word's form, and where none applies the phrase is one that cannot be wrong.
"""

import re

from zentroid.report.language import Language

_COUNTED = re.compile(
    r".*(visits|orders|purchases|items|calls|clicks|sessions|transactions|children|complaints|errors|failures|returns"
    r"|logins|employees|besuche|bestellungen|käufe|aufträge|anrufe|klicks|kinder|reklamationen|retouren|störungen)",
    re.IGNORECASE,
)
_NUMBER_OF = re.compile(r"(?:anzahl der|anzahl|number of|number|no of|num|n)\s(?=\w{3})", re.IGNORECASE)
# In English, a low bill length is a short bill.
_DIMENSIONS = {"length": ("short", "long"), "width": ("narrow", "wide"), "depth": ("shallow", "deep")}
_DIMENSION = "(?:very )?(?:short|long|narrow|wide|shallow|deep)"
_TWICE = re.compile(rf"^({_DIMENSION}) (\w+), ({_DIMENSION}) \2$")
# A German adjective's ending, by the last part of the noun.
_ENDINGS = {
    "er": re.compile(r"(?i).*(umsatz|wert|betrag|preis|anteil|verbrauch|gewinn|bestand|rabatt|saldo|druck|lohn|grad)"),
    "e": re.compile(
        r"(?i).*(ung|heit|keit|schaft|tät|enz|quote|zahl|dichte|fläche|dauer|menge|summe|marge|temperatur|kosten|ausgaben|kraft)"
    ),
    "es": re.compile(r"(?i).*(einkommen|gewicht|guthaben|volumen|niveau|risiko|vermögen|produkt|budget)"),
}
_STEMS = {-2: "sehr niedrig", -1: "niedrig", 0: "mittler", 1: "hoh", 2: "sehr hoh"}
_ADJECTIVE = re.compile(
    r"[a-zäöüß]+(?:[^tr]y|ive|ing|ent|ful|ous|ed|ble|ig|lich|isch|iv|bar)|cheap|fast|new|tasty|teuer|neu"
)
_MONTH = r"(?i:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
_HAS_OR_IS = re.compile(r"(?i)(?:(is|ist)|has|hat|with|mit)\s(?=\w)")
# Nouns that a level can stand before in English: a family plan, a two year contract.
_HEADS = re.compile(r"(?i)contract|plan|tariff|payment|channel|region|account|membership|subscription|class|size|tier")
# Levels that say nothing without their column.
_VAGUE = re.compile(
    r"(?i)(?:very |sehr )?(?:low|medium|mid|high|small|large|good|bad|poor|fair|none|other|never|rarely|sometimes|often"
    r"|always|daily|weekly|monthly|yearly|unknown|normal|standard|basic|neutral|(?:one|two|three|not)\b.*|keine?"
    r"|niedrig|mittel|hoch|klein|groß|gut|schlecht|sonstige\w*|andere|nie|selten|manchmal|oft|immer|\w+lich|unbekannt)"
)


def noun(label: str, language: Language) -> str:
    return label.capitalize() if language.code == "de" and re.fullmatch("[a-zäöüß]{3,}", label) else label


def counted(label: str) -> str | None:
    """The things that a column counts, where "many" and "few" suit it. Whole numbers are not enough: age has them."""
    prefix = _NUMBER_OF.match(label)
    return label[prefix.end() :] if prefix else label if _COUNTED.fullmatch(label) else None


def qualified(degree: int, label: str, language: Language) -> str | None:
    """Such as "long bill" or "hoher Umsatz"."""
    if language.code == "de":
        ending = next((ending for ending, nouns in _ENDINGS.items() if nouns.fullmatch(label)), None)
        return f"{_STEMS[degree]}{ending} {label}" if ending and label.isalpha() else None
    thing, _, dimension = label.rpartition(" ")
    if thing.isalpha() and dimension.lower() in _DIMENSIONS and degree:
        return f"{'very ' * (abs(degree) > 1)}{_DIMENSIONS[dimension.lower()][degree > 0]} {thing}"
    return None


def contracted(name: str) -> str:
    """A deep bill that is long is a deep, long bill."""
    return _TWICE.sub(r"\1, \3 \2", name)


def without_repeats(labels: list[str]) -> list[str]:
    """Statement 3 and statement 5 are statement 3 and 5."""
    stem = re.match(r"\D{3,} (?=\d+$)", labels[0])
    return (
        [labels[0], *(re.sub(rf"^{re.escape(stem[0])}(?=\d+$)", "", label) for label in labels[1:])] if stem else labels
    )


def timed(phrase: str, language: Language) -> str:
    """A peak lies at an hour, but in a month."""
    if language.code == "de":
        return re.sub(r" bei (?=\d\d?:\d\d)", " um ", re.sub(rf" bei (?={_MONTH})", " im ", phrase))
    return re.sub(rf" at (?={_MONTH}|(?:19|20)\d\d\b)", " in ", phrase)


def flag(label: str, holds: bool, language: Language) -> str:
    """Such as "cheap", "not cheap" or "no partner"."""
    _, verb = language.gettext, _HAS_OR_IS.match(label)
    if len(label.split()) > 4 or label.endswith("?"):
        return f"{label}: {_('yes') if holds else _('no')}"
    label = label[verb.end() :] if verb else label
    if holds:
        return label
    is_adjective = verb[1] if verb else _ADJECTIVE.fullmatch(label)
    return _("not {column}", column=label) if is_adjective else _("no {column}", column=label)


def level(label: str, text: str, is_unique: bool, language: Language) -> str:
    """A category's level, with its column unless it speaks for itself. `is_unique` says that no other column has it."""
    is_words = bool(re.fullmatch(r"[^\W\d_]{3,}(?:[ -][^\W\d_]+){0,2}(?: \(\w+\))?", text)) and text.count(" ") <= 2
    if label.lower() in text.lower().split():
        return text
    if language.code == "en" and is_words and _HEADS.fullmatch(label):
        return f"{text[0].lower() + text[1:] if text[1:].islower() else text} {label.lower()}"
    is_short = len(re.sub(r"(?i)^(?:no|keine?) | \(.*", "", text).split()) <= 2
    if is_words and is_unique and is_short and not _VAGUE.fullmatch(text):
        return text
    return f"{noun(label, language)}{' ' if len(text) <= 2 else ': '}{text}"
