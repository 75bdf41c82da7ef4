"""The options that the workbench offers, as labelled controls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

from zentroid.analysis.options import Options, choices, flag
from zentroid.analysis.result import Result
from zentroid.methods import takes
from zentroid.report.labels import capitalised, clipped
from zentroid.report.language import Language, later
from zentroid.report.methods import method_name
from zentroid.report.subject import Subject

_AUTOMATIC, _NONE = later("automatic"), later("none")
# By section and option: the label, and what stands in an empty field.
_SECTIONS = {
    "method": {
        "method": (later("Method"), ""),
        "scale": (later("Scaling"), ""),
        "min_size": (later("Smallest group"), later("5% or 200")),
        "max_size": (later("Largest group"), later("40% or 900")),
        "eps": (later("Radius"), _AUTOMATIC),
        "min_samples": (later("Neighbours"), _AUTOMATIC),
        "min_cluster_size": (later("Fewest rows in a group"), _AUTOMATIC),
    },
    "preparation": {
        "transform": (later("Logarithms"), ""),
        "row_scale": (later("Scale each row"), _NONE),
        "outliers": (later("Outliers"), ""),
        "missing": (later("Missing values"), ""),
        "weights": (later("Row weights"), _NONE),
        "compare": (later("Known labels"), _NONE),
        "pca": (later("Principal components"), _NONE),
        "seed": (later("Seed"), ""),
    },
    "log": {
        "by": (later("Roll up by"), _NONE),
        "date": (later("Date"), _AUTOMATIC),
        "invoice": (later("Invoice"), _AUTOMATIC),
        "amount": (later("Amount or price"), _AUTOMATIC),
        "factor": (later("Multiplied by"), _NONE),  # the second column of the option `amount`
    },
    "reading": {
        "sheet": (later("Sheet"), _AUTOMATIC),
        "header_row": (later("Header row"), _AUTOMATIC),
        "sep": (later("Separator"), _AUTOMATIC),
        "decimal": (later("Decimal mark"), _AUTOMATIC),
        "encoding": (later("Encoding"), _AUTOMATIC),
        "na": (later("Codes for missing"), later("-99 or q7=9")),
    },
}
_CHOICES = {
    "auto": _AUTOMATIC,
    "none": _NONE,
    "z": later("standard scores"),
    "z-sample": later("standard scores, n − 1"),
    "robust": later("by quartiles"),
    "common": later("one common scale"),
    "log": later("of all numbers"),
    "center": later("subtract its mean"),
    "share": later("shares of its sum"),
    "aside": later("assign afterwards"),
    "keep": later("fit on them too"),
    "drop": later("assign afterwards"),
    "fill": later("fill in"),
}
_METHODS = {"mixture": later("Mixture model"), "density": later("Dense regions"), "spectral": later("Spectral")}
_TYPES = {option.name: option.type for option in fields(Options)}
_STEPS_SHOWN = 10
_MOST_CHOICES = 500


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    flag: str  # by which messages call it
    value: str
    choices: dict[str, str]  # labels by value; without any, it is a field to type in
    placeholder: str
    is_set: bool  # to something other than its default


@dataclass(frozen=True)
class Step:
    """A number of groups to choose, with its evidence."""

    k: int
    silhouette: str
    height: float  # 0..1
    details: str


def controls(
    options: Options, language: Language, columns: Sequence[str], lines: Sequence[str], sheets: Sequence[str]
) -> dict[str, list[Control]]:
    """By section. `lines` are the table's columns before any roll-up, and `columns` those after it."""
    listed = dict.fromkeys(_SECTIONS["log"], lines) | {"weights": columns, "compare": columns, "sheet": sheets}

    def control(name: str, label: str, empty: str) -> Control:
        value, empty = _value(options, name, language), language.gettext(empty)
        offered = {item: clipped(item, 60) for item in listed.get(name, ())[:_MOST_CHOICES]}
        offered |= {item: _choice(name, item, language) for item in choices(_TYPES.get(name))}
        if name == "sheet" and sheets:
            value, empty = value or sheets[0], ""  # the one that was read
        if offered:
            offered = ({"": empty} if empty else {}) | offered
            offered.setdefault(value, value)
        option = "amount" if name == "factor" else name
        return Control(name, language.gettext(label), flag(option), value, offered, empty, option in options.changed())

    return {
        section: [control(name, *words) for name, words in entries.items() if _applies(name, options)]
        for section, entries in _SECTIONS.items()
    }


def changed_settings(options: Options, language: Language) -> list[str]:
    """The controls that are not at their defaults, each with its value."""
    every = [control for section in controls(options, language, (), (), ()).values() for control in section]
    return [f"{each.label}: {each.choices.get(each.value, each.value)}" for each in every if each.is_set and each.value]


def steps(subject: Subject) -> Iterator[Step]:
    """Those round the present k."""
    result, language = subject.result, subject.language
    near = sorted((row for row in result.sweep if row.k > 1), key=lambda row: abs(row.k - result.k))[:_STEPS_SHOWN]
    highest = max([0.01, *(row.silhouette or 0 for row in near)])
    for row in sorted(near, key=lambda row: row.k):
        details = language.gettext(
            "{k} groups: silhouette {silhouette}, {explained:.0%} explained, smallest group {smallest}",
            k=row.k,
            silhouette=language.number(row.silhouette, 2),
            explained=row.explained,
            smallest=row.smallest,
        )
        yield Step(row.k, language.number(row.silhouette, 2), max(row.silhouette or 0, 0) / highest, details)


def suggested_unit(subject: Subject) -> tuple[str, str] | None:
    """The column that the findings advise to roll up by, and the words for a button that does so."""
    keys = {"looks_like_log": "by", "repeated_units": "column"}
    for finding in subject.result.findings:
        if finding.code in keys:
            column = finding.values[keys[finding.code]]
            return column, subject.language.gettext("Roll up by {column:q}", column=column)
    return None


def sheets_of(result: Result) -> list[str]:
    """Those of a workbook with several, as far as the findings name them. The one that was read comes first."""
    return [name for f in result.findings if f.code == "sheet" for name in (f.values["sheet"], *f.values["others"])]


def _applies(name: str, options: Options) -> bool:
    if name in Options.named("of_method"):
        return takes(options.method, name)
    if name == "factor":
        return bool(options.amount)
    return name == "by" or name not in _SECTIONS["log"] or options.by is not None


def _choice(name: str, value: str, language: Language) -> str:
    if name != "method" or value == "auto":
        return language.gettext(_CHOICES[value])
    words = language.gettext(_METHODS[value]) if value in _METHODS else method_name(value, language)
    return words if words.startswith("k-") else capitalised(words)


def _value(options: Options, name: str, language: Language) -> str:
    """As one would type it."""
    if name in ("amount", "factor"):
        return [*(options.amount or ()), "", ""][name == "factor"]
    match value := getattr(options, name):
        case None:
            return ""
        case list():
            return "; ".join(value)
        case float():
            text = f"{100 * value:.10g}%" if value < 1 and name != "eps" else f"{value:.10g}"
            return text.replace(".", ",") if language.code == "de" else text
    return "tab" if value == "\t" else "space" if value == " " else str(value)
