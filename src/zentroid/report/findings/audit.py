"""Which columns and rows were clustered, and in what form."""

import math
from collections.abc import Mapping

from zentroid.report.findings.wording import Case, Note, alert, caution, step
from zentroid.report.labels import clipped
from zentroid.report.language import Language, later
from zentroid.report.shell import option_hint

REASONS = {
    "text": later("category"),
    "free_text": later("free text"),
    "contact": later("address or phone number"),
    "many_levels": later("too many different values"),
    "beside_battery": later("beside the questionnaire's items"),
    "nearly_constant": later("nearly always the same"),
    "copy": later("repeats another column"),
    "target": later("looks like an outcome"),
    "outcome": later("outcome"),
    "survey_weight": later("survey weight"),
    "paradata": later("record of how the form was filled in"),
    "date": later("date or time"),
    "constant": later("the same value throughout"),
    "mostly_empty": later("mostly empty"),
    "year": later("calendar year"),
    "running_number": later("running number"),
    "key": later("identifier"),
    "flag": later("yes/no flag"),
    "code": later("category code"),
    "excluded": later("excluded on request"),
    "compare": later("known labels"),
    "weights": later("row weights"),
    "not_chosen": later("not among the chosen columns"),
    "describes": later("only describes the groups"),
    "earlier_result": later("result of an earlier analysis"),
}
_ASKED_FOR = {"excluded", "compare", "weights", "not_chosen", "outcome"}


def not_clustered(reasons: Mapping[str, str], language: Language) -> Note:
    """`reasons` are by column."""
    parts = [
        language.format(
            "{:q} ({})", [name for name in reasons if reasons[name] == reason], language.gettext(REASONS[reason])
        )
        for reason in dict.fromkeys(reasons.values())
    ]
    text = language.gettext("Not clustered: {columns}.", columns="; ".join(parts))
    if set(reasons.values()) <= _ASKED_FOR:
        return Note(text)
    return Note(text, language.gettext("To correct what a column was taken for"), "--types")


@step
def chosen_columns(f: Case) -> Note:
    values = {"count": len(f["columns"]), "some": _some(f, 6)}
    if len(f["columns"]) == 1:
        text = f.gettext("The groups are formed from {columns:q} alone.")
    elif f["basis"] == "battery":
        text = f.gettext("The groups are formed from the {count} items on a common scale: {some}.", **values)
    elif f["basis"] == "measurements":
        text = f.gettext("The groups are formed from the {count} measurements: {some}.", **values)
    elif f["basis"] == "mixed":
        text = f.gettext("The groups are formed from {count} categories and measurements: {some}.", **values)
    else:
        text = f.gettext("The groups are formed from {count} categories: {some}.", **values)
    return Note(text, f.gettext("To choose others"), "--columns")


@caution
def survey_weight(f: Case) -> Note:
    return Note(
        f.gettext("{column:q} looks like a survey weight. It was not used, so each row counts once."),
        f.gettext("To weight the rows"),
        option_hint("--weights", f["column"]),
    )


@caution
def many_levels(f: Case) -> Note:
    return Note(
        f.gettext(
            "{column:q} has {count} different values, too many to say much about a group. The {kept} commonest were "
            "kept, and the others ({pooled:.0%} of the rows) count as one. Broader classes would serve better."
        )
    )


@step
def worded_ratings(f: Case) -> Note:
    return Note(
        f.gettext(
            "The answers in {some} were put in order, from 1 for {lowest:q} to {count} for {highest:q}.",
            some=_some(f),
            lowest=f["answers"][0],
            highest=f["answers"][-1],
            count=len(f["answers"]),
        ),
        f.gettext("For another order, or none"),
        "--types",
    )


@step
def off_scale_texts(f: Case) -> Note:
    return Note(
        f.ngettext(
            "In {column:q}, one cell holds no answer of the scale and counted as missing: {texts:q}.",
            "In {column:q}, {count} cells hold no answer of the scale and counted as missing, such as {texts:q}.",
            f["count"],
        )
    )


@step
def no_answers(f: Case) -> Note:
    return Note(f.gettext("In {some}, {texts:q} counted as missing.", some=_some(f)))


@step
def cycle(f: Case) -> Note:
    return Note(
        f.gettext("{column:q} was clustered as a circle, on which {period} is the same as 0."),
        f.gettext("To take it as a plain number"),
        option_hint("--types", f["column"] + "=number"),
    )


@step
def rate_of_nothing(f: Case) -> Note:
    return Note(
        f.gettext(
            "{column:q} is 0 just where {base:q} is 0. A rate of nothing has no value, so those cells counted as "
            "missing."
        ),
        f.gettext("To keep the zeros"),
        option_hint("--na", f["column"] + "="),
    )


@step
def aggregate_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "{names:q} stands for several countries. It was left out of the fit and assigned afterwards.",
            "{names:q} stand for several countries each. They were left out of the fit and assigned afterwards.",
            len(f["names"]),
        ),
        f.gettext("To fit on such rows too"),
        "--keep-rows",
    )


@step
def set_aside(f: Case) -> Note:
    return not_clustered(dict.fromkeys(f["columns"], f["reason"]), f.language)


@step
def missing_codes(f: Case) -> Note:
    return Note(
        f.ngettext(
            "In {columns:q}, the value {codes} stands apart and was taken for a code that means missing ({cells}).",
            "In {columns:q}, the values {codes} stand apart and were taken for codes that mean missing ({cells}).",
            len(f["codes"]),
            codes=[f.language.exact(code) for code in f["codes"]],
            cells=f.ngettext("one cell", "{count} cells", f["count"]),
        ),
        f.gettext("To keep such values, or to name the codes yourself"),
        '--na ""',
    )


@step
def common_scale(f: Case) -> Note:
    return Note(
        f.gettext(
            "The {count} numeric columns have like spreads and seem to be of one kind, so they share one scale. "
            "A column that varies more counts for more."
        ),
        f.gettext("To let each count alike"),
        "--scale z",
    )


@step
def logged(f: Case) -> Note:
    return Note(
        f.ngettext(
            "{columns:q} was clustered on a log scale, so that a few large values do not decide alone. "
            "Its means are in the original unit.",
            "{columns:q} were clustered on a log scale, so that a few large values do not decide alone. "
            "Their means are in the original units.",
            len(f["columns"]),
        ),
        f.gettext("To do without logs"),
        "--transform none",
    )


@step
def durations(f: Case) -> Note:
    return Note(f.gettext("The time spans in {columns:q} were counted in hours."))


@step
def renamed_columns(f: Case) -> Note:
    pairs = [f.gettext("{old:q} is called {new:q}", old=old, new=new) for old, new in f["columns"].items()]
    return Note(f.gettext("To make room for the added columns, {pairs} in the labelled rows.", pairs=pairs))


@step
def outliers(f: Case) -> Note:
    numbered = [row for row, is_number in zip(f["rows"], f["numbered"], strict=True) if is_number]
    keys = [clipped(row, 60) for row, is_number in zip(f["rows"], f["numbered"], strict=True) if not is_number]
    if keys:
        blank = [f.gettext("data row {rows}", rows=row) for row in numbered]
        rows = f"{clipped(f['key'], 60)} {f.first(keys + blank, f['count'], 20)}"
    else:
        rows = f.ngettext("data row {rows}", "data rows {rows}", f["count"], rows=f.first(numbered, f["count"], 20))
    return Note(
        f.ngettext(
            "One row has an extreme value in {columns:q} and was kept out of the fit ({rows}). "
            "It has its nearest group, is marked as an outlier and deserves a look of its own.",
            "{count} rows have extreme values in {columns:q} and were kept out of the fit ({rows}). "
            "They have their nearest group, are marked as outliers and deserve a look of their own.",
            f["count"],
            columns=list(dict.fromkeys(f["columns"])),
            rows=rows,
        ),
        f.gettext("To fit on outliers too"),
        "--outliers keep",
    )


@step
def read_as_no(f: Case) -> Note:
    return Note(
        f.gettext("In {columns:q}, {answers:q} only repeats another column, and was read as no."),
        f.gettext("To keep it as an answer of its own"),
        "--types",
    )


@step
def gaps_filled(f: Case) -> Note:
    if f.values.get("left_open"):
        text = f.ngettext(
            "One row has missing values, and was fitted by the values that it has.",
            "{count} rows have missing values, and were fitted by the values that they have.",
            f["count"],
        )
    else:
        text = f.ngettext(
            "One row has missing values, which were taken from the most similar row for the fit.",
            "{count} rows have missing values, which were taken from the most similar row for the fit.",
            f["count"],
        )
    return Note(f"{text} {_gaps(f)}", f.gettext("To leave such rows out"), "--missing drop")


@step
def gaps_left_out(f: Case) -> Note:
    text = f.ngettext(
        "One row with missing values was left out of the fit.",
        "{count} rows with missing values were left out of the fit.",
        f["count"],
    )
    if not f["assigned"]:
        fate = f.ngettext(
            "It has no value to go by, and so no group.", "They have no value to go by, and so no group.", f["count"]
        )
        return Note(f"{text} {fate} {_gaps(f)}")
    if f["assigned"] == f["count"]:
        fate = f.ngettext(
            "It was assigned afterwards, by the values it has.",
            "They were assigned afterwards, by the values they have.",
            f["count"],
        )
    else:
        fate = f.gettext(
            "Assigned afterwards by the values they have: {assigned}; without any value, and so without a group: "
            "{lost}.",
            lost=f["count"] - f["assigned"],
        )
    if f["filling"]:
        return Note(" ".join([text, f.gettext("Too many were missing to fill them in."), fate]))
    return Note(f"{text} {fate} {_gaps(f)}", f.gettext("To fill the values in instead"), "--missing fill")


@step
def weightless_rows(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row has a weight of 0 or none. It was left out of the fit and assigned afterwards.",
            "{count} rows have a weight of 0 or none. They were left out of the fit and assigned afterwards.",
            f["count"],
        )
    )


@step
def streamed(f: Case) -> Note:
    return Note(
        f.gettext(
            "The {rows} rows were too many to hold at once. Columns, method and number of groups were chosen on a "
            "sample of {sample}; sizes, means and sums are exact, from all rows."
        ),
        f.gettext("To allow more memory"),
        "--memory",
    )


@caution
def redundant_columns(f: Case) -> Note:
    sets, correlation = f["sets"], min(math.floor(100 * f["correlation"]), 99) / 100
    text = f.gettext(
        "{first:q} say nearly the same (correlation {correlation:.2f} or more), "
        "so what they measure counts more than once.",
        first=sets[0],
        correlation=correlation,
    )
    if len(sets) > 1:
        others = [" / ".join(names) for names in sets[1:]]
        text += " " + f.gettext("So do {others:q}.", others=others)
    repeats = [name for names in sets for name in names[1:]]
    return Note(
        text, f.gettext("To keep only one"), option_hint("--exclude", *repeats) if len(repeats) <= 6 else "--exclude"
    )


@alert
def one_column_decides(f: Case) -> Note:
    return Note(
        f.gettext("Unscaled, {column:q} holds {share:%} of the variance and decides the groups nearly alone."),
        f.gettext("To give each column the same say"),
        "--scale z",
    )


def _gaps(f: Case) -> str:
    worst_first = sorted(f["per_column"].items(), key=lambda item: -item[1])
    counts = [f.language.format("{:q} ({})", column, count) for column, count in worst_first]
    return f.gettext("Missing by column: {counts}.", counts=counts)


def _some(f: Case, most: int = 3) -> str:
    """The first columns, cut short: a battery's names are many, and may be whole questions."""
    names = [clipped(name, 40) for name in f["columns"][:most]]
    shown = max(2, min(most, 80 // max(map(len, names))))
    return f.first([f.language.quoted(name) for name in names], len(f["columns"]), shown)
