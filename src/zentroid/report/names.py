"""Group names in words, such as "many visits, mid revenue"."""

import re
from collections import Counter
from dataclasses import replace

from zentroid.analysis.result import Name, Result, Trait
from zentroid.report.labels import Label, labels
from zentroid.report.language import Language, later

_LEVELS = {
    -2: later("very low {column}"),
    -1: later("low {column}"),
    0: later("mid {column}"),
    1: later("high {column}"),
    2: later("very high {column}"),
}
_COUNTS = {
    -2: later("very few {column}"),
    -1: later("few {column}"),
    1: later("many {column}"),
    2: later("very many {column}"),
}
_LAYERS = {"inner": later("inner layer"), "middle": later("middle layer"), "outer": later("outer layer")}
_NUMBER_OF = re.compile(r"(?i:anzahl der|anzahl|number of|no of|num|n)\s(?=\w{3})|(?:Num|Anzahl)(?=[A-Z][a-z]{2})")
# Whole numbers alone do not make "many" fit: nobody has many age.
_PLURAL = re.compile(r"[a-z ]*[^isu ]s|\w*(?:ungen|besuche|käufe|kinder|aufträge|kunden)", re.IGNORECASE)
# In English, a low bill length is a short bill.
_ADJECTIVES = {"length": ("short", "long"), "width": ("narrow", "wide"), "depth": ("shallow", "deep")}
_ADJECTIVE = "(?:very )?(?:short|long|narrow|wide|shallow|deep)"
_TWICE = re.compile(rf"^({_ADJECTIVE}) (\w+), ({_ADJECTIVE}) \2$")  # and a deep bill that is long is a deep, long bill
_LONGEST = 70  # characters, beyond which a name does without traits that it does not need


def group_names(result: Result, language: Language) -> dict[int, str]:
    columns = labels([column.name for column in result.columns])
    names = [_worded(group.name, columns, language) for group in result.groups]
    brief = [_worded(replace(group.name, traits=group.name.traits[:1]), columns, language) for group in result.groups]
    seen = Counter(brief)
    names = [cut if len(name) > _LONGEST and seen[cut] == 1 else name for cut, name in zip(brief, names, strict=True)]
    seen = Counter(names)  # a generated name can meet one that was given
    return {
        group.number: name if seen[name] == 1 or group.name.given else f"{name} ({group.number})"
        for group, name in zip(result.groups, names, strict=True)
    }


def _worded(name: Name, columns: dict[str, Label], language: Language) -> str:
    if name.given:
        return name.given
    parts = [language.gettext(_LAYERS[name.layer])] if name.layer else []
    parts += [_trait(trait, columns[trait.column], language) for trait in name.traits]
    parts += [] if name.ordinal is None else [language.gettext("part {number}", number=name.ordinal)]
    return _TWICE.sub(r"\1, \3 \2", ", ".join(parts)) or language.gettext("all rows")


def _trait(trait: Trait, column: Label, language: Language) -> str:
    # "Age: 18-24" can be low only as a share.
    label = column.short_titled() if column.unit == "%" and column.short[-1].isdigit() else column.short
    thing, _, measure = label.rpartition(" ")
    if language.code == "en" and thing.isalpha() and measure.lower() in _ADJECTIVES and trait.level:
        return f"{'very ' * (abs(trait.level) > 1)}{_ADJECTIVES[measure.lower()][trait.level > 0]} {thing}"
    if language.code == "en" and label.lower() == "age" and trait.level:
        return f"{'much ' * (abs(trait.level) > 1)}{'older' if trait.level > 0 else 'younger'}"
    if language.code == "de" and re.fullmatch("[a-zäöüß]{3,}", label):
        label = label.capitalize()  # a noun
    if trait.counted and trait.level in _COUNTS:
        prefix = _NUMBER_OF.match(label)
        if prefix or _PLURAL.fullmatch(label):
            return language.gettext(_COUNTS[trait.level], column=label[prefix.end() if prefix else 0 :])
    return language.gettext(_LEVELS[trait.level], column=label)
