"""How one cell may spell a number or a missing value. The patterns suit both Python and Polars."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

NATIVE = "\ue000"  # precedes a workbook's own number in a column that also holds text
SPACES = " \t\u00a0\u202f\u2009"
MINUSES = "−–—‐‑‒－"
APOSTROPHES = "'’‘´`ʼ"

_PADDING = SPACES + "\r\n"
_BLANKS = f"[{_PADDING}]*"
_SIGN = f"[-+{MINUSES}]"
_CURRENCY = r"[€£¥₹₽₺₩]|(?:US|R|A|C)?\$|CHF|EUR|USD|GBP|JPY|SEK|NOK|DKK|PLN|CZK|S?Fr\.?|Euro|kr\.?|zł|Kč"
_MEASURE = "[%‰]|°[CF]?|[kcmµ]?m[²³]?|[km]?g|ml|k?Wh?|km/h|ha|min|ms"
CURRENCY = re.compile(_CURRENCY)
UNIT = re.compile(f"{_CURRENCY}|{_MEASURE}")
# Eurostat's letters beside a value, in its order: break in series, estimated, provisional and so on.
FLAGS = re.compile("(?=.)b?d?e?f?i?p?r?s?u?|[cnz]")
NUMBER = (
    rf"^{_BLANKS}(?P<open>\()?(?P<sign>{_SIGN})?{_BLANKS}(?:(?P<before>{_CURRENCY}|%){_BLANKS}(?P<late_sign>{_SIGN})?)?"
    rf"(?P<digits>[0-9]+(?:[.,{APOSTROPHES}{SPACES}][0-9]{{2,3}})*?(?:[.,][0-9]*)?|[.,][0-9]+)"
    rf"(?P<exponent>[eE][-+]?[0-9]+)?(?P<dash>[-{MINUSES}]{{1,2}})?"
    rf"(?:{_BLANKS}(?P<after>{_CURRENCY}|{_MEASURE})|[{SPACES}](?P<word>[A-Za-zÄÖÜäöü/]{{1,8}}\.?))?"
    rf"{_BLANKS}(?P<close>\))?{_BLANKS}$"
)
ANY_NUMBER = f"^{NATIVE}|{NUMBER}"
INFINITY = f"(?i)^{_BLANKS}[-+]?inf(?:inity)?{_BLANKS}$"
_FORMULA = r"\s*(?:[+=@＝＋－＠]|-[0-9.,]*[^0-9.,])|[\t\r]"
FORMULA = f"^(?:{_FORMULA})"  # text that a spreadsheet would run
ESCAPED = f"^'({_FORMULA})"  # the same as we write it
_USUAL_MISSING = (
    rf"[-{MINUSES}]{{1,3}}|\.{{1,3}}|\.[a-z_]|[…·?/x]|:(?: @?[a-z]{{1,4}})?|\?\?\??|n\.? ?[abdv]\.?|n/[adv]|<na>|-?nan"
    r"|null|\(null\)|none|nil|\\n"
    r"|k\.? ?a\.?|o\.? ?a\.|keine angaben?|fehlt|fehlend|missing|not available|\(?(?:leer|blank)\)?"
    r"|#(?:nv|n/a|na|div/0!|wert!|value!|zahl!|num!|null!|bezug!|ref!|name\?)"
)
_number, _infinity = re.compile(NUMBER), re.compile(INFINITY)
_NINES = str.maketrans("012345678", "9" * 9)
_STARTS_WITH_ZERO = re.compile("[^0-9.,]*0")


@dataclass(frozen=True)
class Shape:
    """What a cell's spelling tells, whatever its digits are."""

    fractional: dict[str, bool] = field(default_factory=dict)  # by each decimal mark under which it is a number
    width: int = 0  # digits
    padded: bool = False  # 007
    unit: str = ""
    symbols: frozenset[str] = frozenset()  # what must go before it can be cast, besides the other decimal mark
    late_minus: bool = False  # 12- or (12)
    says: str | None = None  # the decimal mark that it speaks for


def missing_pattern(values: Sequence[str] = (), usual: bool = True) -> str:
    """Matches the cells that hold one of these values, or a usual spelling such as NA."""
    spellings = [*map(literal, values), *([f"(?i:{_USUAL_MISSING})"] if usual else [])]
    return f"^{_BLANKS}(?:{'|'.join(spellings)}){_BLANKS}$"


def unescaped(cell: str) -> str:
    return re.sub(ESCAPED, r"\1", cell)


def literal(text: str) -> str:
    """Unlike re.escape, this suits Polars too."""
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


def shape_of(cell: str) -> Shape | None:
    """None for a cell that is a number under neither decimal mark."""
    if len(cell) > 400:
        return None
    return _shape(cell.translate(_NINES), _STARTS_WITH_ZERO.match(cell) is not None)


@lru_cache(4096)
def _shape(nines: str, zero: bool) -> Shape | None:
    if nines.startswith(NATIVE):
        return Shape(dict.fromkeys(".,", not nines[1:].lstrip("-").isdigit()), nines.count("9"))
    if _infinity.match(nines):
        return Shape(dict.fromkeys(".,", True), symbols=frozenset(_PADDING) & set(nines))
    if not (parts := _number.match(nines)):
        return None
    digits, dash, unit = parts["digits"], parts["dash"], parts["before"] or parts["after"] or parts["word"] or ""
    whole_amount = bool(dash) and digits[-1] in ".,"  # Fr. 12.–
    late_minus = bool(parts["open"]) or (bool(dash) and not whole_amount)
    fractional = {
        mark: bool(found["fraction"] or parts["exponent"])
        for mark in ".,"
        if (found := _digits_under(mark, zero).fullmatch(digits))
    }
    signs = sum(map(bool, (parts["sign"], parts["late_sign"], late_minus)))
    # Brackets mean a loss in accounts only; official statistics put doubtful figures in them.
    doubtful = parts["open"] and not (unit or digits.endswith(".99"))
    two_units = parts["before"] and (parts["after"] or parts["word"])
    if not fractional or signs > 1 or bool(parts["open"]) != bool(parts["close"]) or doubtful or two_units:
        return None
    swiss = "." if set(APOSTROPHES) & set(digits) and "." in fractional else None
    return Shape(
        fractional,
        width=digits.count("9"),
        padded=zero and digits.startswith("99"),
        unit=unit,
        symbols=frozenset(
            {unit, digits[-1] + dash if whole_amount else "", *set(nines) & {*_PADDING, *APOSTROPHES, *MINUSES}}
        )
        - {""},
        late_minus=late_minus,
        says=next(iter(fractional)) if len(fractional) == 1 and digits[-1] == "9" else swiss,
    )


@lru_cache
def _digits_under(mark: str, zero: bool) -> re.Pattern[str]:
    other = "," if mark == "." else "."
    grouped = rf"|9{{1,3}}(?P<by>[{other}{APOSTROPHES}{SPACES}])999(?:(?P=by)999)*"
    indian = "|99?(?:,99)+,999" if mark == "." else ""
    return re.compile(rf"(?:9*{'' if zero else grouped + indian})(?P<fraction>[{mark}]9*)?")
