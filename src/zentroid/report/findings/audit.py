"""Which columns and rows were clustered, and in what form."""

import shlex

from zentroid.report.findings.wording import Case, Note, alert, caution, step
from zentroid.report.labels import one_line
from zentroid.report.language import later

REASONS = {
    "text": later("text"),
    "date": later("date or time"),
    "constant": later("the same value throughout"),
    "mostly_empty": later("mostly empty"),
    "year": later("calendar year"),
    "running_number": later("running number"),
    "key": later("identifier"),
    "flag": later("yes/no flag"),
    "code": later("code with few values"),
    "excluded": later("excluded on request"),
    "compare": later("known labels"),
    "weights": later("row weights"),
    "not_chosen": later("not among the chosen columns"),
    "earlier_result": later("result of an earlier analysis"),
}
_NEVER_CLUSTERED = ("text", "constant", "date")


@step
def set_aside(f: Case) -> Note:
    text = f.gettext("Not clustered ({reason}): {columns:q}.", reason=f.gettext(REASONS[f["reason"]]))
    return (
        Note(text) if f["reason"] in _NEVER_CLUSTERED else Note(text, f.gettext("To choose the columns"), "--columns")
    )


@step
def missing_codes(f: Case) -> Note:
    return Note(
        f.ngettext(
            "The value {codes} lies far from the rest in {columns:q} and was taken for a code that means missing "
            "({cells}).",
            "The values {codes} lie far from the rest in {columns:q} and were taken for codes that mean missing "
            "({cells}).",
            len(f["codes"]),
            codes=[f.language.exact(code).replace("-", "−") for code in f["codes"]],
            cells=f.ngettext("one cell", "{count} cells", f["count"]),
        ),
        f.gettext("To say what means missing"),
        "--na",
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
def renamed_columns(f: Case) -> Note:
    pairs = [f.gettext("{old:q} is called {new:q}", old=old, new=new) for old, new in f["columns"].items()]
    return Note(f.gettext("To make room for the added columns, {pairs} in the labelled rows.", pairs=pairs))


@step
def outliers(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row has an extreme value in {columns:q} and was kept out of the fit: {rows}. "
            "It has its nearest group, is marked as an outlier and deserves a look of its own.",
            "{count} rows have extreme values in {columns:q} and were kept out of the fit: {rows}. "
            "They have their nearest group, are marked as outliers and deserve a look of their own.",
            f["count"],
            columns=list(dict.fromkeys(f["columns"])),
            rows=f.first([one_line(row) for row in f["rows"]], f["count"], 10),
        ),
        f.gettext("To fit on outliers too"),
        "--outliers keep",
    )


@step
def gaps_filled(f: Case) -> Note:
    return Note(
        f.ngettext(
            "One row has gaps, which were filled from the most similar row for the fit. Gaps by column: {gaps}.",
            "{count} rows have gaps, which were filled from the most similar row for the fit. Gaps by column: {gaps}.",
            f["count"],
            gaps=_gaps(f),
        ),
        f.gettext("To leave such rows out"),
        "--missing drop",
    )


@step
def gaps_left_out(f: Case) -> Note:
    lost = f["count"] - f["assigned"]
    sentences = [
        f.ngettext(
            "One row with gaps was left out of the fit.", "{count} rows with gaps were left out of the fit.", f["count"]
        ),
        f["assigned"]
        and f.ngettext(
            "One row was then assigned by the values it has.",
            "{count} rows were then assigned by the values they have.",
            f["assigned"],
        ),
        lost
        and f.ngettext(
            "One row has no value to go by, and so no group.",
            "{count} rows have no value to go by, and so no group.",
            lost,
        ),
        f.gettext("Gaps by column: {gaps}.", gaps=_gaps(f)),
    ]
    text = " ".join(filter(None, sentences))
    return Note(text, f.gettext("To fill the gaps instead"), "--missing fill") if f["assigned"] else Note(text)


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
            "The {rows} rows were read in parts. Columns, method and number of groups were chosen on a sample of "
            "{sample}; sizes, means and sums are exact, from all rows."
        ),
        f.gettext("To allow more memory"),
        "--memory",
    )


@caution
def redundant_columns(f: Case) -> Note:
    return Note(
        f.gettext(
            "{columns:q} say nearly the same (correlation {correlation:.2f} or more), "
            "so what they measure counts more than once."
        ),
        f.gettext("To keep only one"),
        "--exclude " + shlex.quote(one_line(f["columns"][1])) if len(f["columns"]) == 2 else "--exclude",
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
    return f.language.listed(f.language.format("{:q} ({})", column, count) for column, count in worst_first)
