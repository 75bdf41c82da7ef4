"""The English and German names that the columns of a transaction log go by.

Each list of patterns has the plainest first. They are matched against a name's letters alone, so that "Order No.",
"order_no" and "OrderNo" are one name.
"""

import re
from collections.abc import Iterable, Sequence

_NUMBERED = "(id|no|nr|num|number|nummer|key|code|ref)"
_DEAL = (
    "(invoice|inv|order|transaction|trans|txn|receipt|purchase|sales?|salesorder|booking|payment|basket|bill|billing"
    "|rechnungs?|rg|re|belegs?|auftrags?|bestell(ung)?s?|kauf|verkaufs?|transaktions?|buchungs?|(kassen)?bon|faktura)"
)
_WHEN = "(date|datetime|datum|day|tag|time|timestamp|zeitpunkt|zeitstempel|dt|ts|at|am)"
_CURRENCY = "(in)?(eur|euro|usd|gbp|chf)?"
_MONEY = "(amount|amt|revenue|sales|turnover|total|subtotal|spend|spent|betrag|umsatz|erl(ö|oe)s|summe)"
_OF_LINE = "(line|item|positions?|zeilen)"
_WHO = (
    "(customer|cust|client|buyer|shopper|user|member|account|household|donor|guest|subscriber|card|patient|person"
    "|subject|participant|respondent|employee|student|firm|company|kunden?|kd|debitor(en)?|k(ä|ae)ufer|nutzer"
    "|mitglieds?|haushalts?|spender|gast|konto|patienten|personen|teilnehmer|probanden|proband|firm(a|en)|unternehmen)"
)

UNIT = [f"{_WHO}(unique)?{_NUMBERED}", f"{_NUMBERED}?{_WHO}(name|e?mail)?", "e?mail(address|adresse)?"]
INVOICE = [f"{_DEAL}{_NUMBERED}", f"{_NUMBERED}?{_DEAL}"]
DATE = [f"{_DEAL}+{_WHEN}", f"dateof{_DEAL}", f"{_WHEN}|(created|ordered|purchased|paid|event|erstellt){_WHEN}?"]
OTHER_DATE = [r".*(birth|geburt|dob|ship|deliver|liefer|versand|due|f(ä|ae)llig|sign|regist|since|seit|update|expir).*"]
QUANTITY = ["(order|item|sold|bestell|verkaufs)?(quantity|qty|menge|st(ü|ue)ck(zahl)?|anzahl|units)(ordered|sold)?"]
PRICE = [
    "(unit|item|sales?|selling|net|einzel|st(ü|ue)ck|verkaufs|vk|netto)*(price|preis)"
    f"(per(unit|item)|each|prost(ü|ue)ck|netto)?{_CURRENCY}"
]
AMOUNT = [
    f"{_OF_LINE}?(net|netto){_MONEY}?{_CURRENCY}|{_MONEY}(net|netto){_CURRENCY}|(netto|waren|positions)wert{_CURRENCY}",
    f"{_OF_LINE}{_MONEY}+{_CURRENCY}",
    f"({_DEAL}|gesamt|gross|brutto|grand|donation|spenden)?{_MONEY}+(brutto|gross)?{_CURRENCY}|brutto{_CURRENCY}"
    f"|({_DEAL}|total)(value|wert){_CURRENCY}|(total|extended|gesamt)(price|preis){_CURRENCY}",
]
# Columns with such a name hold the groups that the user knows of, however many levels they have.
CLASS = [r".*(class|klasse|label|target|species|genus|group|gruppe|cluster|segment|type|typ|category|kategorie)|art"]


def named(columns: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The columns whose names match, the plainest first."""
    letters = {name: re.sub(r"[\W_]", "", name).lower() for name in columns}
    return list(dict.fromkeys(name for pattern in patterns for name in letters if re.fullmatch(pattern, letters[name])))
