"""Group names in words, such as "many visits, low revenue" or "two year contract, Fiber optic"."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from zentroid.analysis.profile.records import Name
from zentroid.analysis.result import Result
from zentroid.report.labels import Label
from zentroid.report.language import Language
from zentroid.report.names.traits import Phrasing

_LONGEST = 75  # characters, beyond which a name does without traits that it does not need


def distinct_names(
    names: Mapping[int, Name], result: Result, labels: Mapping[str, Label], language: Language
) -> dict[int, str]:
    """For the groups of one solution, by number."""
    phrasing = Phrasing(result, labels, language)

    def worded(name: Name) -> str:
        if name.given:
            return name.given
        plain = language.gettext("near the average") if len(names) > 1 else language.gettext("all rows")
        return phrasing.of(name.traits) or plain

    def shortened(name: Name) -> str:
        is_own = sum(name.traits[0] in other.traits for other in names.values()) == 1 if name.traits else False
        return worded(replace(name, traits=name.traits[:1]) if is_own and len(worded(name)) > _LONGEST else name)

    found = {number: shortened(name) for number, name in names.items()}
    seen = Counter(found.values())  # rounding can make two alike, and a generated name can meet one that was given
    return {n: name if seen[name] == 1 or names[n].given else f"{name} ({n})" for n, name in found.items()}
