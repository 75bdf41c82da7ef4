"""Answers in English and German words: which of them mean "missing", and in what order the others stand.

A scale is read by its grammar and not from a list of scales: "not at all", "rather" and "very" order any adjective.
"""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from zentroid.analysis.audit.evidence.vocabulary import Words, folded

_LONGEST_ANSWER = 50  # characters; more is somebody's own remark
_NO_ANSWER = re.compile(
    r"(?:i )?(?:don ?t|do not) know.*|dk(?: na)?|no (?:answer|response|opinion)|not (?:answered|available|stated|asked)"
    r"|refus(?:ed|al).*|declined to .*|(?:i )?(?:prefer|would rather|rather) not.*|can ?(?:t|not) (?:say|choose|judge)"
    r"|missing|n a|na|nan|null|k ?a|(?:ich )?weiss (?:ich |es )?nicht.*|(?:keine|ohne) (?:angaben?|antwort|meinung).*"
    r"|.*verweigert|nicht beantwortet|kann ich nicht (?:sagen|beurteilen|einschatzen)|mochte .*nicht.*|fehlend"
    r"|ne sais pas|no sabe.*|non so"
)
_OFF_SCALE = re.compile(
    r"not applicable.*|does not apply to me|inap.*|unknown|not sure|unsure"
    r"|unbekannt|entfallt|nicht (?:zutreffend|genutzt)"
)
_MIDDLE = re.compile(
    r"\b(?:neutral|neither|undecided|not sure|unsure|weder|teils|teilweise|unentschieden|unentschlossen|mittelmassig)\b"
    r"|^(?:maybe|vielleicht|might or might not|about the same|the same|mittel|average|ok|okay)$"
)
_NEGATIONS = Words("not no don t nein nicht kein keine wenig weniger kaum hardly")
_OPPOSITES = {
    folded(word): folded(opposite)
    for pair in [
        "poor:good",
        "bad:good",
        "worse:better",
        "low:high",
        "difficult:easy",
        "hard:easy",
        "oppose:support",
        "oppose:favor",
        "negative:positive",
        "false:true",
        "inaccurate:accurate",
        "schlecht:gut",
        "niedrig:hoch",
        "gering:hoch",
        "schwer:leicht",
        "schwierig:einfach",
        "negativ:positiv",
        "lehne:stimme",
        "ab:zu",
    ]
    for word, opposite in [pair.split(":")]
}
_PREFIXES = ("dis", "un", "in", "im", "ir")
_FILLERS = Words("i ich it is at a an the und eher more to t do does yes ja")
# How strongly a word says what follows, where the bare adjective has 2. The first that occurs counts.
_DEGREES = {
    "extremely ausserst extrem completely totally entirely absolutely fully definitely voll vollig ganz vollkommen "
    "vollstandig uberhaupt gar all absolut": 4.0,
    "very strongly highly sehr stark much": 3.0,
    "quite fairly mostly pretty probably ziemlich uberwiegend weitgehend grosstenteils": 1.7,
    "moderately massig": 1.3,
    "somewhat rather tend partly partially eher einigermassen so too": 1.0,
    "slightly little bit mildly etwas wenig weniger": 0.7,
    "kaum hardly": 1.5,
}
_DEGREE = {word: degree for words, degree in _DEGREES.items() for word in words.split()}
# Scales whose steps have words of their own, from the lowest. Commas part the spellings of one step.
_LADDERS = [
    {
        spelling: float(step)
        for step, spellings in enumerate(folded(ladder).split("|"))
        for spelling in spellings.split(",")
    }
    for ladder in (
        "never,nie,niemals,none of the time,not at all|almost never,hardly ever,very rarely,fast nie,sehr selten"
        "|rarely,seldom,selten,a little of the time|occasionally,gelegentlich,ab und zu,several days"
        "|sometimes,manchmal,some of the time|about half the time,more than half the days"
        "|often,frequently,fairly often,oft,häufig|regularly,regelmäßig|very often,very frequently,sehr oft,sehr häufig"
        "|usually,most of the time,meistens|almost always,fast immer,nearly every day|always,immer,all of the time",
        "terrible,ungenügend|very poor,very bad,sehr schlecht,mangelhaft|poor,bad,schlecht"
        "|below average,weniger gut,ausreichend|fair,befriedigend|average,ok,okay,neutral,mittel,mittelmäßig"
        "|satisfactory,zufriedenstellend,above average|good,gut|very good,sehr gut"
        "|excellent,outstanding,ausgezeichnet,hervorragend",
        "none,no,keine,kein|very low,sehr niedrig,sehr gering|low,niedrig,gering,mild,leicht,small,klein"
        "|medium,med,mid,middle,moderate,normal,average,mittel,mäßig|high,hoch,severe,schwer,large,big,groß"
        "|very high,sehr hoch,very severe,very large,sehr groß|critical,extreme,kritisch",
        "not at all,none at all,gar nicht,überhaupt nicht|not much,not very,very little,kaum"
        "|a little,slightly,wenig,ein wenig"
        "|some,somewhat,etwas|moderately,a moderate amount,mittelmäßig,mäßig|quite a bit,quite,fairly,ziemlich"
        "|a lot,much,very,viel,sehr,stark|very much,a great deal,sehr viel,sehr stark"
        "|extremely,completely,äußerst,völlig",
        "xs|s|m|l|xl|xxl",
    )
]
_PERIODS = {"day|daily|tag": 365, "week|woch": 52, "month|monat": 12, "quarter|quartal": 4, "year|annual|jahr": 1}
_TIMES = {"twice": 2, "two": 2, "zwei": 2, "three": 3, "drei": 3, "few": 3, "several": 3, "mehr": 3, "six": 6}
_NUMBERED = re.compile(r"([-+−]?(?:10|\d))(?:\.0)?(?:$|\+$|(?=\s*[-–=:.)]?\s*\(?[^\W\d]{2})[\s=:.)(–-])|.*\((\d)\)$")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(text[:200])))


@lru_cache(4096)
def is_no_answer(text: str) -> bool:
    """Such as "don't know", also with a number in front."""
    if len(text) > _LONGEST_ANSWER:
        return False
    return text in ("?", "-", "–", ".") or _NO_ANSWER.fullmatch(_plain(text).lstrip("0123456789 ")) is not None


def is_off_scale(text: str) -> bool:
    """Such as "not applicable": a level of a category, but no point of a rating."""
    return _OFF_SCALE.fullmatch(_plain(text).lstrip("0123456789 ")) is not None


def numbered(texts: Collection[str]) -> dict[float, str] | None:
    """The texts by their numbers, if each has its own, as "1 - poor", "2" and "Good (3)" do."""
    found = {}
    for text in texts:
        if not (match := _NUMBERED.match(text)):
            return None
        found[float((match[1] or match[2]).replace("−", "-"))] = text
    return dict(sorted(found.items())) if len(found) == len(texts) else None


@lru_cache(4096)
def in_order(texts: frozenset[str]) -> tuple[str, ...] | None:
    """From the least to the most, if the texts are the points of one scale."""
    plain = {text: _plain(text) for text in sorted(texts)}
    readings: list[Callable[[list[str]], list[float | None]]] = [_by_frequency, _by_degree]
    readings[:0] = [lambda phrases, ladder=ladder: [*map(ladder.get, phrases)] for ladder in _LADDERS]
    for reading in readings:
        ranks = reading(list(plain.values()))
        if None not in ranks and len(set(ranks)) == len(ranks):
            return tuple(text for _, text in sorted(zip(ranks, plain, strict=True)))
    return None


def _by_degree(phrases: list[str]) -> list[float | None]:
    """All phrases but a neutral one must speak of the same thing, once its opposite is turned round."""
    polar = {phrase: phrase.split() for phrase in phrases if not _MIDDLE.search(phrase)}
    vocabulary = {word for words in polar.values() for word in words}
    ranks, subjects = {}, []
    for phrase, words in polar.items():
        things = [word for word in words if not (word in _DEGREE or word in _NEGATIONS or word in _FILLERS)]
        turned = [_positive(word, vocabulary) for word in things]
        negated = _NEGATIONS.any_of(words) and "ein wenig" not in phrase
        degree = max((_DEGREE[word] for word in words if word in _DEGREE), default=2.0)
        if re.search(r"\b(?:not|nicht) (?:very|sehr|ganz|quite|much)\b", phrase):
            degree = 1.0
        ranks[phrase] = -degree if negated or turned != things else degree
        subjects.append(set(turned))
    if len(subjects) < 2 or (any(subjects) and set.intersection(*subjects) not in filter(None, subjects)):
        return [None]
    # "Agree" lies beyond "somewhat agree", and "not very" short of "not".
    return [ranks.get(phrase, 0.0) for phrase in phrases]


def _positive(word: str, vocabulary: set[str]) -> str:
    stripped = (word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix))
    return next((rest for rest in stripped if rest in vocabulary), None) or _OPPOSITES.get(word, word)


def _by_frequency(phrases: list[str]) -> list[float | None]:
    """Times a year. "Monthly" and "yearly" alone may as well be kinds of contract, so one phrase must count times."""
    if not any(re.search(r"\b(?:never|nie|once|times|every|seltener)\b|mal\b", phrase) for phrase in phrases):
        return [None]
    return [_times_a_year(phrase) for phrase in phrases]


def _times_a_year(phrase: str) -> float | None:
    if phrase in ("never", "nie"):
        return 0.0
    if phrase in ("less often", "rarely", "seltener", "selten"):
        return 0.1
    periods = [count for words, count in _PERIODS.items() if re.search(rf"\b(?:{words})", phrase)]
    if not periods:
        return None
    digits = re.search(r"\d+", phrase)
    bound = re.match(r"(?P<more>more|mehr als|ofter|haufiger)|(?P<less>less|weniger|seltener|almost|fast)", phrase)
    times = int(digits[0]) if digits else next((n for word, n in _TIMES.items() if word in phrase[bool(bound) :]), 1)
    rate = min(periods) / max(times, 1) if re.search(r"\b(?:every|alle)\b", phrase) else min(periods) * times
    return rate * (1.0 if not bound else 1.1 if bound["more"] else 0.9)
