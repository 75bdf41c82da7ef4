"""Rows such as World, European Union or High income in a table of countries. They are made of the other rows."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from zentroid.analysis.audit.evidence.vocabulary import folded
from zentroid.findings import Finding
from zentroid.model.values import is_textual

_FEWEST, _MOST = 6, 600  # names in the column
_LANGUAGES = ("en", "de")
_OTHER_LANGUAGES = ("fr", "es", "it", "pt", "nl")  # tried where some names, such as Angola, were recognised
_UNIONS = ("EU", "EZ", "UN")  # among Unicode's territories, whose world regions have numbers for codes
_COLLECTIVE = re.compile(
    folded(
        r"\b(?:income|countries|economies|members|total|all|average|world|wld|global|regions|excl\w*|dividend"
        r"|(?:small|arab|developing) (?:island )?(?:\w+ )?states|situations|classified|(?:european|african) union"
        r"|eu ?\d*|ea ?\d+|euro ?(?:area|zone)|euroraum|oecd|opec|asean|brics|efta|nato|g ?(?:7|8|20)|ida|ibrd"
        r"|\w*einkommen|\w*länder|\w*durchschnitt|welt\w*|insgesamt|pays|revenus?|países|ingresos?|paesi|reddito)\b"
    )
)
_CONTINENT = re.compile(
    r"\b(?:a[fs]ri[ck]a|afrique|asi[ae]n?|europ[ae]|ameri[ck]as?|o[cz]eanien|oceania|caribbean|karibik|pacific"
    r"|middle east|naher osten)\b"
)
_HINT = re.compile(r"\b(?:m[ou]nd[eo]|wereld|uni[oe]|nation|eu|ea)")


@dataclass(frozen=True)
class Aggregates:
    column: str
    names: tuple[str, ...]

    @property
    def finding(self) -> Finding:
        return Finding("aggregate_rows", names=list(self.names))

    def among(self, frame: pl.DataFrame) -> np.ndarray:
        """Per row, whether it is one."""
        return frame.get_column(self.column).cast(pl.String).is_in(self.names).fill_null(False).to_numpy()


def find_aggregates(frame: pl.DataFrame) -> Aggregates | None:
    """They are sought in a column of mostly countries, each with about as many rows: customers' countries are not."""
    found = []
    for column in filter(is_textual, frame.get_columns()):
        if _FEWEST <= column.n_unique() <= _MOST:
            counts = column.cast(pl.String).drop_nulls().rename("name").value_counts()
            rows = counts["count"].to_numpy()
            if rows.max() <= 3 * np.median(rows) and (names := _aggregates_among(counts["name"].to_list())):
                found.append(Aggregates(column.name, names))
    return min(found, key=lambda each: (-len(each.names), each.column), default=None)


def _aggregates_among(names: list[str]) -> tuple[str, ...]:
    if not any(pattern.search(folded(name[:200])) for pattern in (_COLLECTIVE, _CONTINENT, _HINT) for name in names):
        return ()  # without loading the countries' names, which takes a small table longer than all else here
    plain = {name: _plain(name) for name in names}
    countries, regions = _territories(_LANGUAGES)
    if 2 <= sum(text in countries for text in plain.values()) < len(names) / 2:
        countries, regions = _territories(_LANGUAGES + _OTHER_LANGUAGES)
    unknown = {name: text for name, text in plain.items() if text not in countries}
    if len(names) - len(unknown) < max(len(names) / 3, 4):
        return ()

    def is_aggregate(text: str) -> bool:
        """A name that nobody knows, such as "Korea, Rep.", is a country."""
        if text in regions or _COLLECTIVE.search(text):
            return True
        continents = len(_CONTINENT.findall(text))
        if continents != 1:
            return continents > 1
        # Such as "S. Africa", "Rep. of South Africa" and "Aruba (Caribbean)".
        abbreviated = re.compile(r"\w* ".join(text.split()) + r"\w*")
        return not any(f" {name} " in f" {text} " or abbreviated.fullmatch(name) for name in countries)

    aggregates = sorted(name for name, text in unknown.items() if is_aggregate(text))
    if "WLD" in aggregates:  # the World Bank's other codes that ISO lacks are its regions, but for Kosovo's
        aggregates = sorted({*aggregates, *(name for name in unknown if re.fullmatch("[A-WYZ][A-Z]{2}", name))})
    return tuple(aggregates) if len(aggregates) < len(names) - len(unknown) else ()


def _plain(name: str) -> str:
    """Codes stay in capitals, so that "and" is not Andorra."""
    if re.fullmatch("[A-Z]{2,3}", name) and name in _codes():
        return name
    return " ".join(word for word in re.findall(r"[^\W_]+", folded(name[:200])) if word not in ("and", "und", "the"))


@cache
def _codes() -> frozenset[str]:
    from babel.core import get_global

    aliases = get_global("territory_aliases")  # DEU for DE
    return frozenset({*aliases, *(code for codes in aliases.values() for code in codes), "UK", "EL"} - {*_UNIONS})


@cache
def _territories(languages: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The names of the countries, and of the regions and unions."""
    from babel import Locale

    names = [(code, _plain(name)) for language in languages for code, name in Locale(language).territories.items()]
    regions = {name for code, name in names if code.isdigit() or code in _UNIONS}
    countries = {name for code, name in names if not code.isdigit() and code not in _UNIONS}
    return frozenset(countries | _codes()), frozenset(regions)
