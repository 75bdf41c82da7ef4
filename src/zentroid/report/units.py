"""What the rows of a table are, as far as the names of its identifiers say."""

import re

from zentroid.analysis.result import Result
from zentroid.report.labels import spaced
from zentroid.report.language import Language, later

# The German plurals have to serve as nominative and genitive alike.
_NOUNS = {
    r"cust(omer)?|client|kunde?n?": later("customers"),
    r"resp(ondent|onse)?|participant|person(en)?|befragter?|teilnehmer": later("people"),
    r"user|nutzer|benutzer": later("users"),
    r"patient(en)?": later("patients"),
    r"employee|mitarbeiter": later("employees"),
    r"household|haushalts?": later("households"),
    r"product|produkt|artikel|sku": later("products"),
    r"store|branch|filiale?": later("stores"),
    r"company|firma?|firmen|unternehmens?": later("companies"),
    r"wahlkreis|constituency": later("constituencies"),
    r"(land)?kreis|district|county": later("districts"),
    r"gemeinde|municipality": later("municipalities"),
    r"country": later("countries"),
}
_ROLLED_UP = {
    "recency_days": later("days since last order"),
    "orders": later("orders"),
    "amount": later("amount"),
    "amount_per_order": later("amount per order"),
    "tenure_days": later("days since first order"),
    "quantity": later("quantity"),
    "returned_share": later("share returned"),
    "rows": later("lines"),
}


def unit_noun(result: Result, language: Language) -> str:
    for column in result.identifiers:
        for pattern, noun in _NOUNS.items():
            if re.fullmatch(
                rf"(?:{pattern})[\W_]*(?:id|no|nr|number|nummer|name|code|key)?\.?", spaced(column).lower()
            ):
                return language.gettext(noun)
    return language.gettext("rows")


def rolled_up_titles(result: Result, language: Language) -> dict[str, str]:
    """For the columns that zentroid computed from a log, and so named itself."""
    return {column: language.gettext(_ROLLED_UP[column]) for column in result.computed if column in _ROLLED_UP}
